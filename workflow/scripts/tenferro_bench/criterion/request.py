"""What was asked of a repository's own benches."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from ..catalog.config import Config
from ..measure.specs import Machine, MatchSpec, WorkerSpec
from ..model.base import NAME, as_name
from ..model.fingerprint import fingerprint
from ..model.reports import Kind, Report
from ..model.task import CRITERION, Lane, Subject
from ..sources.sources import Resolved, name_of
from .recipes import spec_of
from .specs import BuildBenchesSpec


@dataclass(frozen=True)
class BenchRequest:
    kind: Kind
    profile: str
    machine: Machine
    spec: BuildBenchesSpec
    trial: tuple[str, ...]
    label: str

    @classmethod
    def of(
        cls, config: Config, kind: Kind, profile: str, machine: Machine, sources: Sequence[Resolved]
    ) -> Self:
        recipes = (spec := spec_of(config, [*map(_named, sources)])).recipes
        reasons = {
            "only some cases were selected": config.cases or config.exclude,
            "it was given a name": config.name,
            "both sides ran the bench of a third commit, where it serves": len(recipes) > 2,
            "a side has uncommitted edits": any(each.source.edits for each in sources),
            "the benches are unoptimised builds": not recipes[0].provenance("").optimised,
        }
        trial = tuple(reason for reason, applies in reasons.items() if applies)
        return cls(kind, profile, machine, spec, trial, config.name or "")

    def unbuilt(self, salt: str) -> MatchSpec:
        """What a plan knows of both sides. `matches_of` adds the targets and their rows."""
        worker = WorkerSpec(
            profile=self.profile,
            suite=self.name,
            backend=CRITERION,
            machine=self.machine,
            lane=Lane(subject=Subject(core=""), host=self.machine.host.key, threads=1, salt=salt),
            env=self.spec.recipes[0].env,
            timeout_s=self.spec.timeout_s,
            trial=bool(self.trial),
        )
        return MatchSpec(workers=(worker, worker), rows={})

    @property
    def name(self) -> str:
        """The name in a report's path, such as `criterion/a+b`. A glob gets a fingerprint."""
        plain = "+".join(patterns := self.spec.patterns)
        if not all(re.fullmatch(NAME, pattern) for pattern in patterns) or len(plain) > 100:
            plain = f"{as_name(plain)[:40] or 'all'}-{fingerprint(patterns)[:8]}"
        return f"{CRITERION}/{plain}"

    @property
    def labels(self) -> list[str]:
        first, *others = (recipe.resolved.source.label for recipe in self.spec.recipes)
        return [first, *others[-1:]]

    @property
    def report(self) -> Report:
        trial, sides = self.kind != "compare" or bool(self.trial), "..".join(self.labels)
        return Report(self.kind, self.profile, self.name, sides, trial, self.label)


def _named(resolved: Resolved) -> Resolved:
    source = resolved.source
    source = source.model_copy(update={"name": None if source.release else name_of(source.origin)})
    return resolved.model_copy(update={"source": source})

"""What was asked of a repository's own benches."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..criterion.recipes import spec_of
from ..criterion.specs import BuildBenchesSpec
from ..measure.specs import Machine
from ..model.base import NAME, as_name
from ..model.fingerprint import fingerprint
from ..model.reports import Kind, Report
from ..model.task import CRITERION
from ..sources.sources import Resolved, name_of
from .backends import resolve_once
from .requests import Requests
from .sides import source_of_benches
from .trials import bench_trial_reasons


@dataclass(frozen=True)
class BenchRequest:
    kind: Kind
    profile: str
    machine: Machine
    spec: BuildBenchesSpec
    trial: tuple[str, ...]
    label: str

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


def bench_request(
    requests: Requests, kind: Kind, profile: str, typed: Sequence[str], patterns: Sequence[str]
) -> BenchRequest:
    config = requests.config.model_copy(update={"bench": patterns})
    spec = spec_of(
        config, [_named(resolve_once(source_of_benches(text, config))) for text in typed]
    )
    trial = bench_trial_reasons(config, spec.recipes)
    return BenchRequest(
        kind, profile, requests.machine(profile, "cpu"), spec, trial, config.name or ""
    )


def _named(resolved: Resolved) -> Resolved:
    source = resolved.source
    source = source.model_copy(update={"name": None if source.release else name_of(source.origin)})
    return resolved.model_copy(update={"source": source})

"""What was asked of a repository's own benches."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..catalog import variables
from ..model.base import NAME, UserError, as_name
from ..model.fingerprint import fingerprint
from ..model.reports import Kind, Report
from ..model.task import CRITERION
from ..provision.benches.recipe import BenchRecipe, replacement_code
from ..provision.cargo_settings import linkers
from ..provision.toolchain import find_toolchain
from ..specs.workers import Machine
from .backends import resolve_once
from .requests import Requests
from .sides import source_of_benches
from .trials import bench_trial_reasons


@dataclass(frozen=True)
class BenchRequest:
    profile: str
    machine: Machine
    patterns: tuple[str, ...]
    recipes: tuple[BenchRecipe, ...]
    """The baseline's and the candidate's, or only one."""
    trial: tuple[str, ...]
    label: str

    @property
    def name(self) -> str:
        """The name in a report's path, such as `criterion/a+b`. A glob gets a fingerprint."""
        plain = "+".join(self.patterns)
        if not all(re.fullmatch(NAME, pattern) for pattern in self.patterns) or len(plain) > 100:
            plain = f"{as_name(plain)[:40] or 'all'}-{fingerprint(self.patterns)[:8]}"
        return f"{CRITERION}/{plain}"

    @property
    def labels(self) -> list[str]:
        return [recipe.resolved.source.label for recipe in self.recipes]

    def report(self, kind: Kind) -> Report:
        trial = kind != "compare" or bool(self.trial)
        return Report(kind, self.profile, self.name, "..".join(self.labels), trial, self.label)


def bench_request(
    requests: Requests, profile: str, typed: Sequence[str], patterns: Sequence[str]
) -> BenchRequest:
    config, rust = requests.config, requests.config.rust
    if rust.patches:
        raise UserError("rust.patches: a bench takes the `[patch]` table of its own repository")
    recipes = tuple(
        BenchRecipe(
            resolved=resolve_once(source_of_benches(text, config)),
            features=tuple(sorted(config.features or ())),
            optimised=rust.optimised is not False,
            toolchain=find_toolchain(rust.toolchain),
            flags=rust.flags,
            linkers=linkers(),
            env=config.env | variables.for_benches(os.environ),
            code=replacement_code(),
        )
        for text in typed
    )
    machine = requests.machine(profile, "cpu")
    return BenchRequest(
        profile,
        machine,
        tuple(sorted(set(patterns))),
        recipes,
        bench_trial_reasons(config, recipes),
        config.name or "",
    )

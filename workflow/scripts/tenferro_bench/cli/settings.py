"""What a command was told: by its flags, by variables and by config files."""

import copy
import os
from collections.abc import Collection, Sequence
from pathlib import Path

from ..catalog import variables
from ..catalog.config import Config, load_config
from ..catalog.suites import is_suite_file, name_of_file
from ..model import crate
from ..model.base import ExitStatus, UserError
from ..model.comparison import RowName
from ..model.places import as_typed
from ..model.reports import Kind, Report
from ..plan.benches import plan_bench_builds
from ..plan.plan import Plan
from ..report.terminal import announce
from ..selection.benches import BenchRequest, bench_request
from ..selection.pairing import pair_up
from ..selection.requests import Requests
from ..selection.sides import sides_of_range
from ..specs.benches import BenchesResult
from . import engine, options, results, unused
from .options import Flags

ANY = ""
"""In place of the suites, for a case that may be in any of them."""


class Settings:
    def __init__(self, flags: Flags, suites: Sequence[str] | None = None, **defaults: str) -> None:
        """With an empty list of `suites`, benches or an issue must be named, by flag or by key.

        `defaults` are the command's own, for flags that were not given.
        """
        keys = options.given(flags)
        self.dry: bool = keys.pop("dry_run", False)
        self.csv: Path | None = keys.pop("csv", None)
        config_files, slurm = keys.pop("config_files", []), keys.pop("slurm", False)
        self.typed = list(keys)
        results.check_csv(self.csv)
        named = [] if suites == [ANY] else suites
        if named and "bench" in keys:
            raise UserError("give suites or --bench, not both")
        self.suites, suite_files = _suites_and_files(named or ["all"])

        unset = [key for key in flags if key not in keys and key not in defaults]
        of_suites = suites is not None and "bench" not in keys
        layers = variables.in_effect(os.environ, unset, self.suites if of_suites else [])
        keys = {**defaults, **keys, **({"suite_files": suite_files} if suite_files else {})}
        config = load_config(config_files, keys, layers)
        self.of_benches = "bench" in keys or bool(
            config.bench and "bench" in flags and not (named or "issue" in keys)
        )
        if self.of_benches and crate.top():
            config = load_config(config_files, keys, layers, crate.top())
        self.requests, self.target = Requests(config, cluster=slurm), config.target
        if named == [] and not self.of_benches:
            if not (suites or config.issue):
                others = "--issue or --bench" if "bench" in flags else "--issue"
                raise UserError(f"name a suite, such as cpu/small_work or `all`, or give {others}")
            every = self.requests.suites_of(self.target)
            self.suites = self.requests.readable(n for n in every if n not in config.skip)

    @property
    def chooses_cases(self) -> bool:
        return bool(self.config.cases or self.config.issue or self.of_benches)

    @property
    def config(self) -> Config:
        return self.requests.config

    def update(self, **keys: object) -> None:
        self.requests = self.requests.with_keys(keys)

    def only(self, rows: Collection[RowName]) -> "Settings":
        """A copy that chooses these rows, and as few others as it can."""
        other, suites = copy.copy(self), sorted({row.suite for row in rows})
        other.typed = []
        other.update(cases=tuple(sorted({row.case for row in rows})), cases_of={}, issue=None)
        if self.of_benches:
            other.update(bench=tuple(suites))
        else:
            other.suites = suites
            other.update(threads=tuple({row.threads for row in rows}))
            other.update(backends=tuple(sorted({row.backend for row in rows})))
        return other

    def sides(self, baseline: str, candidate: str | None) -> tuple[str, str]:
        return (baseline, candidate) if candidate else sides_of_range(baseline, self.config)

    def pair_up(self, kind: Kind, *sides: str) -> tuple[Report, tuple[str, ...]]:
        """The report on two sides, or on one against itself, and what makes it a trial."""
        self.update(baseline=sides[0], candidate=sides[-1])
        if self.of_benches:
            benches = self.benches(*sides)
            return benches.report(kind), benches.trial
        pairing = pair_up(self.requests, kind, self.target, (sides[0], sides[-1]), self.suites)
        unused.refuse_in_comparison(self.typed, self.config, pairing)
        self.update(suites=tuple(each.request.suite.name for each in pairing.suites))
        return pairing.report, pairing.trial

    def benches(self, *sides: str) -> BenchRequest:
        unused.refuse_with_benches(self.typed)
        return bench_request(self.requests, self.target, sides, self.config.bench or ())

    def build_benches(self) -> BenchesResult | None:
        """Builds the benches of the configured source. Returns None in a dry run."""
        self.update(baseline=self.config.tenferro)
        job = plan_bench_builds(Plan(self.requests), self.benches(self.config.tenferro))
        engine.make(self.requests, [job.output], dry=self.dry)
        return None if self.dry else BenchesResult.read(job.output)

    def make(self, reports: Sequence[Report], *, briefly: bool = False) -> ExitStatus:
        """Makes the reports, and says how they came out."""
        rendered = engine.make(self.requests, [report.page for report in reports], dry=self.dry)
        if self.dry:
            return ExitStatus.OK
        if briefly:
            return announce(reports, strict=self.config.strict)
        return announce(reports, rendered, strict=self.config.strict, gate=self.config.gate())

    def print_paths(self, reports: Sequence[Report]) -> None:
        results.print_paths(reports, None if self.dry else self.csv)


def _suites_and_files(typed: Sequence[str]) -> tuple[list[str], list[Path]]:
    """The suites' names, and the files among them."""
    words: list[str] = []
    for text in typed:
        if os.path.isfile(as_typed(text)):  # noqa: PTH113
            words.append(text)
        else:
            words += filter(None, map(str.strip, text.split(",")))
    files = {word: as_typed(word) for word in words if is_suite_file(as_typed(word))}
    return [name_of_file(files[w]) if w in files else w for w in words], list(files.values())

"""What a command was told: by its flags, by variables and by config files."""

import copy
import os
from collections.abc import Collection, Sequence
from pathlib import Path

from ..catalog import variables
from ..catalog.config import Config, load_config
from ..catalog.suites import is_suite_file, name_of_file
from ..criterion.request import BenchRequest
from ..criterion.specs import BenchesResult
from ..model import crate
from ..model.base import ExitStatus, UserError
from ..model.comparison import RowName
from ..model.places import as_typed
from ..model.reports import Kind
from ..pages.reports.terminal import announce
from ..selection.pairing import Pairing, pair_up, pair_up_benches
from ..selection.requests import Requests
from ..selection.sides import sides_of_range
from ..workflow import engine
from ..workflow.graph import Asked, Plan
from ..workflow.rules.build_benches import plan_bench_builds
from . import unused
from .answer import Answer
from .flags import Benches, Flags

ANY = ""
"""In place of the suites, for a case that may be in any of them."""


_KEYS = Config.model_fields.keys() - {"baseline", "candidate", "rust", "slurm", "suites"}
"""Those that a flag of the same name sets."""


class Settings:
    def __init__(
        self, flags: Flags, suites: Sequence[str] | None = None, **defaults: object
    ) -> None:
        """With an empty list of `suites`, benches or an issue must be named, by flag or by key.

        `defaults` are the command's own, for flags that were not given.
        """
        given = flags.given()
        self.dry: bool = given.get("dry_run", False)
        keys = {name: own for name, own in given.items() if name in _KEYS}
        config_files, takes_benches = given.get("config_files", []), isinstance(flags, Benches)
        self.typed = list(keys)
        named = [] if suites == [ANY] else suites
        if named and "bench" in keys:
            raise UserError("give suites or --bench, not both")
        self.suites, suite_files = _suites_and_files(named or ["all"])

        unset = [key for key in vars(flags) if key not in keys and key not in defaults]
        of_suites = suites is not None and "bench" not in keys
        layers = variables.in_effect(os.environ, unset, self.suites if of_suites else [])
        keys = {**defaults, **keys, **({"suite_files": suite_files} if suite_files else {})}
        config = load_config(config_files, keys, layers)
        self.of_benches = "bench" in keys or bool(
            config.bench and takes_benches and not (named or "issue" in keys)
        )
        if self.of_benches and crate.top():
            config = load_config(config_files, keys, layers, crate.top())
        self.requests, self.target = Requests(config, cluster="slurm" in given), config.target
        if named == [] and not self.of_benches:
            if not (suites or config.issue):
                others = "--issue or --bench" if takes_benches else "--issue"
                raise UserError(f"name a suite, such as cpu/small_work or `all`, or give {others}")
            every = self.requests.suites_of(self.target)
            self.suites = self.requests.readable(n for n in every if n not in config.skip)

    def require_a_case(self) -> None:
        if not (self.config.cases or self.config.issue or self.of_benches):
            raise UserError("name the case with --cases, or give --issue or --bench")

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

    def pair_up(self, kind: Kind, *sides: str) -> Pairing | BenchRequest:
        """A comparison of two sides, or of one with itself."""
        if self.of_benches:
            return self.benches(kind, *sides)
        pairing = pair_up(self.requests, kind, self.target, sides, self.suites)
        unused.refuse_in_comparison(self.typed, self.config, pairing)
        return pairing

    def benches(self, kind: Kind, *sides: str) -> BenchRequest:
        unused.refuse_with_benches(self.typed)
        return pair_up_benches(self.requests, kind, self.target, sides, self.config.bench or ())

    def build_benches(self) -> BenchesResult | None:
        """Builds the benches of the configured source. Returns None in a dry run."""
        request = self.benches("compare", self.config.tenferro)
        job = plan_bench_builds(Plan(self.requests), request)
        engine.make(self.requests, [request], [job.output], dry=self.dry)
        return None if self.dry else BenchesResult.read(job.output)

    def make(self, *asked: Asked, briefly: bool = False) -> Answer:
        """Makes the reports, and says how they came out."""
        engine.make(self.requests, asked, dry=self.dry)
        reports, config = [each.report for each in asked], self.config
        if self.dry:
            return Answer.of(ExitStatus.OK, *reports)
        gate = None if briefly else config.gate()
        return Answer.of(
            announce(reports, whole=not briefly, strict=config.strict, gate=gate), *reports
        )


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

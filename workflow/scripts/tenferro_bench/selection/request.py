"""What one suite's report was asked to show."""

from dataclasses import dataclass, replace
from typing import get_args

from ..catalog.cases import Case
from ..catalog.suites import Suite
from ..measure.specs import Machine
from ..model.base import UserError
from ..model.manifest import Covered
from ..model.reports import Kind, Report
from ..model.task import Mode
from .backends import ResolvedBackend

_METERED_BATCH_NS = {"cpu": 10_000_000, "cuda": 100_000_000}
"""A row's batches must span many updates of an energy counter.

RAPL updates every millisecond, and NVML may take up to 100 ms.
"""


@dataclass(frozen=True)
class Request:
    profile: str
    machine: Machine
    suite: Suite
    cases: tuple[Case, ...]
    backends: tuple[ResolvedBackend, ...]
    threads: tuple[int, ...]
    notes: tuple[str, ...]
    covered: Covered
    trial: tuple[str, ...] = ()
    """Each way in which it differs from what the profile publishes."""
    matrix: bool = False
    label: str = ""

    def as_matrix(self) -> "Request":
        """Each case in both modes. Cases that time no ordinary call are left out."""
        batch_ns = _METERED_BATCH_NS[self.machine.device]
        plain = [c for c in self.cases if not (c.route.setup or c.route.counts or c.route.nth_call)]
        if not plain:
            raise UserError(f"the chosen cases of {self.suite.name} time no ordinary call")
        cases = (case.in_matrix(mode, batch_ns) for case in plain for mode in get_args(Mode))
        return replace(self, cases=tuple(cases), matrix=True)

    def cases_at(self, *backends: str) -> dict[int, list[Case]]:
        """By thread count, the cases in which all these backends take part."""
        found: dict[int, list[Case]] = {}
        for case in (case for case in self.cases if case.absent.isdisjoint(backends)):
            for threads in [case.threads] if case.threads else self.threads:
                found.setdefault(threads, []).append(case)
        return dict(sorted(found.items()))

    @property
    def report(self) -> Report:
        kind: Kind = "matrix" if self.matrix else "suite"
        return Report(kind, self.profile, self.suite.name, trial=bool(self.trial), label=self.label)

"""A suite's case, resolved."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from ..model.listing import Labels, Listing, Route, base_route
from ..model.task import Effort, InstanceRef, Mode, Task, Timing, Workload
from .config import EFFORTS, Coverage
from .operations import operations
from .spelling import as_known, suggest
from .suite_schema import CaseEntry, SuiteFile

_IN_FLIGHT_BYTES = 4 << 20
"""The outputs that are alive at once. With many more, page faults would limit a CPU's rate."""


@dataclass(frozen=True)
class Case:
    listing: Listing
    workload: Workload
    timing: Timing
    route: Route
    coverage: Coverage
    instance: InstanceRef | None = None
    absent: frozenset[str] = frozenset()
    """Those of the suite's backends that take no part in it."""
    threads: int | None = None
    """The one count that it runs at, whatever was asked for."""
    added: bool = False
    """Whether it comes from a user's file of patterns."""
    borrowed: tuple[int, ...] = ()
    """Its issues in the suite that it is selected from. `--issue` finds it only there."""
    metered: bool = False

    def in_matrix(self, mode: Mode, batch_ns: int) -> "Case":
        """One call awaited at a time, or many in flight. Its section is the mode."""
        listing = self.listing.model_copy(
            update={"id": f"{mode}/{self.listing.id}", "section": mode}
        )
        held = 1 if mode == "latency" else _IN_FLIGHT_BYTES
        timing = Timing(batch_ns=batch_ns, hold_bytes=held, mode=mode)
        return replace(self, listing=listing, timing=timing, metered=True)

    def task(self, effort: Effort) -> Task:
        operation = operations()[self.workload.op]
        if most := 1 if self.metered else self.route.most_rounds:
            effort = effort.model_copy(update={"rounds": min(most, effort.rounds)})
        return Task(
            workload=self.workload,
            family=operation.family,
            reference=operation.reference,
            timing=self.timing,
            effort=EFFORTS["check"] if self.route.counts else effort,
            route=self.listing.route,
            setup=self.route.setup,
            gradients=self.route.gradients,
            reuses=self.route.reuses,
            counts=self.route.counts,
            nth_call=self.route.nth_call,
            metered=self.metered,
            instance=self.instance,
        )


def resolve(case: CaseEntry, suite: SuiteFile) -> Case:
    """Raises ValueError with a message that says what to change."""
    section = as_known(case.section or next(iter(suite.sections)), suite.sections)
    typed = base_route(case.route or "")
    route = as_known(typed, suite.routes)
    references: tuple[tuple[str, str | None, Collection[str]], ...] = (
        ("operation", case.op, operations()),
        ("section", section, suite.sections),
        ("route", route or None, suite.routes),
        *(("backend", name, suite.backends) for name in case.backends or ()),
    )
    for kind, name, known in references:
        if name is not None and name not in known:
            advice = (
                "see docs/protocol.md" if kind == "operation" else f"describe it under `{kind}s`"
            )
            hint = suggest(name, known) or f"; {advice}"
            raise ValueError(f"no {kind} is called {name!r}{hint}")
    workload = Workload(**{name: getattr(case, name) for name in Workload.model_fields})
    if misuse := _tree_misuse(case) if case.tree else operations()[case.op].misuse(workload):
        raise ValueError(misuse)

    listing = Listing(
        id=suite.rename.get(case.id, case.id),
        section=section,
        route=case.route and route + case.route.removeprefix(typed),
        labels=_labels(case),
        ops_per_call=case.ops_per_call,
        issues=case.issues,
        intent=case.intent,
        arm=case.arm,
        reference_for=case.reference_for,
    )
    return Case(
        listing,
        workload,
        suite.sections[section].timing,
        suite.routes[route] if route else Route(),
        case.coverage,
        absent=frozenset(suite.backends) - set(case.backends or suite.backends),
        threads=case.threads,
    )


def _tree_misuse(case: CaseEntry) -> str | None:
    plain = Workload(op="contract", inputs=case.inputs[:1])
    if len(plain.inputs[0].shape) == 1 and all(getattr(case, k) == value for k, value in plain):
        return None
    return "a tree takes `op: contract` and one input with one axis, and no params or tolerance"


def _labels(case: CaseEntry) -> Labels:
    first, given = case.inputs[0], case.labels
    return Labels(
        operation=given.operation or case.op,
        dtype=given.dtype or first.dtype,
        shape=given.shape or "×".join(map(str, first.shape)) or "scalar",
        layout=first.view or "col_major_contiguous",
        workflow=given.workflow or "single",
        group=given.group or "",
        phase=given.phase or "",
        family=given.family or "",
    )

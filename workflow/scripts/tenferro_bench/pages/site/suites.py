"""A suite's report, less what is damaged, as the rows of its table."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ...model.manifest import Manifest
from ...model.places import RUNS
from ..views import ratios
from ..views.lines import Line
from ..views.marks import marks_of
from ..views.ratios import Mean, Ratio
from ..views.suite import SuiteView
from ..views.timed import different_work
from .history import History
from .places import Place


@dataclass
class SuiteRow:
    """One of tenferro's lines or, for a case with none, its first line."""

    line: Line
    gap: Ratio | None
    others: list[Line]
    """The other libraries' lines of its case, and those that are references for it."""
    counted: bool = False
    """Whether its ratio counts. A measurement that several rows show counts once."""

    @property
    def operation(self) -> str:
        return self.line.entry.case.labels.operation

    @property
    def references(self) -> list[Line]:
        """What its time is read against."""
        beside = self.gap.reference if self.gap else self.line.stands_beside
        return [beside] if beside else self.others

    @property
    def ratio_as_a_reference(self) -> Ratio | None:
        """That of the case for which this row is a reference."""
        subject = self.line.stands_beside
        return ratios.ratio_of(subject, self.line) if subject else None

    @property
    def rest(self) -> list[Line]:
        return [line for line in self.others if not (self.gap and line is self.gap.reference)]

    @property
    def why_no_ratio(self) -> str:
        line, timed = self.line, [each for each in self.others if each.summary]
        if not line.entry.run.build:
            return "it is a reference" if line.stands_beside else "tenferro does not run it"
        if not line.summary:
            return "tenferro has no time"
        if not timed:
            return "no other library has a time" if self.others else "no other library runs it"
        if all(reasons := [different_work(line, each) for each in timed]):
            return "; ".join(dict.fromkeys(reasons))
        return "the others ran on another host, or beyond its limits"

    @property
    def facets(self) -> dict[str, object]:
        """`status` and `backend` are of the row's own line, so that both mean one measurement."""
        entry = self.line.entry
        statuses: list[str] = [self.gap.lead if self.gap else "no ratio"]
        statuses += [mark.name for mark in marks_of(self.line)]
        if entry.row.status != "ok":
            statuses += [entry.row.status, "no time"] if entry.run.build else [entry.row.status]
        untimed = (line.entry for line in self.others if line.entry.row.status != "ok")
        return {
            "status": statuses,
            "threads": entry.threads,
            "backend": entry.backend,
            "compared with": self.gap and self.gap.reference.entry.backend,
            "others": [f"{each.backend} {each.row.status}" for each in untimed],
            "operation": self.operation,
            "family": self.line.family,
            "regime": ratios.regime_name((self.gap or self.line).regime),
            "counted": self.counted,
        }


@dataclass(frozen=True)
class SuiteReport:
    place: Place
    view: SuiteView
    lost_rows: int
    """Those whose run is missing or damaged."""

    @cached_property
    def rows(self) -> list[SuiteRow]:
        """The widest gaps first."""
        rows, seen = list(self._rows()), set()
        for row in rows:
            if row.gap and (key := row.line.entry.row.key.id) not in seen:
                seen.add(key)
                row.counted = True
        return sorted(rows, key=lambda row: -row.gap.value if row.gap else 0)

    def _rows(self) -> Iterator[SuiteRow]:
        gaps = {id(gap.subject): gap for gap in self.view.gaps}
        references = self.view.grouped("threads", "reference_for")
        for key, lines in self.view.grouped("threads", "case").items():
            others = [each for each in lines + references.get(key, []) if not each.entry.run.build]
            for line in [each for each in lines if each.entry.run.build] or lines[:1]:
                rest = [each for each in others if each is not line]
                yield SuiteRow(line, gaps.get(id(line)), rest)

    @property
    def gaps(self) -> list[Ratio]:
        return [row.gap for row in self.rows if row.gap and row.counted]

    @property
    def means(self) -> list[Mean]:
        """One for each regime."""
        return list(ratios.means(self.gaps).values())

    @property
    def families(self) -> dict[tuple[str, str, str, int], Mean]:
        names = ("subject.family", "subject.entry.backend", "subject.entry.threads")
        return ratios.means(self.gaps, *names)

    @property
    def untimed(self) -> int:
        """Those of tenferro's rows that did not pass, which no ratio shows."""
        return sum(entry.row.status != "ok" for entry in self.view.entries if entry.run.build)


def read_suite(
    place: Place, manifest: Manifest, history: History, skipped: list[str]
) -> SuiteReport:
    """Adds to `skipped` the runs that cannot be read."""
    skipped += [
        history.damaged.get(name, f"the run {RUNS / name} is missing")
        for name in manifest.runs()
        if name not in history.readable
    ]
    lanes = tuple(
        lane.model_copy(
            update={"rows": {k: ref for k, ref in lane.rows.items() if ref.run in history.readable}}
        )
        for lane in manifest.lanes
    )
    view = SuiteView.of(manifest.model_copy(update={"lanes": lanes}))
    listed = (case.id in lane.rows for lane in manifest.lanes for case in manifest.spec.cases)
    return SuiteReport(place, view, sum(listed) - len(view.entries))

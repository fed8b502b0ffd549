"""What each case's page shows, gathered from all the reports that have the case."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...analysis.findings import Finding
from ...model.comparison import Question, RowName
from ...model.manifest import Entry
from ...model.public import public_text
from ...model.reports import Report
from ...model.run import Build, Run
from ...model.text import distinct, grouped
from ..views.commands import Commands
from ..views.comparison import ComparisonView
from ..views.explanation import ExplanationView
from ..views.lines import Line
from ..views.provenance import describe_host
from ..views.table import Table
from ..views.timed import Boundary, Work, boundary_of, work_of
from ..views.verdicts import JudgedRow, judged_row
from ..views.watch import RegressionView
from .charts import Figure, history_chart, scaling_chart
from .history import History, Point, Series, SuspectedStep, series_key
from .places import CaseKey, Place, row_name
from .scaling import input_bytes, other_sizes
from .suites import SuiteReport, SuiteRow

_MOST_FUNCTIONS = 10


@dataclass(frozen=True)
class Change:
    """Two versions that are worth comparing."""

    before: Point
    after: Point
    commands: dict[str, str]
    step: SuspectedStep | None = None


@dataclass(frozen=True)
class LineHistory:
    line: Line
    series: Series
    changes: list[Change]

    @property
    def chart(self) -> Figure | None:
        return history_chart(self.line.entry.backend, self.series)


class Compared(NamedTuple):
    """What is kept of a comparison once its page is written."""

    place: Place
    run: str
    timestamp: str
    counts: dict[str, int]
    sides: tuple[Run, ...]


class Judged(NamedTuple):
    comparison: Compared
    verdict: JudgedRow


@dataclass
class CasePage:
    key: CaseKey
    place: Place
    """Of its suite's report or, with none, of a comparison."""
    work: Work
    boundaries: dict[str, Boundary] = field(default_factory=dict)
    suite: SuiteReport | None = None
    rows: list[SuiteRow] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    sizes: list[Line] = field(default_factory=list)
    """The lines of all its sizes."""
    judged: list[Judged] = field(default_factory=list)
    explained: list[tuple[str, str, Table, str | None]] = field(default_factory=list)
    """For each, its headline, its sentences, its functions and its flame graph."""
    regressions: list[RegressionView] = field(default_factory=list)

    def add_cause(self, view: ExplanationView, graph: str | None = None) -> None:
        sentences = public_text(". ".join(view.sentences))
        self.explained.append((view.headline, sentences, view.table(_MOST_FUNCTIONS), graph))

    @property
    def verdicts(self) -> list[Judged]:
        """The newest first."""
        return sorted(self.judged, key=lambda each: each.comparison.timestamp, reverse=True)

    @property
    def about(self) -> list[str]:
        """The suite's own words on it."""
        if not self.suite:
            return []
        spec, case = self.suite.view.spec, self.lines[0].entry.case
        section = spec.sections.get(case.section)
        return list(filter(None, [case.intent, section.about if section else "", spec.about]))

    @property
    def commands(self) -> dict[str, dict[str, str]]:
        """By the name of each row and verdict, its commands by their purpose."""
        found = {row_name(row.line.entry): self._commands_of(row) for row in self.rows}
        for compared, verdict in self.verdicts:
            name = row_name(verdict, compared.place)
            found.setdefault(name, _commands_of_a_verdict(compared, verdict))
        return found

    def _commands_of(self, row: SuiteRow) -> dict[str, str]:
        entry, entries = row.line.entry, [line.entry for line in (row.line, *row.references)]
        build = next((each.run.build for each in entries if each.run.build), None)
        commands, task = _commands(self.place, entry, build), entry.row.task
        backends = distinct(each.backend for each in entries)
        cases = distinct(each.case.id for each in entries)
        found = commands.to_run(build.source if build else None, backends, cases)
        if entry.run.build and not (task.nth_call or task.counts):
            found |= commands.between(entry.run.build.source, None)
        return found

    @property
    def elsewhere(self) -> list[str]:
        others = (each.comparison for each in self.judged if self.is_elsewhere(each.comparison))
        return distinct(describe_host(each.sides[0].host) for each in others)

    def is_elsewhere(self, compared: Compared) -> bool:
        """Whether a comparison ran on another host than the times above it."""
        return any(line.entry.run.host.key != compared.sides[0].host.key for line in self.lines)

    @property
    def scaling(self) -> dict[int, Figure]:
        """By thread count, where a backend has times at two sizes."""
        charts = {}
        for threads in distinct(line.entry.threads for line in self.lines):
            timed = (line for line in self.sizes if line.entry.threads == threads and line.summary)
            backends = grouped(timed, lambda line: line.entry.backend)
            if any(len(set(map(input_bytes, own))) > 1 for own in backends.values()):
                charts[threads] = scaling_chart(backends, self.lines[0], self._link_to)
        return charts

    def _link_to(self, case: str) -> str:
        return posixpath.basename(self.place.page_of(case))

    def histories(self, history: History) -> list[LineHistory]:
        """Of the lines that have more than one version."""
        # Two backends may be two versions of one build, which have one history.
        lines = {series_key(line.entry): line for line in reversed(self.lines)}.values()
        found = ((line, history.of(line.entry)) for line in reversed(lines))
        return [
            LineHistory(line, series, _changes(self.place, line.entry, series))
            for line, series in found
            if len(series.points) > 1
        ]


class CasePages:
    def __init__(self) -> None:
        self.by_key: dict[CaseKey, CasePage] = {}

    def add_suite(self, suite: SuiteReport) -> None:
        """Call it before any comparison is added."""
        cases = {case: lines for (case,), lines in suite.view.grouped("case").items()}
        sizes = other_sizes(cases)
        for case, lines in cases.items():
            key = suite.place.key_of(case)
            page = self.by_key[key] = CasePage(key, suite.place, work_of(lines[0].entry))
            page.suite, page.lines = suite, lines
            page.sizes = [line for other in sizes.get(case, ()) for line in cases[other]]
        for row in suite.rows:
            page = self.by_key[suite.place.key_of(row.line.entry.case.id)]
            page.rows.append(row)
            for line in (e for e in (row.line, *row.others) if e.status != "unsupported"):
                page.boundaries.setdefault(line.entry.backend, boundary_of(line.entry, line.route))

    def add_comparison(self, place: Place, view: ComparisonView) -> Compared:
        whole, runs = view.comparison, tuple(side.run for side in view.comparison.entries[0].sides)
        compared = Compared(place, whole.run_name, whole.run.timestamp, view.counts, runs)
        for finding in view.conclusion.findings:
            key, side = _key_of(place, finding), finding.entry.sides[1]
            page = self.by_key.setdefault(key, CasePage(key, place, work_of(side)))
            page.judged.append(Judged(compared, judged_row(finding)))
            page.boundaries.setdefault(side.backend, boundary_of(side))
        for each in view.explanations:
            self.by_key[_key_of(place, each.finding)].add_cause(each)
        return compared

    def judged_as(self, report: Report, question: Question) -> Iterator[CasePage]:
        """The pages that have a verdict on this case between the report's sides."""
        for key, page in self.by_key.items():
            if (key.suite, key.case) == (question.suite, question.case.id):
                reports = (each.comparison.place.report for each in page.judged)
                if (report.profile, report.sides) in ((r.profile, r.sides) for r in reports):
                    yield page


def _key_of(place: Place, finding: Finding) -> CaseKey:
    return place.key_of(finding.entry.question.case.id, finding.entry.question.suite)


def _commands_of_a_verdict(compared: Compared, verdict: JudgedRow) -> dict[str, str]:
    old, new = verdict.backends
    row = RowName(suite=verdict.suite, case=verdict.case, backend=new, threads=verdict.threads)
    builds = [run.build for run in compared.sides if run.build]
    built, slurm = builds[-1] if builds else None, bool(compared.sides[0].slurm_job)
    commands = Commands.of(row, compared.place.profile, built, slurm=slurm)
    if old == new and len(builds) == 2:
        source, between = builds[1].source, commands.between(builds[0].source, builds[1].source)
    else:
        source, between = None, {"compare": commands.line("compare", f"{old} {new}", [])}
    if not verdict.threads:  # A bench has no `run`.
        return between
    return commands.to_run(source, distinct(verdict.backends)) | between


def _commands(place: Place, entry: Entry, build: Build | None) -> Commands:
    suite = place.report.name
    row = RowName(suite=suite, case=entry.case.id, backend=entry.backend, threads=entry.threads)
    return Commands.of(row, place.profile, build, slurm=bool(entry.run.slurm_job))


def _changes(place: Place, entry: Entry, series: Series) -> list[Change]:
    """The suspected steps or, with none, the last two versions."""

    def ask(before: Point, after: Point, step: SuspectedStep | None = None) -> Change:
        if not (before.source and after.source) or entry.row.task.nth_call:
            return Change(before, after, {}, step)
        commands = _commands(place, entry, entry.run.build)
        return Change(before, after, commands.between(before.source, after.source), step)

    if series.steps:
        return [ask(each.before, each.after, each) for each in series.steps]
    clean: Sequence[Point] = [
        each for each in series.points if each.summary and not each.trial_reason
    ]
    return [ask(clean[-2], clean[-1])] if len(clean) > 1 else []

"""Each row's times over the versions of its library, from all the stored runs."""

import math
import re
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from ...analysis.statistics import Summary, summarise_row
from ...analysis.steps import suspect_steps
from ...model.fingerprint import fingerprint
from ...model.manifest import Entry
from ...model.places import RUNS
from ...model.run import HostSettings, Row, Run, Source, Status
from ...store import folders
from ...store.runs import read_for_showing
from ..views.marks import Mark, marks
from .processes import map_in_processes


class Point(NamedTuple):
    """All that a history keeps of a row: whole rows of every run would not fit in memory."""

    run: Run
    status: Status
    reason: str
    summary: Summary | None
    marks: tuple[Mark, ...]

    @property
    def source(self) -> Source | None:
        return self.run.build.source if self.run.build else None

    @property
    def version(self) -> str:
        if source := self.source:
            return source.release or f"{str(source.commit)[:8]}{'+' if source.edits else ''}"
        return self.run.worker.version if self.run.worker else "unknown"

    @property
    def trial_reason(self) -> str:
        """Why its build could never be published, or nothing."""
        if not (build := self.run.build):
            return ""
        if build.source.edits:
            return "uncommitted edits"
        if build.patches:
            return "patched crates"
        return "" if build.optimised else "unoptimised"


@dataclass(frozen=True)
class SuspectedStep:
    before: Point
    after: Point
    ratio: float

    @property
    def is_the_librarys(self) -> bool:
        """A quicker spelling of the call makes a step too."""
        outdated = {"OUTDATED" in dict(each.marks) for each in (self.before, self.after)}
        return in_known_order(self.before, self.after) and len(outdated) == 1


@dataclass(frozen=True)
class Series:
    points: list[Point]
    steps: list[SuspectedStep]


class History:
    def __init__(self, shown: Collection[str] = (), *, trials: bool = False) -> None:
        """Without `trials`, it has a trial's run only if that is among the `shown` ones."""
        self.readable: set[str] = set()
        self.damaged: dict[str, str] = {}
        """By a run's name, what is wrong with it."""
        self._points: dict[Hashable, dict[tuple[Hashable, HostSettings | None], Point]] = {}
        names = [
            folder.relative_to(RUNS).as_posix()
            for folder in sorted(RUNS.glob("*/*/*/[!.]*/"), key=lambda path: (path.name, path))
            if folder.is_dir() and folders.is_of_a_suite(folder)
        ]
        for name, found in zip(names, map_in_processes(_read, names), strict=True):
            if isinstance(found, str):
                self.damaged[name] = found
                continue
            self.readable.add(name)
            for series, version, point in found:
                if point.run.trial and not (trials or name in shown):
                    continue
                # A version that is measured again keeps its place, and takes the newer time.
                self._points.setdefault(series, {})[version, point.run.host.settings] = point

    def of(self, entry: Entry) -> Series:
        """Without the times that were taken under other settings of the system."""
        settings, stored = (None, entry.run.host.settings), self._points[series_key(entry)]
        alike = {version: point for (version, own), point in stored.items() if own in settings}
        points = _in_order(alike.values())
        clean = [(each, each.summary) for each in points if each.summary and not each.trial_reason]
        steps = suspect_steps([summary for _, summary in clean])
        found = (SuspectedStep(clean[s.index][0], clean[s.index + 1][0], s.ratio) for s in steps)
        return Series(points, [each for each in found if each.is_the_librarys])


_Read = list[tuple[Hashable, Hashable, Point]] | str
"""Each row's series, version and point; or what is wrong with the run."""


def _read(name: str) -> _Read:
    try:
        stored = read_for_showing(name)
    except folders.DamagedRun as error:
        return str(error)
    run, setup = stored.run, _setup(stored.run)
    found: list[tuple[Hashable, Hashable, Point]] = []
    for row in stored.rows.values():
        summary = summarise_row(row)
        point = Point(run, row.status, row.reason, summary, marks(row, summary, run))
        found.append((_key(row, setup), _version(row, run), point))
    return found


def series_key(entry: Entry) -> Hashable:
    """Equal for rows that differ in nothing but their library's version, and the harness's."""
    return _key(entry.row, _setup(entry.run))


def _key(row: Row, setup: str) -> Hashable:
    return row.task.benchmark_key(), row.key.host, row.key.route, row.key.threads, setup


def _setup(run: Run) -> str:
    variables = run.own_variables()
    # Builds of tenferro share their rows, whichever backend's name they were measured under.
    if build := run.build:
        return fingerprint(build.features, build.optimised, build.flags, build.patches, variables)
    # An environment's name ends in a fingerprint, which changes with its pins or its worker.
    return fingerprint(
        run.backend, run.environment and run.environment.rpartition("-")[0], variables
    )


def _version(row: Row, run: Run) -> Hashable:
    if build := run.build:
        return build.source.release or (build.source.commit, build.source.edits)
    if run.environment:
        return run.worker and run.worker.version
    # A worker of the user's own can change, and still give the same version.
    return run.worker and (run.worker.version, run.worker.build), row.key.subject


def in_known_order(before: Point, after: Point) -> bool:
    """A release records no place among commits, and neither does a commit in the first format."""
    return _kind(before) == _kind(after) != "unplaced"


def _kind(point: Point) -> str:
    if not point.source or point.source.release:
        return "numbered"
    return "unplaced" if point.source.committed is None else "commit"


def _in_order(points: Iterable[Point]) -> list[Point]:
    """Versions by their numbers, then commits as in git. Ties stay as they were measured."""
    by_kind: dict[str, list[Point]] = {"numbered": [], "unplaced": [], "commit": []}
    for point in points:
        by_kind[_kind(point)].append(point)
    sources = [point.source for point in by_kind["commit"] if point.source]
    by_depth = all(source.depth for source in sources)

    def place(point: Point) -> tuple[object, ...]:
        # A commit's date can be set to anything, and so counts only after a shallow clone.
        source = point.source
        assert source
        return source.depth if by_depth else 0, source.committed, source.edits is not None

    numbered = sorted(by_kind["numbered"], key=_number)
    return [*numbered, *by_kind["unplaced"], *sorted(by_kind["commit"], key=place)]


def _number(point: Point) -> tuple[object, ...]:
    """A preview, such as 1.0-rc1 or 1.0.dev5, comes before its release."""
    found = re.match(r"v?(\d+(?:\.\d+)*)([^+]*)", point.version)
    if not found:
        return [math.inf], True, ""
    return [*map(int, found[1].split("."))], not found[2], found[2].zfill(20)

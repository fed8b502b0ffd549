"""Reads what the status page needs, and no more: a year has hundreds of comparisons."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from ...model.base import UserError
from ...model.public import public_text
from ...model.reports import Report
from ...store import manifests
from ...store.folders import stamp_of
from ...store.watches import StoredWatch, read_watch
from ...unit_tests.record import read_unit_tests
from .comparison import ComparisonView
from .status import MachineStatus
from .watch import WatchView


def read_machines(
    reports: Sequence[Report], skipped: list[str], now: datetime | None = None
) -> list[MachineStatus]:
    """Adds to `skipped` what is damaged. By default, `now` is the newest time in what is read."""
    found = {}
    for profile in sorted({each.profile for each in reports if each.kind in ("compare", "watch")}):
        own, watches, damaged = (
            [each for each in reports if each.profile == profile],
            [],
            list[str](),
        )
        for report in (each for each in own if each.kind == "watch"):
            try:
                watches.append(read_watch(report))
            except UserError as error:
                damaged.append(str(error))
        views = _latest([each for each in own if each.kind == "compare"], watches, damaged)
        found[profile] = views, watches, damaged
        skipped += damaged
    stamps = [view.comparison.run.timestamp for views, _, _ in found.values() for view in views]
    stamps += [each.watch.started for _, watches, _ in found.values() for each in watches]
    now = now or (datetime.fromisoformat(max(stamps)) if stamps else datetime.now(UTC))
    return [_machine(profile, *own, now) for profile, own in found.items()]


def _machine(
    profile: str,
    views: Sequence[ComparisonView],
    watches: Sequence[StoredWatch],
    damaged: Sequence[str],
    now: datetime,
) -> MachineStatus:
    log = None
    if views:
        spec = views[0].spec
        log = Report("unit-tests", profile, spec.sides[1], trial=Report.at(spec.path).trial).page
    watched = [WatchView(each, now) for each in watches]
    tests, problems = read_unit_tests(log) if log else None, list(map(public_text, damaged))
    here = [each for each in views if _host(each) == _host(views[0])]
    elsewhere = [each for each in views if _host(each) != _host(views[0])]
    here.sort(key=lambda each: each.spec.path)
    return MachineStatus(profile, here, watched, tests, log, now, problems, elsewhere)


def _host(view: ComparisonView) -> str:
    return view.comparison.run.runs[0].host.key


def _latest(
    reports: Sequence[Report], watches: Sequence[StoredWatch], skipped: list[str]
) -> list[ComparisonView]:
    """The newest, and then the others of its sides that repeat no suite.

    A watch names its own, since it goes on to compare other commits.
    """
    named = {Report.at(each.watch.comparison) for each in watches if each.watch.comparison}
    chosen: list[ComparisonView] = []
    for report in _newest_first([each for each in reports if each in named] or reports, skipped):
        first = Report.at(chosen[0].spec.path) if chosen else report
        if replace(report, name="") != replace(first, name=""):
            continue
        try:
            view = ComparisonView.read(report.manifest)
        except UserError as error:
            skipped.append(str(error))
            continue
        # Another host's comparison is not counted, so it must not hide one that is.
        rivals = (each for each in chosen if _host(each) in (_host(chosen[0]), _host(view)))
        seen = {suite for each in rivals for suite in each.spec.suites}
        if seen.isdisjoint(view.spec.suites):
            chosen.append(view)
    return chosen


def _newest_first(reports: Sequence[Report], skipped: list[str]) -> Iterator[Report]:
    stamps = {}
    for report in reports:
        try:
            stamps[report] = stamp_of(manifests.runs_behind(report)[0])
        except UserError as error:
            skipped.append(str(error))
    return iter(sorted(stamps, key=stamps.__getitem__, reverse=True))

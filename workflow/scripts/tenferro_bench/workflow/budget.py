"""A standalone run in a limited time: small checks first, and then the cheapest cases."""

import math
import shutil
import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from .. import console
from ..catalog.cases import Case
from ..measure.lacking import StoredLane
from ..model.base import ExitStatus, Negative, Stop, gravest
from ..model.fingerprint import fingerprint
from ..model.manifest import LaneRows, Manifest
from ..model.places import RUNS, SCRATCH, as_typed, is_ours, write_atomically, write_together
from ..model.reports import Report
from ..model.text import counted
from ..pages.reports.terminal import announce
from ..selection.request import Request
from ..selection.requests import Requests
from ..store import archives, folders, ignores
from ..store.manifests import read_manifest, text_of
from ..store.runs import StoredRow
from . import standalone
from .estimate import Estimator
from .graph import Plan
from .reports import outline_of
from .rules.measure import LanesSpec, lanes_of
from .timing import is_fresh, plan_timing

ARCHIVE = f"kit-results{archives.SUFFIX}"

_MOST_RESERVED_S = 20
"""For starting, and for the last report and the archive."""
_UNSEEN_S = 60
"""Per round, for what no input's size shows: compiling from cold, or a network's reference."""
_STEP_S = (4, 16, 64)
"""A suite's cases up to each of these costs share a step, and so their workers' starts.
A dearer case is a step of its own."""
_NOTHING = (list[Path](), archives.Progress())


class _Suite:
    """A request, and what the store has of it."""

    def __init__(self, requests: Requests, request: Request) -> None:
        self._requests, self.request = requests, request
        plan = Plan(requests)
        works = (job.work(is_fresh(plan, job)) for job in lanes_of(plan, request, floors=True)[1])
        specs = (work.spec for work in works if isinstance(work.spec, LanesSpec))
        self._lanes = [lane for spec in specs for lane in spec.lanes]
        self._look()

    def _look(self) -> None:
        self._rows: dict[str, dict[tuple[str, int], StoredRow | None]] = defaultdict(dict)
        self._lacking: set[str] = set()
        for spec in self._lanes:
            lane, name = StoredLane(spec), (spec.worker.backend, spec.worker.lane.threads)
            lacking = lane.lacking()
            for (_, key), _, case in lane.wanted(0):
                self._rows[case.id][name] = lane.stored.get(key.id)
                if key in lacking:
                    self._lacking.add(case.id)

    @property
    def untried(self) -> list[Case]:
        return [c for c in self.request.cases if not all(self._rows[c.listing.id].values())]

    @property
    def to_retry(self) -> list[Case]:
        lacking = self._lacking - {case.listing.id for case in self.untried}
        return [case for case in self.request.cases if case.listing.id in lacking]

    @property
    def would_lose_rows(self) -> bool:
        """Whether the report that is in its place shows rows that its own will not."""
        own = [found.ref for rows in self._rows.values() for found in rows.values() if found]
        lanes = read_manifest(self.request.report.manifest).lanes
        return any(ref not in own for lane in lanes for ref in lane.rows.values())

    def name_of(self, case: Case) -> str:
        return f"{self.request.machine.host.key} {self.request.report.page} {case.listing.id}"

    def seconds(self, case: Case) -> float:
        """About what one of its rows takes. No stored run counts, so the order is always one."""
        task = case.task(self._requests.config.chosen_effort())
        unseen_s = _UNSEEN_S * task.effort.rounds if task.nth_call or task.instance else 0
        return Estimator(self.request.suite.name, "", 0).seconds(task) + unseen_s

    def measure(self, cases: Sequence[Case], until: float) -> None:
        plan = Plan(self._requests)
        for each in lanes_of(plan, replace(self.request, cases=tuple(cases)), floors=True)[1]:
            job = plan_timing(plan, each.rule, each.wildcards, [each])
            standalone.run_jobs(job.with_all_needs().values(), until)

    def write_report(self) -> list[Path]:
        """Of the cases that have a row of every backend. Returns its files, and its runs'."""
        from ..pages.reports.files import files_of  # Matplotlib would slow every other command.

        self._look()
        request, report, left = self.request, self.request.report, self.untried
        if not (cases := tuple(case for case in request.cases if case not in left)):
            return []
        lanes: dict[tuple[str, int], LaneRows] = {}
        for case_id in (case.listing.id for case in cases):
            for backend, threads in self._rows[case_id]:
                lanes[backend, threads] = LaneRows(backend=backend, threads=threads)
        # The rest are those cases, and the least calls that give their floors.
        for case_id in sorted(self._rows.keys() - {case.listing.id for case in left}):
            for name, found in self._rows[case_id].items():
                if found and name in lanes:
                    lanes[name].rows[case_id] = found.ref
        notes = [f"The budget ended with {counted(len(left), 'case')} to go."] if left else []
        covered = request.covered.model_copy(update={"cases": len(cases)})
        request = replace(request, cases=cases, covered=covered, notes=(*request.notes, *notes))
        names = [backend.name for backend in request.backends]
        in_order = sorted(lanes.values(), key=lambda lane: names.index(lane.backend))
        outline = outline_of(self._requests.config, request, report)
        manifest = Manifest(format=1, outline=outline, lanes=tuple(in_order))
        ignores.hide_private(report)
        write_atomically(report.manifest, text_of(manifest))
        files = {report.file(s): own for s, own in files_of(report, report.manifest).items()}
        write_together(files)
        return [*files, *(RUNS / run / file for run in manifest.runs() for file in folders.FILES)]


def run_within(
    budget_s: float, requests: Requests, asked: Sequence[Request]
) -> tuple[ExitStatus, list[Report]]:
    """The archive is written after each step, so a command that is killed loses only one."""
    until = time.monotonic() + budget_s - min(_MOST_RESERVED_S, budget_s / 3)
    if failure := next(filter(None, (each.machine.failure for each in asked)), None):
        raise Negative(f"nothing can be measured here: {failure.reason}")
    # Each job would otherwise wait for up to a minute.
    requests = requests.with_keys({"wait_s": min(requests.config.wait_s, budget_s / 100)})
    small, archive = _for_checks(requests), as_typed(ARCHIVE)
    with standalone.hold_folder():
        unpacked, earlier = archives.unpack_results(archive) if archive.exists() else _NOTHING
        files, stalls = set(unpacked), Counter(earlier.stalls)
        earlier_runs = set(folders.all_runs())
        reduced = (small.request(each.profile, each.suite.name) for each in asked)
        checks = [_Suite(small, each) for each in reduced if each.cases and each.backends]
        suites, shown = [_Suite(requests, each) for each in asked], set[_Suite]()
        files -= _set_aside(
            archive, [s for s in (*checks, *suites) if s.request.report.manifest in files]
        )

        def keep(*changed: _Suite) -> None:
            for suite in changed:
                if own := suite.write_report():
                    files.update(own)
                    shown.add(suite)
            new_runs = set(folders.all_runs()) - earlier_runs
            files.update(run / file for run in new_runs for file in folders.FILES)
            left = {str(each.request.report.page): len(each.untried) for each in (*checks, *suites)}
            progress = archives.Progress(left=earlier.left | left, stalls=stalls)
            archives.write_results(archive, files, progress)

        keep(*checks, *suites)
        standalone.name_what_is_missing(asked, until)
        with suppress(TimeoutError):
            for suite, cases in _steps(checks, suites, stalls):
                doing = "Checking" if suite in checks else "Timing"
                console.say(f"{doing} {counted(len(cases), 'case')} of {suite.request.suite.name}")
                started, names = time.monotonic(), list(map(suite.name_of, cases))
                try:
                    suite.measure(cases, until)
                except (TimeoutError, Stop) as error:
                    # Every run ends in some step, so a step that had little time is not to blame.
                    took_most = time.monotonic() - started > budget_s / 2
                    if took_most or isinstance(error, Stop) or names[0] in stalls:
                        stalls.update(names)
                        ids = ", ".join(case.listing.id for case in cases)
                        console.say(f"This step did not end, so later runs take it last: {ids}")
                    raise
                finally:
                    keep(suite)
        for folder in filter(is_ours, SCRATCH.glob("*")):  # A job that was ended leaves gigabytes.
            shutil.rmtree(folder, ignore_errors=True)

    reports, statuses = list[Report](), set[ExitStatus]()
    for group, heading, done in (
        (checks, "Small sizes", "checked"),
        (suites, "Small sizes, timed" if requests.config.reduced else "Full sizes", "timed"),
    ):
        console.say(f"{heading}:")
        reports += (own := [each.request.report for each in group if each in shown])
        statuses.add(announce(own))
        if left := sum(len(each.untried) for each in group):
            console.say(f"The budget ended with {counted(left, 'case')} not {done}.")
            statuses.add(ExitStatus.UNFINISHED)
    console.say(f"The results are in {ARCHIVE}. `report` reads it, and a run beside it goes on.")
    return gravest(statuses), reports


def _set_aside(archive: Path, reported: Sequence[_Suite]) -> set[Path]:
    """Removes the reports that this run does not go on from, and returns their files.

    They would pass for its own until it replaced them. A copy of the archive keeps them.
    """
    if not (reports := [each.request.report for each in reported if each.would_lose_rows]):
        return set()
    content = archive.read_bytes()
    copy = archive.with_name(f"kit-results-{fingerprint(content.hex())}{archives.SUFFIX}")
    write_atomically(copy, content)
    console.say(
        f"warning: {ARCHIVE} has rows of other options, another build or another kind of node, "
        f"which this run will not show. Its reports are kept in {copy.name}"
    )
    files = {report.file(suffix) for report in reports for suffix in report.suffixes}
    for path in files:
        path.unlink(missing_ok=True)
    return files


def _for_checks(requests: Requests) -> Requests:
    """A small case has another id than its full one, so every case is chosen."""
    name = "-".join(filter(None, ["check", requests.config.name]))[:64]
    keys = {"reduced": True, "effort": "check", "name": name, "cases": None, "cases_of": {}}
    small = Requests(requests.config.model_copy(update=keys))
    small.backends = requests.backends  # A check would otherwise take an unoptimised build.
    return small


def _steps(
    checks: Sequence[_Suite], suites: Sequence[_Suite], stalls: Mapping[str, int]
) -> list[tuple[_Suite, list[Case]]]:
    """What did not pass in an earlier run comes late, or it could use up every budget.

    What held up a run comes last, case by case, so that one that hangs costs no other its turn.
    """
    steps: dict[tuple[float, _Suite, str], list[Case]] = defaultdict(list)
    for suite in suites:
        for case in sorted(suite.untried, key=suite.seconds):
            seconds = suite.seconds(case)
            limit = next((limit for limit in _STEP_S if seconds <= limit), math.inf)
            steps[limit, suite, case.listing.id if limit == math.inf else ""].append(case)
    timed = [(suite, cases) for (_, suite, _), cases in steps.items()]
    timed.sort(key=lambda step: step[0].seconds(step[1][-1]))
    retried = [(each, each.to_retry) for each in (*checks, *suites)]
    usual = [*((each, each.untried) for each in checks), *timed, *retried]
    first = [(s, [case for case in cases if s.name_of(case) not in stalls]) for s, cases in usual]
    last = [(s, [case]) for s, cases in usual for case in cases if s.name_of(case) in stalls]
    last.sort(key=lambda step: stalls[step[0].name_of(step[1][0])])
    return [step for step in (*first, *last) if step[1]]

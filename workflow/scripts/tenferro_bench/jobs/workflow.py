"""What the Snakefile and its rules call."""

import functools
import os
import signal
import socket
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, ClassVar, ParamSpec, TypeVar

from .. import console
from ..catalog.config import load_config
from ..catalog.suites import suite_files
from ..host import cluster, locks
from ..model.base import ExitStatus, Stop, UserError
from ..model.places import LOCAL_PROFILE, REFUSAL, RESULT, STATE, UNIT_TESTS, write_atomically
from ..store import ignores, manifests
from .announce import announce
from .orders import AllocationOrder, order_path, suffixes_of
from .pairing import Kind, pair_up, suites_in
from .plan import Job, Plan
from .plan_pairs import plan_verdicts
from .plan_tests import plan_unit_tests, tested
from .request import Requests

P = ParamSpec("P")
T = TypeVar("T")
Wildcards = Any

_ALLOCATIONS = 8
"""How many reports may be in a cluster's queue at once, unless --resources says otherwise."""
_AFTER_MEASURING = ("aggregate", "render", "publish", "all")


class RowsFailed(SystemExit):
    """Every job finished, and a report has rows that failed or got slower."""


def _plainly(function: Callable[P, T]) -> Callable[P, T]:
    """Snakemake would wrap a user's mistake, or a full disk, in a traceback."""

    @functools.wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return function(*args, **kwargs)
        except Stop as error:
            console.error(error)
            raise SystemExit(error.status) from None
        except OSError as error:
            console.error(f"{error}. Mend that, and the same command resumes.")
            raise SystemExit(ExitStatus.UNFINISHED) from None

    return call


class Bench:
    current: ClassVar["Bench | None"] = None
    """Snakemake has no hook at the end of a dry run, so the front comes and asks."""

    @_plainly
    def __init__(self, snakemake: Any) -> None:
        self._snakemake, Bench.current = snakemake, self
        self._pages: dict[Path, Path] = {}
        """The rendered page of each report that was asked for."""
        self._held = ExitStack()
        self._signals: socket.socket | None = None
        if snakemake.remote_exec:  # A node reads its order, and neither config nor sources.
            return
        self._held.enter_context(locks.use_cache())
        given = snakemake.config_settings
        ignores.hide_snakemakes_folder()
        ignores.claim(STATE)
        config = load_config(given.configfiles, given.config or {})
        # The profile's `resources` would not do as the sign: any --resources flag replaces them.
        on_cluster = "allocations" in snakemake.resource_settings.overwrite_resource_scopes
        if on_cluster and "allocations" not in snakemake.resource_settings.resources:
            snakemake.register_resource("allocations", _ALLOCATIONS)
        self._requests = Requests(config, cluster=on_cluster)
        self._requests.check_filters(suite_files())

    @functools.cached_property
    def _plan(self) -> Plan:
        if self._snakemake.non_local_exec and not self._requests.cluster:
            raise UserError("this would time the login node; use --profile profiles/slurm")
        # Snakemake knows what was forced only once the Snakefile has been read.
        dag = self._snakemake.dag_settings
        forced = [name for name in dag.forcerun if not Path(name).is_relative_to(RESULT)]
        remeasure = dag.forceall or not all(name.startswith(_AFTER_MEASURING) for name in forced)
        return Plan(self._requests, fresh=self._requests.config.fresh or remeasure)

    @_plainly
    def default_reports(self, _: Wildcards) -> list[str]:
        return [str(request.path()) for request in self._requests.select(LOCAL_PROFILE, ["all"])]

    @_plainly
    def report_inputs(self, wildcards: Wildcards) -> dict[str, str]:
        """Plans every job behind a suite's report, and returns the inputs of its publishing."""
        return self._of_suite(RESULT / f"{wildcards.area}/{wildcards.suite}.md", wildcards)

    @_plainly
    def matrix_inputs(self, wildcards: Wildcards) -> dict[str, str]:
        return self._of_suite(RESULT / f"{wildcards.area}/matrix/{wildcards.suite}.md", wildcards)

    def _of_suite(self, report: Path, wildcards: Wildcards) -> dict[str, str]:
        trial, _, profile = wildcards.area.rpartition("/")

        def page() -> Path:
            request = self._requests.request(profile, wildcards.suite)
            if not request.cases or not request.participants:
                raise self._requests.nothing_left(wildcards.suite)
            request = request.as_matrix() if manifests.is_matrix(report) else request
            _require(report, request.path(trial=bool(trial)), request.trial)
            return self._plan.render(request, report)

        return self._publishing(report, page)

    @_plainly
    def comparison_inputs(self, wildcards: Wildcards) -> dict[str, str]:
        config, (before, _, after) = self._requests.config, wildcards.sides.partition("..")
        typed = config.baseline or before, config.candidate or after
        return self._verdicts("compare", wildcards, typed)

    @_plainly
    def calibration_inputs(self, wildcards: Wildcards) -> dict[str, str]:
        side = self._requests.config.baseline or wildcards.sides
        return self._verdicts("calibrate", wildcards, (side, side))

    @_plainly
    def unit_test_inputs(self, wildcards: Wildcards) -> dict[str, str]:
        log = RESULT / f"{wildcards.area}/{UNIT_TESTS}/{wildcards.sides}.txt"
        trial, _, profile = wildcards.area.rpartition("/")

        def page() -> Path:
            subject = tested(
                self._requests, profile, self._requests.config.candidate or wildcards.sides
            )
            _require(log, subject.path(trial=bool(trial)), ())
            return plan_unit_tests(self._plan, subject)

        return self._publishing(log, page)

    def _verdicts(self, kind: Kind, wildcards: Wildcards, typed: tuple[str, str]) -> dict[str, str]:
        report = RESULT / f"{wildcards.area}/{kind}/{wildcards.sides}/{wildcards.suites}.md"
        trial, _, profile = wildcards.area.rpartition("/")

        def page() -> Path:
            pairing = pair_up(self._requests, kind, profile, typed, suites_in(wildcards.suites))
            _require(report, pairing.path(trial=bool(trial)), () if trial else pairing.trial)
            return plan_verdicts(self._plan, pairing, report)

        return self._publishing(report, page)

    def _publishing(self, report: Path, plan_page: Callable[[], Path]) -> dict[str, str]:
        if report not in self._pages:
            ignores.hide_private(report)
            page = self._pages[report] = plan_page()
            outdated = {} if _is_published(page, report) else {"outdated": _mark_outdated(report)}
            self._plan.jobs[report] = Job(f"Publish {report}", {"page": page, **outdated})
        return {name: str(path) for name, path in self._plan.jobs[report].inputs.items()}

    def inputs(self, output: str) -> Callable[[Wildcards], dict[str, Any]]:
        """The input function of the rule whose first output has this pattern."""

        def named(wildcards: Wildcards) -> dict[str, Any]:
            return {
                name: list(map(str, paths)) if isinstance(paths, list) else str(paths)
                for name, paths in self._job(output.format_map(dict(wildcards))).inputs.items()
            }

        return named

    def slurm_resources(self, output: str) -> dict[str, Callable[[Wildcards], int | str | None]]:
        """The resources of the rule whose output has this pattern. None leaves one unset."""

        def resource(name: str, wildcards: Wildcards) -> int | str | None:
            order = self._job(output.format_map(dict(wildcards))).order
            assert isinstance(order, AllocationOrder)
            return order.resources.get(name)

        return {name: functools.partial(resource, name) for name in cluster.RESOURCES}

    def about(self, wildcards: Wildcards, output: Any) -> str:
        return self._job(output[0]).about

    @_plainly
    def _job(self, output: str) -> Job:
        if self._snakemake.remote_exec:
            order = AllocationOrder.model_validate_json(order_path(Path(output)).read_bytes())
            return Job(f"Run {len(order.jobs)} timing job(s)", order=order)
        if Path(output) not in self._plan.jobs:
            raise UserError(f"{output} is no target; ask for a report under {RESULT}/")
        return self._plan.jobs[Path(output)]

    @_plainly
    def start(self) -> None:
        self._held.enter_context(locks.hold_folder())
        REFUSAL.unlink(missing_ok=True)
        if self._requests.cluster:
            cluster.cancel_leftovers()
        with suppress(ValueError):  # Only the main thread may attend to signals.
            self._attend_to_signals()
        self._plan.hand_out()

    def _attend_to_signals(self) -> None:
        if not self._requests.cluster:  # Snakemake would let the current job end, in an hour.
            before = signal.signal(signal.SIGTERM, signal.SIG_DFL)
            self._held.callback(signal.signal, signal.SIGTERM, before)
        # Snakemake ends alike after Ctrl-C and after a failed job, so the signals are recorded.
        # A handler of ours would displace asyncio's, without which the event loop can hang.
        self._signals, inlet = map(self._held.enter_context, socket.socketpair())
        for end in (self._signals, inlet):
            end.setblocking(False)
        self._held.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(inlet.fileno()))

    def _was_interrupted(self) -> bool:
        with suppress(BlockingIOError):
            return self._signals is not None and signal.SIGINT in self._signals.recv(4096)
        return False

    def close(self) -> None:
        """Lets go of the locks, for a process that goes on."""
        self._held.close()

    def forecast(self) -> str:
        return self._plan.forecast()

    @_plainly
    def stop(self) -> None:
        """After an error. Snakemake's own exit status, 1, would pass for a regression."""
        if self._requests.cluster:
            self._explain_allocations()
        if self._was_interrupted():
            raise SystemExit(ExitStatus.INTERRUPTED)
        if REFUSAL.exists():
            raise SystemExit(ExitStatus.USAGE)
        raise Stop("the run stopped early; the same command resumes it")

    def _explain_allocations(self) -> None:
        """Which of them ended early, and how the other reports came out."""
        for output, job in self._plan.jobs.items():
            unfinished = isinstance(job.order, AllocationOrder) and not output.exists()
            if unfinished and (ending := cluster.ending_of(output)):
                suite = "/".join(output.parts[2:4])
                console.error(f"{suite}: {ending}. What it stored is kept, and a rerun resumes.")
        announce(self._published(), strict=self._requests.config.strict)

    def _published(self) -> list[Path]:
        return [report for report, page in self._pages.items() if _is_published(page, report)]

    @_plainly
    def finish(self) -> None:
        # With --until or --omit-from, a run can succeed and publish nothing.
        strict = self._requests.config.strict
        if outcome := announce(self._published(), only_problems=True, strict=strict):
            raise RowsFailed(outcome)


def _require(asked: Path, right: Path, trial: Sequence[str]) -> None:
    if asked != right:
        why = f"is for published results, and this is a trial: {'; '.join(trial)}"
        raise UserError(
            f"{asked} {why if trial else 'is not where this report goes'}. Ask for {right} instead."
        )


def _is_published(page: Path, report: Path) -> bool:
    try:
        return all(
            page.with_suffix(suffix).read_bytes() == report.with_suffix(suffix).read_bytes()
            for suffix in suffixes_of(report)
        )
    except FileNotFoundError:
        return False


def _mark_outdated(report: Path) -> Path:
    """An input that is new each time. While a report exists, Snakemake looks no further back."""
    mark = STATE / "outdated" / report
    write_atomically(mark, f"{time.time_ns()}\n")
    earlier = mark.stat().st_mtime - 1
    for path in map(report.with_suffix, suffixes_of(report)):
        if path.exists() and path.stat().st_mtime > earlier:
            os.utime(path, (earlier, earlier))
    return mark

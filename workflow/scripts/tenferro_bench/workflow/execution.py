"""One execution of the workflow: its locks, the jobs that it was asked for, and how it ends."""

import shutil
import signal
import socket
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from contextvars import ContextVar
from pathlib import Path

from .. import console
from ..build import cache_size
from ..host import cluster, locks
from ..model.base import ExitStatus
from ..model.places import SCRATCH, STATE, is_ours
from ..model.reports import Report
from ..pages.reports.terminal import announce
from ..selection.requests import Requests
from ..store import ignores
from .forecast import remarks_at_start
from .graph import Asked, Job
from .results import ENDING, Ending
from .rules.publish import is_published
from .slurm_executor import follow_allocations


class Ended(SystemExit):
    """The workflow stopped, and has told the user why. Snakemake lets only a SystemExit through."""

    def __init__(self, status: ExitStatus, reason: str) -> None:
        super().__init__(status)
        self.status, self.reason = status, reason


class Execution:
    def __init__(self, requests: Requests, asked: Sequence[Asked] = ()) -> None:
        self.requests, self.asked = requests, asked
        self.jobs: dict[Path, Job] = {}
        """By output, those that Snakemake has asked about, with all that they need."""
        self.pages: dict[Report, Job] = {}
        """The job that renders each report that was asked for."""
        self.other_logs: list[Path] = []
        """Those of the jobs that follow the published reports, and have no plan."""
        self.held = ExitStack()
        self._fills_the_cache = False
        self._signals: socket.socket | None = None
        self.held.enter_context(locks.use_cache())
        ignores.hide_snakemakes_folder()
        ignores.claim(STATE)

    def take_on(self, job: Job, *, dry: bool) -> Job:
        for output, each in job.with_all_needs().items():
            if output not in self.jobs:
                each.prepare(overwrite=not dry)
                self.jobs[output] = each
        ignores.claim(SCRATCH)
        return job

    def start(self) -> None:
        """Call it with this folder's lock held."""
        if self.requests.cluster:
            cluster.cancel_leftovers()
            cluster.pass_on_its_config()
            follow_allocations()
        with suppress(ValueError):  # Only the main thread may attend to signals.
            self._attend_to_signals()
        for left in filter(is_ours, SCRATCH.glob("*")):  # A killed job leaves gigabytes there.
            shutil.rmtree(left)
        due = [job for job in self.jobs.values() if job.due]
        logs = [*self.other_logs, *(job.log for job in due)]
        # Should this run be killed, no forced job's old result may pass for its new one.
        for path in (*logs, *(log.with_suffix(ENDING) for log in logs), *(j.output for j in due)):
            path.unlink(missing_ok=True)
        self._fills_the_cache = any(job.work.uses for job in due)
        for remark in remarks_at_start(self.jobs.values(), self.requests):
            console.say(remark)

    def _attend_to_signals(self) -> None:
        # On these signals Snakemake would wait for the current job, which may take an hour.
        if not self.requests.cluster:
            for number in (signal.SIGTERM, signal.SIGHUP):
                if signal.getsignal(number) is not signal.SIG_IGN:
                    handler = signal.signal(number, signal.SIG_DFL)
                    self.held.callback(signal.signal, number, handler)
        # Snakemake ends alike after Ctrl-C and after a failed job, so the signals are recorded.
        # A handler of ours would displace asyncio's, without which the event loop can hang.
        self._signals, inlet = map(self.held.enter_context, socket.socketpair())
        for end in (self._signals, inlet):
            end.setblocking(False)
        earlier_fd = signal.set_wakeup_fd(inlet.fileno())
        self.held.callback(signal.set_wakeup_fd, earlier_fd)

    def limit_the_cache(self) -> None:
        """If another command is using the cache, a later command that adds to it does this."""
        if not self._fills_the_cache:
            return
        with locks.cache_to_ourselves() as alone:
            if alone:
                done = (job for job in self.jobs.values() if not job.pending)
                in_use = [p for job in done if job.work.uses for p in job.work.uses(job.output)]
                cache_size.keep_within(self.requests.config.cache_gib, in_use)

    def published(self) -> list[Report]:
        """With --until or --omit-from, a run can succeed and publish nothing."""
        return [report for report, job in self.pages.items() if is_published(job.output, report)]

    def explain_failure(self) -> "Ended":
        """Snakemake's own exit status, 1, would pass for a regression."""
        unfinished = [job for job in self.jobs.values() if job.pending]
        if self.requests.cluster:
            for job in (job for job in unfinished if job.rule == "allocate"):
                if ending := cluster.ending_of(job.output.with_suffix("").parts[2:]):
                    suite, said = job.wildcards["suite"], Ending.of(job.log)
                    ending += f". It said: {said.reason}" if said else ""
                    console.error(
                        f"{suite}: {ending}. What it stored is kept, and a rerun resumes."
                    )
            announce(self.published(), strict=self.requests.config.strict)
        with suppress(BlockingIOError):
            if self._signals and signal.SIGINT in self._signals.recv(4096):
                return Ended(ExitStatus.INTERRUPTED, "it was interrupted")
        logs = [*(job.log for job in unfinished), *self.other_logs]
        endings = sorted(filter(None, map(Ending.of, logs)), key=lambda each: each.status)
        if endings and endings[0].status == ExitStatus.USAGE:
            return Ended(ExitStatus.USAGE, endings[0].reason)
        console.error(stopped := "the run stopped early; the same command resumes it")
        return Ended(ExitStatus.UNFINISHED, endings[0].reason if endings else stopped)


OF_THE_COMMAND: ContextVar[Execution | None] = ContextVar("execution", default=None)
"""Set while `tenferro-bench` runs Snakemake in its own process, with the config that it loaded."""

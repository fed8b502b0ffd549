"""A worker as a job meets it: whether it starts, what it cannot be asked, and its record."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import BinaryIO

from ..host.cards import rated_peaks
from ..measure.limits import believed, measure_peaks
from ..measure.process import COMPILED, RowFailed
from ..measure.worker import Worker, WrongBuild
from ..model.base import Stop, Unavailable
from ..model.fingerprint import fingerprint
from ..model.places import SCRATCH
from ..model.public import public_hello, public_row, public_run
from ..model.run import FORMAT, Hello, Peaks, Row, Run
from ..model.task import Task
from ..provision.recipe import cached_build
from .orders import Failure, WorkerOrder, failure_of

_NOT_FETCHED = Failure(status="unavailable", reason="the instance is not in the cache")


class Recorder:
    def __init__(
        self, order: WorkerOrder, log: BinaryIO, workers: int = 1, scratch: Path | None = None
    ) -> None:
        self.order, self._secrets = order, order.secrets
        self.built = built = order.built()
        if not (built or order.command or order.machine.failure):
            raise Stop("the stored runs changed after this one was planned; run it again")
        compiled = {COMPILED: str(scratch / order.lane.id)} if scratch else {}
        self.worker = Worker(
            replace(order.launch(), workers=workers, paths=order.paths | compiled), log
        )
        self.hello: Hello | None = None
        self._failure = order.machine.failure or (
            built.failure if built else failure_of(order.setup)
        )

    def greet(self) -> None:
        try:
            if not self._failure:
                self.hello = public_hello(self.worker.current()[0].hello, self._secrets)
        except Unavailable as error:
            self._failure = Failure(status="unavailable", reason=str(error))
        except RowFailed as error:
            self._failure = Failure(status="failed", reason=str(error))

    def failure_of(self, task: Task) -> Failure | None:
        if self._failure:
            return self._failure
        if self.built and (message := self.built.build.broken.get(task.family)):
            return Failure(status="failed", reason=f"its family does not compile: {message}")
        return (failure_of(self.order.download) or _NOT_FETCHED) if task.instance else None

    def peaks(self, rows: Sequence[Row]) -> Peaks | None:
        """Call it once the worker has gone."""
        card = self.order.machine.host.card
        return rated_peaks(card) if card else measure_peaks(rows, self.worker.launch.cpus)

    def to_store(self, row: Row, peaks: Peaks | None) -> Row:
        return public_row(believed(row, peaks), self._secrets)

    def record(self, started: str, peaks: Peaks | None = None) -> Run:
        order, worker = self.order, self.worker
        run = Run(
            format=FORMAT,
            timestamp=started,
            harness=version("tenferro-bench"),
            profile=order.profile,
            suite=order.suite,
            backend=order.backend,
            threads=order.lane.threads,
            host=order.machine.host,
            pinned_to=worker.launch.cpus,
            build=self.built.build if self.built else None,
            command=order.shown_command,
            worker=self.hello,
            blas=None if worker.blas is None else tuple(sorted(worker.blas)),
            env=worker.launch.variables(),
            environment=order.environment,
            sentinels={name: tuple(ns) for name, ns in worker.probes.times_ns.items() if ns},
            surroundings=tuple(worker.probes.surroundings),
            peaks=peaks,
            device=order.machine.device,
            slurm_job=os.environ.get("SLURM_JOB_ID"),
            private=order.private,
        )
        return public_run(run, self._secrets)


@contextmanager
def timing(log_file: Path) -> Iterator[tuple[BinaryIO, Path]]:
    """A job's log, and an empty scratch folder of its own, since a cluster runs several at once."""
    scratch = SCRATCH / fingerprint(str(log_file))
    shutil.rmtree(scratch, ignore_errors=True)
    try:
        with log_file.open("a+b", buffering=0) as log:
            yield log, scratch
    except WrongBuild as error:
        shutil.rmtree(cached_build(error.asked))
        raise Stop(f"{error}. That build is removed; the next run makes it anew") from None
    finally:
        shutil.rmtree(scratch, ignore_errors=True)

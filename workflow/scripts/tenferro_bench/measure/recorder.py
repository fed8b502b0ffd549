"""Records what a job sees of one worker: whether it starts, what it cannot do, and its run."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import BinaryIO

from ..build.builds import is_intact
from ..build.results import Failure, failure_in
from ..host import cluster, disk, libraries
from ..host.cards import rated_peaks
from ..model.base import Stop, Unavailable
from ..model.fingerprint import fingerprint
from ..model.listing import Listing
from ..model.places import SCRATCH
from ..model.public import public_hello, public_row, public_run
from ..model.run import FORMAT, Hello, Peaks, Row, Run
from ..model.task import Task
from ..sources.own_commit import own_commit
from .limits import believed, measure_peaks
from .process import COMPILED, RowFailed
from .specs import WorkerSpec
from .worker import Worker

_NOT_FETCHED = Failure(status="unavailable", reason="the instance is not in the cache")


class Recorder:
    def __init__(self, spec: WorkerSpec, log: BinaryIO, workers: int, scratch: Path) -> None:
        self.spec, self._secrets = spec, spec.secrets
        self.built = built = spec.built()
        if not (built or spec.command or spec.machine.failure):
            raise Stop("the stored runs changed after this one was planned; run it again")
        if built and not built.failure and not is_intact(built.worker):
            shutil.rmtree(built.worker.parent, ignore_errors=True)
            raise Stop(f"{built.worker} is not as it was built. The next run makes it anew")
        launch = spec.launch(workers)
        paths = {**launch.paths, COMPILED: str(scratch / spec.lane.id)}
        self.worker = Worker(replace(launch, workers=workers, paths=paths), log)
        self.hello: Hello | None = None
        self._failure = spec.machine.failure or (built.failure if built else failure_in(spec.setup))

    def greet(self) -> None:
        try:
            if not self._failure:
                self.hello = public_hello(self.worker.current()[0].hello, self._secrets)
        except Unavailable as error:
            self._failure = Failure(status="unavailable", reason=str(error))
        except RowFailed as error:
            disk.require_room(SCRATCH, str(error))
            self._failure = Failure(status="failed", reason=str(error))

    def failure_of(self, task: Task) -> Failure | None:
        if self._failure:
            return self._failure
        if self.built and (message := self.built.build.broken.get(task.family)):
            return Failure(status="failed", reason=f"its family does not compile: {message}")
        return (failure_in(self.spec.download) or _NOT_FETCHED) if task.instance else None

    def peaks(self, rows: Sequence[Row]) -> Peaks | None:
        """Call it once the worker has gone."""
        if self.worker.launch.package:  # Nothing says how much work a bench does.
            return None
        card = self.spec.machine.host.card
        return rated_peaks(card) if card else measure_peaks(rows, self.worker.launch.cpus)

    def to_store(self, row: Row, peaks: Peaks | None, case: Listing) -> Row:
        return public_row(believed(row, peaks), self._secrets).model_copy(update={"case": case})

    def record(self, started: str, peaks: Peaks | None) -> Run:
        spec, worker = self.spec, self.worker
        if spec.machine.allocated:
            cluster.require_the_node_to_itself()
        blas = {p.name for p in worker.libraries or () if not libraries.OPENMP.match(p.name)}
        run = Run(
            format=FORMAT,
            timestamp=started,
            harness=version("tenferro-bench"),
            harness_commit=own_commit(),
            profile=spec.profile,
            suite=spec.suite,
            backend=spec.backend,
            threads=spec.lane.threads,
            host=spec.machine.host,
            pinned_to=worker.launch.cpus,
            build=self.built.build if self.built else None,
            worker_id=spec.worker_id(),
            command=spec.shown_command,
            worker=self.hello,
            blas=None if worker.libraries is None else tuple(sorted(blas)),
            libraries=None if worker.libraries is None else libraries.describe(worker.libraries),
            timeout_s=spec.timeout_s,
            env=worker.launch.variables(),
            environment=spec.environment,
            surroundings=tuple(worker.surroundings),
            peaks=peaks,
            device=spec.machine.device,
            slurm_job=os.environ.get("SLURM_JOB_ID"),
            private=spec.private,
            trial=spec.trial,
        )
        return public_run(run, self._secrets, spec.lane.salt)


@contextmanager
def timing(log_file: Path) -> Iterator[tuple[BinaryIO, Path]]:
    """A job's log and its own empty scratch folder, since a cluster runs several jobs at once."""
    scratch = SCRATCH / fingerprint(str(log_file))
    shutil.rmtree(scratch, ignore_errors=True)
    try:
        with log_file.open("a+b", buffering=0) as log:
            yield log, scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)

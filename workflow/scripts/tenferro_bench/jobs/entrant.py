"""A worker as a job meets it: whether it starts, what it cannot be asked, and its record."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import BinaryIO

from ..measure.cards import rated_peaks
from ..measure.crew import Crew, WrongBuild
from ..measure.limits import believed, measure_peaks
from ..measure.worker import COMPILED, Failure
from ..model.base import Stop
from ..model.fingerprint import fingerprint
from ..model.places import SCRATCH
from ..model.public import public_hello, public_row, public_run
from ..model.run import FORMAT, Hello, Peaks, Row, Run
from ..model.task import Task
from ..provision.environments import Unavailable
from ..provision.recipe import build_folder
from .orders import Trouble, WorkerOrder, trouble_of

_NOT_FETCHED = Trouble(status="unavailable", reason="the instance is not in the cache")


class Entrant:
    def __init__(
        self, order: WorkerOrder, log: BinaryIO, workers: int = 1, scratch: Path | None = None
    ) -> None:
        self.order, self._secrets = order, order.secrets
        self.built = built = order.built()
        if not (built or order.command or order.machine.trouble):
            raise Stop("the stored runs changed after this one was planned; run it again")
        compiled = {COMPILED: str(scratch / order.lane.id)} if scratch else {}
        self.crew = Crew(
            replace(order.launch(), workers=workers, paths=order.paths | compiled), log
        )
        self.hello: Hello | None = None
        self._trouble = order.machine.trouble or (
            built.trouble if built else trouble_of(order.setup)
        )

    def greet(self) -> None:
        try:
            if not self._trouble:
                self.hello = public_hello(self.crew.current()[0].hello, self._secrets)
        except Unavailable as error:
            self._trouble = Trouble(status="unavailable", reason=str(error))
        except Failure as error:
            self._trouble = Trouble(status="failed", reason=str(error))

    def trouble_with(self, task: Task) -> Trouble | None:
        if self._trouble:
            return self._trouble
        if self.built and (message := self.built.build.broken.get(task.family)):
            return Trouble(status="failed", reason=f"its family does not compile: {message}")
        return (trouble_of(self.order.download) or _NOT_FETCHED) if task.instance else None

    def peaks(self, rows: Sequence[Row]) -> Peaks | None:
        """Call it once the worker has gone."""
        card = self.order.machine.host.card
        return rated_peaks(card) if card else measure_peaks(rows, self.crew.launch.cpus)

    def to_store(self, row: Row, peaks: Peaks | None) -> Row:
        return public_row(believed(row, peaks), self._secrets)

    def record(self, started: str, peaks: Peaks | None = None) -> Run:
        order, crew = self.order, self.crew
        run = Run(
            format=FORMAT,
            timestamp=started,
            harness=version("tenferro-bench"),
            profile=order.profile,
            suite=order.suite,
            backend=order.backend,
            threads=order.lane.threads,
            host=order.machine.host,
            pinned_to=crew.launch.cpus,
            build=self.built.build if self.built else None,
            command=order.shown_command,
            worker=self.hello,
            blas=None if crew.blas is None else tuple(sorted(crew.blas)),
            env=crew.launch.variables(),
            environment=order.environment,
            sentinels={name: tuple(ns) for name, ns in crew.sentinels.times_ns.items() if ns},
            surroundings=tuple(crew.sentinels.surroundings),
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
        shutil.rmtree(build_folder(error.asked))
        raise Stop(f"{error}. That build is removed; the next run makes it anew") from None
    finally:
        shutil.rmtree(scratch, ignore_errors=True)

"""The jobs that have been planned, and the paths of their outputs.

A job's path holds a `key`, the fingerprint of what was asked for, so no decision rests on file
times. If its result is out of date, for example because a row failed, the job gets the next
`attempt` number. Snakemake then runs it again, with every job that depends on it.
"""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ..model.base import Record
from ..model.places import WORK, write_atomically
from ..selection.requests import Requests
from ..specs.workers import WorkerSpec
from ..store import folders, ignores


@dataclass(frozen=True)
class Work:
    about: str
    """What the job will do and why, for a dry run."""
    spec: Record | None = None
    needs: Sequence["Job"] = ()
    seconds: float | None = 0
    """About how long it will take, if that can be known."""


@dataclass(frozen=True)
class Job:
    rule: str
    wildcards: Mapping[str, str]
    """In the order in which its rule's output has them."""
    work: Work = Work("")

    @property
    def folder(self) -> Path:
        parts = (f"t{part}" if name == "threads" else part for name, part in self.wildcards.items())
        return WORK.joinpath(self.rule, *parts)

    @cached_property
    def output(self) -> Path:
        """Its first output, as workflow/rules/ spells the path."""
        if self.rule.startswith("render"):
            return self.folder / "report.md"
        if self.rule == "unit_tests":
            return self.folder / "report.txt"
        return Path(f"{self.folder}.json")

    @property
    def spec_file(self) -> Path:
        return self.output.with_suffix(".spec")

    @property
    def log(self) -> Path:
        return self.output.with_suffix(".log")

    @property
    def pending(self) -> bool:
        return not self.output.exists()

    def with_all_needs(self) -> dict[Path, "Job"]:
        """By output, each after the jobs that it needs."""
        found: dict[Path, Job] = {}
        for need in self.work.needs:
            found |= need.with_all_needs()
        return found | {self.output: self}

    def prepare(self, *, overwrite: bool) -> None:
        """Writes its spec. A dry run must not `overwrite` one, which a real run may be using."""
        ignores.claim(WORK / self.rule)
        if self.work.spec and (not self.spec_file.exists() or (overwrite and self.pending)):
            write_atomically(self.spec_file, self.work.spec.model_dump_json(exclude_defaults=True))
        # Snakemake deletes an output that is older than an input, as after the clock was put back.
        for path in self.output.parent.glob(f"{self.output.stem}.*"):
            if path.stat().st_mtime > time.time():
                os.utime(path)


class Plan:
    def __init__(self, requests: Requests, *, fresh: bool) -> None:
        self.requests, self.fresh = requests, fresh
        self.jobs: dict[Path, Job] = {}
        """By output."""

    def add(self, job: Job, work: Work) -> Job:
        return self.jobs.setdefault(job.output, replace(job, work=work))

    def after(self, workers: Sequence[WorkerSpec]) -> str | None:
        """Only runs after this stamp may be reused, which leaves this command's own.

        None if any stored run may be reused.
        """
        untrusted = any(worker.trust == "nothing" for worker in workers)
        return self._started if self.fresh or untrusted else None

    @cached_property
    def _started(self) -> str:
        """Found on first use, since that lists every stored run and most commands never ask."""
        return folders.latest_stamp()


def attempt(rule: str, holds: Callable[[Path], bool], **wildcards: str) -> Job:
    """The latest attempt if its result still holds, or else the next one."""

    def numbered(number: int) -> Job:
        return Job(rule, wildcards | {"attempt": str(number)})

    names = (path.name.partition(".")[0] for path in Job(rule, wildcards).folder.glob("*"))
    numbers = {int(name) for name in names if name.isdecimal()}
    latest = max((number for number in numbers if not numbered(number).pending), default=0)
    # A result may be damaged, or from another release: work/ is only a cache.
    with suppress(ValueError):
        if latest and holds(numbered(latest).output):
            return numbered(latest)
    return numbered(latest + 1)

"""The jobs that have been planned, and the paths of their outputs.

A job's path holds a `key`, the fingerprint of what was asked for, so no decision rests on file
times. If its result is out of date, for example because a row failed, the job gets the next
`attempt` number. Snakemake then runs it again, with every job that depends on it. A job that
Snakemake was told to redo needs no new number.
"""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from ..model.base import Record, UserError
from ..model.places import RUNS, WORK, write_atomically
from ..selection.requests import Requests
from ..specs.timing import read_results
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
    forced: bool = False
    """Whether it is redone even if its output exists. The jobs that need it then are too."""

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

    @property
    def due(self) -> bool:
        return self.forced or self.pending

    def with_all_needs(self) -> dict[Path, "Job"]:
        """By output, each after the jobs that it needs."""
        found: dict[Path, Job] = {}
        for need in self.work.needs:
            found |= need.with_all_needs()
        return found | {self.output: self}

    def prepare(self, *, overwrite: bool) -> None:
        """Writes its spec. A dry run must not `overwrite` one, which a real run may be using."""
        ignores.claim(WORK / self.rule)
        if self.work.spec and (not self.spec_file.exists() or (overwrite and self.due)):
            write_atomically(self.spec_file, self.work.spec.model_dump_json(exclude_defaults=True))
        # Snakemake deletes an output that is older than an input, as after the clock was put back.
        for path in self.output.parent.glob(f"{self.output.stem}.*"):
            if path.stat().st_mtime > time.time():
                os.utime(path)


@dataclass(frozen=True)
class Forcing:
    """What Snakemake was told to redo, by -f, -F or -R."""

    rules: frozenset[str] = frozenset()
    files: frozenset[Path] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.rules or self.files)

    def names(self, job: Job) -> bool:
        """Whether it names one of the job's outputs, which differ only in their suffixes."""
        return any(
            path.is_relative_to(job.output.parent) and path.name.startswith(f"{job.output.stem}.")
            for path in self.files
        )

    def covers(self, rule: str, wildcards: Mapping[str, str]) -> bool:
        """Whether it redoes this job, at any attempt."""
        folder = Job(rule, wildcards).folder
        return rule in self.rules or any(path.is_relative_to(folder) for path in self.files)

    @cached_property
    def rows(self) -> dict[str, str]:
        """The stored rows of the lanes that it names: by the key that is asked for, their own."""
        lanes = (p for p in self.files if p.parts[1].startswith("measure") and p.exists())
        with suppress(ValueError):
            return {key: ref.row for each in read_results(*lanes) for key, ref in each.rows.items()}
        return {}


class Plan:
    def __init__(self, requests: Requests, forcing: Forcing | None = None) -> None:
        self.requests, self.forcing = requests, forcing or Forcing()
        self.jobs: dict[Path, Job] = {}
        """By output."""
        self.keys_in = cache(folders.keys_in)

    def add(self, job: Job, work: Work) -> Job:
        forced = job.rule in self.forcing.rules or self.forcing.names(job)
        forced |= any(need.forced for need in work.needs)
        return self.jobs.setdefault(job.output, replace(job, work=work, forced=forced))

    def attempt(self, rule: str, holds: Callable[[Path], bool], **wildcards: str) -> Job:
        """The latest attempt if its result still holds, or else the next one."""

        def numbered(number: int) -> Job:
            return Job(rule, wildcards | {"attempt": str(number)})

        names = (path.name.partition(".")[0] for path in Job(rule, wildcards).folder.glob("*"))
        numbers = {int(name) for name in names if name.isdecimal()}
        latest = max((number for number in numbers if not numbered(number).pending), default=0)
        job = numbered(latest)
        # A result may be damaged, or from another release: work/ is only a cache.
        with suppress(ValueError, UserError):
            if latest and (self.forcing.names(job) or holds(job.output)):
                return job
        return numbered(latest + 1)

    @cached_property
    def runs(self) -> list[str]:
        """The names of the stored runs, oldest first."""
        return [path.relative_to(RUNS).as_posix() for path in folders.all_runs()]

    @property
    def started(self) -> str:
        """The runs after this stamp are this command's own."""
        return folders.stamp_of(self.runs[-1]) if self.runs else "0"

"""The jobs that have been planned, and the paths of their outputs.

A job's path holds a `key`, the fingerprint of what was asked for, so no decision rests on file
times. If its result is out of date, for example because a row failed, the job gets the next
`attempt` number. Snakemake then runs it again, with every job that depends on it. A job that
Snakemake was told to redo needs no new number.
"""

import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from ..criterion.request import BenchRequest
from ..model.base import Record, UserError
from ..model.places import RUNS, WORK, write_atomically
from ..selection.pairing import Pairing
from ..selection.request import Request
from ..selection.requests import Requests
from ..store import folders, ignores
from ..unit_tests.request import Tested
from .results import read_results

_OUTPUTS = {
    "setup_extern": "{name}/{attempt}.json",
    "build": "{source}/{features}/{key}/{attempt}.json",
    "build_benches": "{sides}/{suites}/{key}/{attempt}.json",
    "measure": "{profile}/{suite}/{backend}/t{threads}/{key}/{attempt}.json",
    "measure_paired": "{profile}/{suite}/t{threads}/{key}/{attempt}.json",
    "compare": "{profile}/{sides}/{suites}/{key}/{attempt}.json",
    "calibrate": "{profile}/{sides}/{suites}/{key}/{attempt}.json",
    "explain": "{profile}/{sides}/{suites}/{key}/{attempt}.json",
    "confirm": "{profile}/{key}/{attempt}.json",
    "allocate": "{profile}/{suite}/{key}/{attempt}.json",
    "aggregate": "{area}/{suite}/{key}/{attempt}.json",
    "aggregate_pairs": "{area}/{kind}/{sides}/{suites}/{key}/{attempt}.json",
    "render": "{area}/{suite}/{key}/{attempt}/{templates}/report.md",
    "render_matrix": "{area}/{suite}/{key}/{attempt}/{templates}/report.md",
    "render_comparison": "{area}/{kind}/{sides}/{suites}/{key}/{attempt}/{templates}/report.md",
    "render_calibration": "{area}/{kind}/{sides}/{suites}/{key}/{attempt}/{templates}/report.md",
    "render_explanation": "{area}/{kind}/{sides}/{suites}/{key}/{attempt}/{templates}/report.md",
    "unit_tests": "{profile}/{side}/{key}/{attempt}/report.txt",
}


def output_of(rule: str, suffix: str = "") -> str:
    """The pattern of a rule's first output or, with a suffix, of a file beside that."""
    path = WORK / rule / _OUTPUTS[rule]
    return str(path.with_suffix(suffix or path.suffix))


def _folder_of(rule: str, wildcards: Mapping[str, str]) -> Path:
    """Holds every attempt of one job."""
    return Path(output_of(rule).partition("{attempt}")[0].format_map(wildcards))


@dataclass(frozen=True)
class Work:
    about: str
    """What the job will do and why, for a dry run."""
    spec: Record | None = None
    needs: Sequence["Job"] = ()
    seconds: float | None = 0
    """About how long it will take, if that can be known."""
    gibibytes: int = 0
    """About how much it adds to the cache."""
    uses: Callable[[Path], Iterable[Path]] | None = None
    """For a job that may fill the cache: given its result, the parts that must stay there."""


@dataclass(frozen=True)
class Job:
    rule: str
    wildcards: Mapping[str, str]
    work: Work = Work("")
    forced: bool = False
    """Whether it is redone even if its output exists. The jobs that need it then are too."""

    @cached_property
    def output(self) -> Path:
        return Path(output_of(self.rule).format_map(self.wildcards))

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
        folder = _folder_of(rule, wildcards)
        return rule in self.rules or any(path.is_relative_to(folder) for path in self.files)

    @cached_property
    def rows(self) -> dict[str, str]:
        """The stored rows of the lanes that it names: by the key that is asked for, their own."""
        lanes = (p for p in self.files if p.parts[1].startswith("measure") and p.exists())
        with suppress(ValueError):
            return {key: ref.row for each in read_results(*lanes) for key, ref in each.rows.items()}
        return {}


Asked = Request | Pairing | BenchRequest | Tested
"""All that one report was asked to show."""


class Plan:
    def __init__(
        self, requests: Requests, asked: Sequence[Asked] = (), forcing: Forcing | None = None
    ) -> None:
        """A command gives what it was `asked`. Any other report is worked out from its path."""
        self.requests, self.forcing = requests, forcing or Forcing()
        self.asked = {each.report: each for each in asked}
        self.jobs: dict[Path, Job] = {}
        """By output."""
        self.keys_in = cache(folders.keys_in)

    def add(self, job: Job, work: Work) -> Job:
        forced = job.rule in self.forcing.rules or self.forcing.names(job)
        forced |= any(need.forced for need in work.needs)
        work = replace(work, needs=list({need.output: need for need in work.needs}.values()))
        return self.jobs.setdefault(job.output, replace(job, work=work, forced=forced))

    def attempt(self, rule: str, holds: Callable[[Path], bool], **wildcards: str) -> Job:
        """The latest attempt if its result still holds, or else the next one."""

        def numbered(number: int) -> Job:
            return Job(rule, wildcards | {"attempt": str(number)})

        names = (path.name.partition(".")[0] for path in _folder_of(rule, wildcards).glob("*"))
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

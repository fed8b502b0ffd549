"""What the Snakefile and its rules call."""

import functools
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from ..catalog.config import load_config
from ..catalog.suites import suite_files
from ..model.base import UserError
from ..model.places import LOCAL_PROFILE, RESULT, WORK, write_atomically
from ..store import ignores
from . import console, locks
from .orders import REPORT_SUFFIXES, order_path
from .plan import LONG_BUILD, Job, Plan
from .request import Requests

P = ParamSpec("P")
T = TypeVar("T")
Wildcards = Any

_AFTER_MEASURING = {"aggregate", "render", "publish", "all"}


class RowsFailed(SystemExit):
    """Every job finished, and a report has rows that failed."""


def _plainly(function: Callable[P, T]) -> Callable[P, T]:
    """Snakemake would wrap a user's mistake in a traceback."""

    @functools.wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return function(*args, **kwargs)
        except UserError as error:
            console.error(error)
            raise SystemExit(2) from None

    return call


class Workflow:
    @_plainly
    def __init__(self, snakemake: Any) -> None:
        self._snakemake = snakemake
        given = snakemake.config_settings
        ignores.hide_scratch()
        self._requests = Requests(load_config(given.configfiles, given.config or {}))
        self._requests.check_filters(suite_files())
        self._pages: dict[Path, Path] = {}
        """The rendered page of each report that was asked for."""

    @functools.cached_property
    def _plan(self) -> Plan:
        # Snakemake knows what was forced only once the Snakefile has been read.
        dag = self._snakemake.dag_settings
        forced = [name for name in dag.forcerun if not Path(name).is_relative_to(RESULT)]
        remeasure = dag.forceall or not _AFTER_MEASURING.issuperset(forced)
        return Plan(self._requests, fresh=self._requests.config.fresh or remeasure)

    @_plainly
    def default_reports(self, _: Wildcards) -> list[str]:
        return [str(request.path()) for request in self._requests.select(LOCAL_PROFILE, ["all"])]

    @_plainly
    def report_inputs(self, wildcards: Wildcards) -> dict[str, str]:
        """Plans every job behind the report, and returns the inputs of its publishing."""
        report = RESULT / f"{wildcards.area}/{wildcards.suite}.md"
        if report not in self._plan.jobs:
            self._plan.jobs[report] = self._publishing(report, wildcards.area, wildcards.suite)
        return {name: str(path) for name, path in self._plan.jobs[report].inputs.items()}

    def _publishing(self, report: Path, area: str, suite: str) -> Job:
        trial, _, profile = area.rpartition("/")
        request = self._requests.request(profile, suite)
        if not request.cases or not request.participants:
            raise self._requests.nothing_left(suite)
        if request.trial and not trial:
            raise UserError(
                f"{report} is for published results, and this is a trial: "
                f"{'; '.join(request.trial)}. Ask for {request.path()} instead."
            )
        page = self._pages[report] = self._plan.render(request, report)
        if _is_published(page, report):
            return Job(f"Publish {report}", {"page": page})
        return Job(f"Publish {report}", {"page": page, "outdated": _mark_outdated(report)})

    def inputs(self, output: str) -> Callable[[Wildcards], dict[str, Any]]:
        """The input function of the rule whose first output has this pattern."""

        def named(wildcards: Wildcards) -> dict[str, Any]:
            return {
                name: list(map(str, paths)) if isinstance(paths, list) else str(paths)
                for name, paths in self._job(output.format_map(dict(wildcards))).inputs.items()
            }

        return named

    def about(self, wildcards: Wildcards, output: Any) -> str:
        return self._job(output[0]).about

    @_plainly
    def _job(self, output: str) -> Job:
        if Path(output) not in self._plan.jobs:
            raise UserError(f"{output} is no target; ask for a report under {RESULT}/")
        return self._plan.jobs[Path(output)]

    def start(self) -> None:
        self._lock = locks.hold(WORK / "lock", "another run in this folder")
        ignores.hide_new_runs()
        for output, job in self._plan.jobs.items():
            if job.order:
                write_atomically(
                    order_path(output), job.order.model_dump_json(exclude_defaults=True)
                )
        if self._plan.long_build:
            console.say(LONG_BUILD)

    @_plainly
    def finish(self) -> None:
        # With --until or --omit-from, a run can succeed and publish nothing.
        published = [report for report, page in self._pages.items() if _is_published(page, report)]
        if not console.announce(published, only_problems=True):
            raise RowsFailed(1)


def _is_published(page: Path, report: Path) -> bool:
    try:
        return all(
            page.with_suffix(suffix).read_bytes() == report.with_suffix(suffix).read_bytes()
            for suffix in REPORT_SUFFIXES
        )
    except FileNotFoundError:
        return False


def _mark_outdated(report: Path) -> Path:
    """An input that is new each time. While a report exists, Snakemake looks no further back."""
    mark = WORK / "outdated" / report
    write_atomically(mark, f"{time.time_ns()}\n")
    earlier = mark.stat().st_mtime - 1
    for path in map(report.with_suffix, REPORT_SUFFIXES):
        if path.exists() and path.stat().st_mtime > earlier:
            os.utime(path, (earlier, earlier))
    return mark

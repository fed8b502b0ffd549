"""Decides the jobs behind a report. Snakemake runs those whose outputs are missing.

An output's path is a fingerprint of what was asked for, so no decision rests on file times.
A receipt that no longer holds (a row failed, the cache was emptied) is passed over for one
with a new name, and that renames everything downstream of it.
"""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from ..model.base import Record
from ..model.durations import about
from ..model.fingerprint import fingerprint, folder_fingerprints
from ..model.places import PACKAGE, WORK
from ..model.run import timestamp
from ..model.task import Lane, Task
from ..provision.public import Download
from ..provision.recipe import Recipe
from ..store.folders import seal
from . import estimate, orders, reuse
from .backends import Participant
from .request import Request, Requests

R = TypeVar("R", bound=Record)

LONG_BUILD = (
    "The first build of tenferro is long: about 15 minutes on 2 cores, or 3 unoptimised. "
    "It is kept in the cache, and later builds reuse its dependencies."
)


@dataclass(frozen=True)
class Job:
    about: str
    inputs: Mapping[str, Path | list[Path]] = field(default_factory=dict)
    order: Record | None = None
    seconds: float = 0
    """About how long it will take."""


class Plan:
    def __init__(self, requests: Requests, *, fresh: bool) -> None:
        self.jobs: dict[Path, Job] = {}
        """By first output."""
        self.long_build = False
        self.requests = requests
        self._builds: dict[str, Path] = {}
        self.fresh_since = timestamp() if fresh else None
        self._attempt = f"{datetime.now(UTC):%Y%m%dT%H%M%S%f}-{os.getpid()}.json"

    def render(self, request: Request, report: Path) -> Path:
        """Plans all the jobs up to a rendered page, and returns that page's path."""
        manifest = self._aggregate(request, report)
        return self.page("render", Job(f"Render {report}", {"manifest": manifest}))

    def page(self, rule: str, job: Job) -> Path:
        """Plans a job that renders, under a name that changes with the code that does."""
        code = [folder_fingerprints(PACKAGE / part) for part in ("analysis", "report")]
        page = WORK / rule / fingerprint(repr(job.inputs), job.order, code) / "report.md"
        self.jobs[page] = job
        return page

    def _aggregate(self, request: Request, report: Path) -> Path:
        lanes, outline = self.lanes(request), self.requests.outline(request, report)
        output = WORK / "aggregate" / f"{fingerprint(outline, lanes)}.json"
        self.jobs[output] = Job(
            f"Gather the rows of {report}",
            {"rows": [lane.receipt for lane in lanes]},
            orders.AggregateOrder(outline=outline, lanes=lanes),
        )
        return output

    def lanes(self, request: Request) -> tuple[orders.LaneOrder, ...]:
        """Plans the measuring of each backend at each thread count."""
        effort = self.requests.config.chosen_effort()
        plain = {case.listing.id: case.task(effort) for case in request.cases}
        lanes = []
        for participant in request.participants:
            for threads, cases in request.cases_at(participant.name).items():
                tasks = {c.listing.id: participant.routed(plain[c.listing.id]) for c in cases}
                lane = self.lane(participant, threads)
                keys = {case_id: lane.row_key(task).id for case_id, task in tasks.items()}
                asked = dict(zip(keys.values(), tasks.values(), strict=True))
                receipt = self._measure(request, participant, lane, asked)
                lanes.append(
                    orders.LaneOrder(
                        backend=participant.name, threads=threads, receipt=receipt, keys=keys
                    )
                )
        return tuple(sorted(lanes, key=lambda lane: lane.threads))

    def lane(self, participant: Participant, threads: int) -> Lane:
        return Lane(subject=participant.subject, host=self.requests.host.key, threads=threads)

    def _measure(
        self, request: Request, participant: Participant, lane: Lane, tasks: dict[str, Task]
    ) -> Path:
        name = f"{participant.name}-t{lane.threads}-{fingerprint(sorted(tasks))}"
        folder = WORK / "measure" / request.profile / request.suite.name / name
        output = self.receipt(folder, orders.MeasureReceipt, self.answers)
        lacking = []
        if not output.exists():
            stored = reuse.usable_rows(lane, self.fresh_since)
            lacking = [
                *reuse.lacking(lane, tasks.values(), stored, reuse.last_hello(stored)).values()
            ]
        worker = self.worker(request, participant, lane, lacking)
        why, seconds = "every row is stored", 0.0
        if lacking:
            estimator = estimate.Estimator(request.suite.name, participant.name, lane.threads)
            starts = estimate.PROCESS_S * max(task.effort.rounds for task in lacking)
            seconds = starts + sum(map(estimator.seconds, lacking))
            why = f"{len(lacking)} of {len(tasks)} rows to measure, in {about(seconds)}"
        self.jobs[output] = Job(
            f"Measure {request.suite.name} on {participant.describe()}, t{lane.threads}: {why}",
            {"needs": worker.needs()},
            orders.MeasureOrder(
                worker=worker, tasks=tuple(tasks.values()), fresh_since=self.fresh_since
            ),
            seconds,
        )
        return output

    def answers(self, receipt: orders.MeasureReceipt | orders.RunsReceipt) -> bool:
        intact = all(seal(run) == sealed for run, sealed in receipt.seals.items())
        return receipt.settled and intact and not self.fresh_since

    def worker(
        self, request: Request, participant: Participant, lane: Lane, lacking: list[Task]
    ) -> orders.WorkerOrder:
        """Plans whatever the worker needs before it can measure these tasks."""
        needs = self._needs(participant, lacking) if lacking else {}
        return orders.WorkerOrder(
            profile=request.profile,
            suite=request.suite.name,
            backend=participant.name,
            host=self.requests.host,
            lane=lane,
            command=participant.command,
            shown_command=participant.shown_command or participant.command,
            environment=participant.environment.key if participant.environment else None,
            build=needs.get("build"),
            setup=needs.get("environment"),
            download=needs.get("instances"),
            env=participant.env,
            timeout_s=self.requests.config.timeout_s or request.suite.timeout_s,
        )

    def _needs(self, participant: Participant, lacking: list[Task]) -> dict[str, Path]:
        needs: dict[str, Path | None] = {}
        if participant.recipe:
            needs["build"] = self._build(participant.recipe)
        elif participant.environment:
            needs["environment"] = self._setup(participant.environment)
        pins = self.requests.config.public_instances
        if pins and any(task.instance for task in lacking):
            needs["instances"] = self._setup(Download(kind="instances", pins=pins))
        return {name: path for name, path in needs.items() if path}

    def _build(self, recipe: Recipe) -> Path:
        def holds(receipt: orders.BuildReceipt) -> bool:
            same_place = (receipt.worker, receipt.build.source.origin) == (recipe.worker, origin)
            return recipe.built and same_place and not receipt.trouble

        origin = recipe.resolved.source.origin
        output = self.receipt(WORK / "build" / recipe.key, orders.BuildReceipt, holds)
        setups = list(filter(None, map(self._setup, recipe.environments())))
        cost = "it is in the cache" if recipe.built else "its dependencies are compiled already"
        if recipe.cold and not recipe.built:
            self.long_build, cost = True, "the first build is long"
        marks = ["unoptimised"] * (not recipe.optimised) + ["shuffled"] * recipe.shuffled
        kind = ", ".join([*recipe.features, *marks])
        source = recipe.resolved.source
        named = source.describe() if source.release else f"{source.describe()} of {origin}"
        self._builds[recipe.key] = output
        first = [self._builds[recipe.baseline]] if recipe.baseline else []
        self.jobs[output] = Job(
            f"Build tenferro {named} [{kind}]: {cost}",
            {"environments": setups, "baseline": first},
            orders.BuildOrder(recipe=recipe, setups=tuple(setups)),
            estimate.build_seconds(recipe),
        )
        return output

    def _setup(self, wanted: orders.Installable) -> Path | None:
        if wanted.installed:
            return None
        output = WORK / "setup" / wanted.key / self._attempt
        self.jobs[output] = Job(
            f"Set up {wanted.about}",
            {},
            orders.SetupOrder(wanted=wanted),
            estimate.setup_seconds(wanted),
        )
        return output

    def receipt(self, folder: Path, kind: type[R], holds: Callable[[R], bool]) -> Path:
        """The folder's latest receipt if it still holds, or else the name of a new one."""
        if latest := max(folder.glob("*.json"), default=None):
            try:
                if holds(kind.model_validate_json(latest.read_bytes())):
                    return latest
            except ValidationError:
                pass  # Damaged, or from another release: work/ is only a cache.
        return folder / self._attempt

"""Decides the jobs behind a report. Snakemake runs those whose outputs are missing.

An output's path is a fingerprint of what was asked for, so no decision rests on file times.
A receipt that no longer holds (a row failed, the cache was emptied) is passed over for one
with a new name, and that renames everything downstream of it.
"""

import os
import shutil
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from .. import console
from ..host import cluster, surroundings
from ..model.base import Record
from ..model.durations import about
from ..model.fingerprint import fingerprint, folder_fingerprints
from ..model.places import LOCAL_PROFILE, PACKAGE, SCRATCH, STATE, WORK, is_ours, write_atomically
from ..model.task import CPUS_BESIDE_A_CARD, Lane, Task
from ..provision.public import Download
from ..provision.recipe import Recipe
from ..store import folders, ignores
from ..store.folders import seal
from ..store.runs import find_rows
from . import estimate, orders, reuse
from .backends import ResolvedBackend
from .request import Request, Requests

R = TypeVar("R", bound=Record)
T = TypeVar("T")

_WORTH_A_FORECAST_S = 60
_LAST_ATTEMPT = STATE / "attempt"

LONG_BUILD = (
    "The first build of tenferro is long: 15 to 30 minutes on 2 cores, or a fifth unoptimised. "
    "It is kept in the cache, and later builds reuse its dependencies."
)


@dataclass(frozen=True)
class Job:
    about: str
    inputs: Mapping[str, Path | list[Path]] = field(default_factory=dict)
    order: Record | None = None
    seconds: float = 0
    """About how long it will take."""

    @property
    def needs(self) -> list[Path]:
        named = self.inputs.values()
        return [path for own in named for path in (own if isinstance(own, list) else [own])]


def _next_attempt() -> int:
    """Larger than any before it, even after the clock was put back."""
    try:
        return max(time.time_ns(), int(_LAST_ATTEMPT.read_bytes()) + 1)
    except (OSError, ValueError):
        return time.time_ns()


class Plan:
    def __init__(self, requests: Requests, *, fresh: bool) -> None:
        self.jobs: dict[Path, Job] = {}
        """By first output."""
        self.long_build = False
        self.requests = requests
        self.fresh = fresh
        self._number = _next_attempt()
        self._attempt = f"{self._number:020}-{os.getpid()}.json"
        self._timing: list[Path] = []
        """The timing jobs of the report that is being planned."""
        self._anew: str | None = None
        """The name of all their receipts, while they are planned again for one allocation."""

    def render(self, request: Request, report: Path) -> Path:
        """Plans all the jobs up to a rendered page, and returns that page's path."""
        manifest = self._aggregate(request, report)
        return self.page(
            "render_matrix" if request.matrix else "render",
            Job(f"Render {report}", {"manifest": manifest}),
        )

    def page(self, rule: str, job: Job) -> Path:
        """Plans a job that renders, under a name that changes with the code that does."""
        code = [folder_fingerprints(PACKAGE / part) for part in ("analysis", "report")]
        page = WORK / rule / fingerprint(job.order or repr(job.inputs), code) / "report.md"
        self.jobs[page] = job
        return page

    def _aggregate(self, request: Request, report: Path) -> Path:
        spec = self.requests.spec(request, report)
        lanes, timing = self.together(report, [request], lambda: self.lanes(request))
        output = WORK / "aggregate" / f"{fingerprint(spec, lanes)}.json"
        self.jobs[output] = Job(
            f"Gather the rows of {report}",
            {"rows": timing},
            orders.AggregateOrder(spec=spec, lanes=lanes),
        )
        return output

    def together(
        self, report: Path, requests: list[Request], plan_timing: Callable[[], T]
    ) -> tuple[T, list[Path]]:
        """Plans a report's timing jobs. Returns what that gave, and the outputs to wait for.

        On a cluster they share one allocation, and their receipts hold only if they all came
        from the same one. Two allocations may have met two kinds of node.
        """
        self._timing = []
        planned, before = plan_timing(), self._timing
        whole = len({path.name for path in before}) == 1 and all(map(Path.exists, before))
        if whole or not self.requests.cluster:
            return planned, before
        for output in (output for output in before if not output.exists()):
            self.jobs.pop(output, None)
        self._timing = []
        self._anew = f"{Path(self._attempt).stem}-{fingerprint(str(report))}.json"
        planned, timing = plan_timing(), list(dict.fromkeys(self._timing))
        self._anew = None
        return planned, [self._allocate(report, requests, timing)]

    def _allocate(self, report: Path, requests: list[Request], timing: list[Path]) -> Path:
        first, jobs = requests[0], [self.jobs[output] for output in timing]
        slurm = self.requests.config.slurm_for(self.requests.target(first.profile))
        threads = max(count for request in requests for count in request.cases_at())
        cpus = max(threads, CPUS_BESIDE_A_CARD) if first.machine.device == "cuda" else threads
        resources = cluster.resources(slurm, first.machine.device, cpus)
        needs = {need for job in jobs for need in job.needs}
        output = WORK / "allocate" / first.suite.name / timing[0].with_suffix(".done").name
        self.jobs[output] = Job(
            f"Queue {report} for a node of its own, which measures what its kind lacks: "
            f"at most {about(sum(job.seconds for job in jobs))}",
            {"needs": sorted(needs)},
            orders.AllocationOrder(jobs=tuple(timing), resources=resources),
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
                lane = self.lane(request, participant, threads)
                keys = {case_id: lane.row_key(task).id for case_id, task in tasks.items()}
                asked = dict(zip(keys.values(), tasks.values(), strict=True))
                receipt = self._measure(request, participant, lane, asked)
                lanes.append(
                    orders.LaneOrder(
                        backend=participant.name, threads=threads, receipt=receipt, keys=keys
                    )
                )
        return tuple(sorted(lanes, key=lambda lane: lane.threads))

    def lane(self, request: Request, participant: ResolvedBackend, threads: int) -> Lane:
        return Lane(subject=participant.subject, host=request.machine.host.key, threads=threads)

    def _measure(
        self, request: Request, participant: ResolvedBackend, lane: Lane, tasks: dict[str, Task]
    ) -> Path:
        idle = self.worker(request, participant, lane, [])
        name = f"{participant.name}-t{lane.threads}-{fingerprint(sorted(tasks), idle.private)}"
        folder = WORK / "measure" / request.profile / request.suite.name / name
        output = self.timing_receipt(folder, orders.MeasureReceipt, [idle])
        after = self.after([idle])
        lacking = []
        if not output.exists():
            stored = find_rows(lane, after)
            hello = idle.hello() if stored and idle.trust == "hello" else reuse.last_hello(stored)
            lacking = list(reuse.lacking(lane, tasks.values(), stored, hello).values())
        worker = self.worker(request, participant, lane, lacking)
        why, seconds = "every row is stored", 0.0
        if failure := request.machine.failure:
            why = f"{len(lacking)} rows are unavailable, since {failure.reason}"
        elif lacking:
            estimator = estimate.Estimator(request.suite.name, participant.name, lane.threads)
            starts = estimate.PROCESS_S * max(task.effort.rounds for task in lacking)
            seconds = starts + sum(map(estimator.seconds, lacking))
            why = f"{len(lacking)} of {len(tasks)} rows to measure, in {about(seconds)}"
            if idle.trust == "nothing":
                why += "; it has no `watch`, so none is reused"
        self.jobs[output] = Job(
            f"Measure {request.suite.name} on {participant.describe()}, t{lane.threads}: {why}",
            {"needs": worker.needs()},
            orders.MeasureOrder(worker=worker, tasks=tuple(tasks.values()), after=after),
            seconds,
        )
        return output

    @cached_property
    def _started(self) -> str:
        """Finding it lists every stored run, which most commands have no need of."""
        return folders.latest_stamp()

    def after(self, workers: Sequence[orders.WorkerOrder]) -> str | None:
        """The stamp after which runs may be reused, if only this command's own may."""
        unknown = any(worker.trust == "nothing" for worker in workers)
        return self._started if self.fresh or unknown else None

    def timing_receipt(
        self,
        folder: Path,
        kind: type[orders.MeasureReceipt | orders.RunsReceipt],
        workers: Sequence[orders.WorkerOrder],
    ) -> Path:
        def answers(receipt: orders.MeasureReceipt | orders.RunsReceipt) -> bool:
            intact = all(seal(run) == sealed for run, sealed in receipt.seals.items())
            if self.after(workers) or not (receipt.settled and intact):
                return False
            return reuse.is_current(receipt.hellos, reuse.hellos_now(workers))

        output = folder / self._anew if self._anew else self.receipt(folder, kind, answers)
        self._timing.append(output)
        return output

    def worker(
        self, request: Request, participant: ResolvedBackend, lane: Lane, lacking: list[Task]
    ) -> orders.WorkerOrder:
        """Plans whatever the worker needs before it can measure these tasks."""
        needs = self._needs(participant, lacking) if lacking and not request.machine.failure else {}
        return orders.WorkerOrder(
            profile=request.profile,
            suite=request.suite.name,
            backend=participant.name,
            machine=request.machine,
            lane=lane,
            command=participant.command,
            shown_command=participant.shown_command or participant.command,
            environment=participant.environment.key if participant.environment else None,
            build=needs.get("build"),
            setup=needs.get("environment"),
            download=needs.get("instances"),
            env=participant.env,
            paths=participant.paths,
            timeout_s=self.requests.config.timeout_s or request.suite.timeout_s,
            trust=participant.trust,
            pinned=participant.pinned,
            private=bool(request.trial) or request.profile == LOCAL_PROFILE,
        )

    def _needs(self, participant: ResolvedBackend, lacking: list[Task]) -> dict[str, Path]:
        needs: dict[str, Path | None] = {}
        if participant.recipe:
            needs["build"] = self._build(participant.recipe)
        elif participant.environment:
            needs["environment"] = self.setup(participant.environment)
        config, unread = self.requests.config, {t.instance.content for t in lacking if t.instance}
        for pins in (config.public_instances, config.public_trees):
            if pins and unread.intersection(pins.files.values()):
                needs["instances"] = self.setup(Download(kind="instances", pins=pins))
        return {name: path for name, path in needs.items() if path}

    def _build(self, recipe: Recipe) -> Path:
        def holds(receipt: orders.BuildReceipt) -> bool:
            same_place = (receipt.worker, receipt.build.source.origin) == (recipe.worker, origin)
            return recipe.built and same_place and not receipt.failure

        origin = recipe.resolved.source.origin
        output = self.receipt(WORK / "build" / recipe.key, orders.BuildReceipt, holds)
        setups = list(filter(None, map(self.setup, recipe.environments())))
        cost = "it is in the cache" if recipe.built else "its dependencies are compiled already"
        if recipe.cold and not recipe.built:
            self.long_build, cost = True, "the first build is long"
        kind = ", ".join(recipe.features if recipe.optimised else [*recipe.features, "unoptimised"])
        source = recipe.resolved.source
        named = source.describe() if source.release else f"{source.describe()} of {origin}"
        self.jobs[output] = Job(
            f"Build tenferro {named} [{kind}]: {cost}",
            {"environments": setups},
            orders.BuildOrder(recipe=recipe, setups=tuple(setups)),
            estimate.build_seconds(recipe),
        )
        return output

    def setup(self, wanted: orders.Installable) -> Path | None:
        if wanted.installed:
            return None
        output = self.new_receipt(WORK / "setup" / wanted.key)
        self.jobs[output] = Job(
            f"Set up {wanted.about}",
            {},
            orders.SetupOrder(wanted=wanted),
            estimate.setup_seconds(wanted),
        )
        return output

    def hand_out(self) -> None:
        """Writes each job's order, as a run starts. Call it with this folder's lock held."""
        for folder in {
            SCRATCH,
            *(WORK / out.parts[1] for out in self.jobs if out.is_relative_to(WORK)),
        }:
            ignores.claim(folder)
        for left in filter(is_ours, SCRATCH.glob("*")):  # A killed job leaves gigabytes there.
            shutil.rmtree(left)
        write_atomically(_LAST_ATTEMPT, str(max(self._number, _next_attempt())))
        for output, job in self.jobs.items():
            if job.order:
                order = job.order.model_dump_json(exclude_defaults=True)
                write_atomically(orders.order_path(output), order)
        # Snakemake deletes an output that is older than an input, as after the clock was put back.
        for path in {need for job in self.jobs.values() for need in job.needs if need.exists()}:
            if path.stat().st_mtime > time.time():
                os.utime(path)
        if self.long_build:
            console.say(LONG_BUILD)
        estimate.publish_forecast(seconds := self._seconds())
        if any(seconds.values()) and not self.requests.cluster:
            for warning in surroundings.warnings(self.requests.host.logical_cpus):
                console.say(warning)
        if sum(seconds.values()) > _WORTH_A_FORECAST_S:
            console.say(self.forecast())

    def _seconds(self) -> dict[Path, float]:
        return {out: job.seconds for out, job in self.jobs.items() if not out.exists()}

    def forecast(self) -> str:
        seconds = self._seconds()
        if not (total := sum(seconds.values())):
            return "Nothing is left to build or to measure."
        preparing = sum(own for out, own in seconds.items() if out.parts[1] in ("setup", "build"))
        share = f", with {about(preparing)} of set-up and builds" if preparing else ""
        return f"The run should take {about(total)}{share}."

    def receipt(self, folder: Path, kind: type[R], holds: Callable[[R], bool]) -> Path:
        """The folder's latest receipt if it still holds, or else the name of a new one."""
        if latest := max(folder.glob("*.json"), default=None):
            try:
                if holds(kind.model_validate_json(latest.read_bytes())):
                    return latest
            except ValidationError:
                pass  # Damaged, or from another release: work/ is only a cache.
        return self.new_receipt(folder)

    def new_receipt(self, folder: Path) -> Path:
        return folder / self._attempt

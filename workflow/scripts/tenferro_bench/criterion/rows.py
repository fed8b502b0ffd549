"""Gives a comparison of benches its rows, once they are built."""

from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from pydantic import TypeAdapter

from .. import console
from ..build.results import Failure
from ..measure.paired.run import Matches
from ..measure.specs import CompareSpec, MatchSpec, PairedTask, WorkerSpec
from ..model.base import UserError
from ..model.comparison import NO_SUCH_ID, BenchChange, Steady
from ..model.fingerprint import fingerprint
from ..model.gate import Gate
from ..model.places import write_atomically
from ..model.public import public_reason
from . import steady
from .built import BenchBuild, BenchId, BenchWorker
from .pairing import listing_of
from .specs import BenchesResult, BenchPair, BenchResult
from .timing import BenchRow, task_of

_ABSENT = Failure(status="unsupported", reason=NO_SUCH_ID)
_LOOKS = TypeAdapter(dict[str, Steady])


def matches_of(built: BenchesResult, spec: CompareSpec, gate: Gate, log_file: Path) -> Matches:
    """The spec's only match has both sides' settings, and no rows yet."""
    template = spec.matches[0].workers
    pairs = [(name, own, pair) for name, own in built.targets.items() for pair in _pairs_of(own)]
    if not pairs:
        raise UserError(f"bench: no id of {', '.join(built.targets)} is left to compare")
    gate = gate.among([listing_of(each) for *_, pair in pairs for each in pair.ids])
    found = []
    with log_file.open("a+b", buffering=0) as log:
        for name, own, pair in pairs:
            before, after = (
                _worker(name, *each) for each in zip(template, pair.sides, strict=True)
            )
            looks, rows = _looks((before, after), pair, log, fresh=spec.fresh), {}
            change = pair.change.model_copy(
                update={"error": public_reason(pair.change.error, before.secrets)}
            )
            for each in pair.ids:
                row = _row(
                    name, each, own, pair.sides, change, [seen.get(each.listed) for seen in looks]
                )
                asked = fingerprint(name, each.listed, change.shared_unclear)
                rows[asked] = row.model_copy(update={"threshold": gate.threshold(row.case)})
            found.append(MatchSpec(workers=(before, after), rows=rows))
    return Matches(tuple(found), built.notes, steady.LOOK_S, BenchRow)


def _pairs_of(target: BenchResult) -> list[BenchPair]:
    """The candidate's failure must show, even if no id is known to be lost to it."""
    baseline, candidate = target.sides[0], target.sides[-1]
    ids = {each for pair in target.pairs for each in pair.ids}
    if not _why_incomplete(candidate) or not ids.issubset(_listed(candidate)):
        return list(target.pairs)
    rest = BenchId(listed="(its other ids)", group="")
    return [
        *target.pairs,
        BenchPair(sides=(baseline, candidate), change=BenchChange(), ids=(rest,)),
    ]


def _listed(side: BenchBuild) -> tuple[BenchId, ...]:
    return side.bench.ids if side.bench else ()


def _why_incomplete(side: BenchBuild) -> Failure | None:
    """Why a side may have ids that it did not list."""
    if side.bench and side.bench.stopped:
        return Failure(status="failed", reason=side.bench.stopped)
    return side.failure if side.failure and side.failure.status != "unsupported" else None


def _row(
    name: str,
    bench: BenchId,
    target: BenchResult,
    sides: Sequence[BenchBuild],
    change: BenchChange,
    looks: Sequence[Steady | Failure | None],
) -> PairedTask:
    def lacks(side: BenchBuild) -> Failure | None:
        return None if bench in _listed(side) else _why_incomplete(side) or _ABSENT

    failures = [
        lacks(side) or (seen if isinstance(seen, Failure) else None)
        for side, seen in zip(sides, looks, strict=True)
    ]
    presence = "both"
    if lacks(target.sides[-1]) is _ABSENT:
        presence = "removed"
    elif lacks(target.sides[0]) is _ABSENT:
        presence = "added"
    if failures[1] is _ABSENT:  # Its times alone would be of no use.
        failures[0] = _ABSENT
    states = tuple(seen if isinstance(seen, Steady) else Steady() for seen in looks)
    task = task_of(bench.listed)
    return PairedTask(
        suite=name,
        case=listing_of(bench),
        tasks=(task, task),
        bench=change.model_copy(update={"presence": presence, "steady": states}),
        failures=(failures[0], failures[1]),
    )


def _looks(
    workers: Sequence[WorkerSpec], pair: BenchPair, log: BinaryIO, *, fresh: bool
) -> list[dict[str, Steady | Failure]]:
    """What a look showed is kept with its build, and never carried to another."""
    builds = {side.worker: (side, worker) for side, worker in zip(pair.sides, workers, strict=True)}
    timed = {each for each in pair.ids if all(each in _listed(side) for side in pair.sides)}
    if not timed:
        return [{}, {}]
    files, known, ids = [], [], []
    for side, worker in builds.values():
        assert side.bench
        side.bench.restore()
        key = fingerprint(worker.lane.host, worker.env, steady.LOOK_S)
        files.append(file := side.worker.with_name(f"steady-{key}.json"))
        known.append(_LOOKS.validate_json(file.read_bytes()) if file.exists() and not fresh else {})
        ids.append([e.listed for e in _listed(side) if e in timed and e.listed not in known[-1]])
    if count := max(map(len, ids)):
        console.say(f"Looking for state in {count} of the ids of {workers[0].suite}")
    new = steady.look([worker.launch() for _, worker in builds.values()], ids, log)
    for file, old, own in zip(files, known, new, strict=True):
        # A busy host can make any id look uneven, so that is looked at again.
        kept = {n: each for n, each in own.items() if isinstance(each, Steady) and not each.window}
        write_atomically(file, _LOOKS.dump_json(old | kept))
    found = [{**old, **own} for old, own in zip(known, new, strict=True)]
    return [found[0], found[-1]]


def _worker(name: str, template: WorkerSpec, built: BenchBuild) -> WorkerSpec:
    threads = template.machine.host.usable_cpus
    lane = template.lane.model_copy(update={"subject": built.subject, "threads": threads})
    return BenchWorker(**dict(template) | {"suite": name, "lane": lane}, result=built)

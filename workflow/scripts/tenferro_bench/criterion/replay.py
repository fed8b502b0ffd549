"""Runs one id with no comparison around it, for `profile` and `explain`."""

import tempfile
from collections.abc import Collection
from typing import BinaryIO

from .. import console
from ..catalog.spelling import require_one, suggest
from ..measure.process import Launch
from ..measure.replay import Replay
from ..measure.round import Member, Round
from ..measure.worker import Worker
from ..model.base import Negative, Unavailable, UserError
from ..model.comparison import PairedEntry
from ..model.listing import exactly, matches
from ..model.run import Host
from ..model.text import one_line
from .built import BenchBuild
from .pairing import build_all
from .specs import BenchesResult, BuildBenchesSpec
from .timing import BenchRow, load_of


def replay_of(case: str, built: BenchesResult, spec: BuildBenchesSpec, host: Host) -> Replay:
    """Runs the benchmark briefly first, to see that it works and how long a call takes."""
    sides = [result.sides[0] for result in built.targets.values()]
    known = [(s, each.listed) for s in sides if s.bench for each in s.bench.ids]
    found = [each for each in known if each[1] == case] or [e for e in known if matches(e[1], case)]
    if not found and (failure := next(filter(None, (side.failure for side in sides)), None)):
        raise Negative(failure.reason)
    if not found:
        raise UserError(
            f"no id of these benches matches {case!r}{suggest(case, [name for _, name in known])}"
        )
    require_one(case, [f"{name} ({side.build.bench})" for side, name in found])
    side, name = found[0]
    console.say(one_line(f"Looping {name} of {side.build.bench}"))
    launch, pending = _launch(side, spec, host), BenchRow.alone(name)
    with tempfile.TemporaryFile("a+b", buffering=0) as log:
        this = Round([Member(worker := Worker(launch, log), pending)])
        this.load()
        this.take_turns(1)
        worker.stop()
    if (row := pending.result()).status != "ok" or not (batch := pending.batch):
        raise Negative(f"{name} is {row.status}: {row.reason}")
    call_ns = min(batch.call_ns, this.parts[0].readings[0].elapsed_ns)
    return Replay.of(row, launch, call_ns, load_of(row.task))


def with_debug_info(
    spec: BuildBenchesSpec, entry: PairedEntry, moved: Collection[str], host: Host, log: BinaryIO
) -> list[Launch]:
    """The two builds that timed the row, made again. `moved` are the crates that differ."""
    assert entry.row.bench
    question, shared_unclear = entry.question, entry.row.bench.shared_unclear
    recipes = (r.model_copy(update={"debug_info": tuple(sorted(moved))}) for r in spec.recipes)
    only = {"patterns": (question.suite,), "cases": (exactly(question.case.id),), "exclude": ()}
    built = build_all(spec.model_copy(update={"recipes": tuple(recipes), **only}), log)
    pairs = built.targets[question.suite].pairs
    pair = max(pairs, key=lambda each: each.change.shared_unclear == shared_unclear)
    return [_launch(side, spec, host) for side in pair.sides]


def _launch(side: BenchBuild, spec: BuildBenchesSpec, host: Host) -> Launch:
    if not side.bench:
        raise Unavailable(side.failure and side.failure.reason)
    side.bench.restore()
    return side.bench.launch(host, spec.recipes[0].env, spec.timeout_s)

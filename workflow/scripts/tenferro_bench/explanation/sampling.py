"""Samples the stacks of a row's timed calls, with the sampler in the worker itself."""

import bisect
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import BinaryIO

import psutil

from ..measure.process import WorkerProcess, started
from ..measure.replay import Replay
from ..model.base import Unavailable
from .symbols import Address, Counts

PASSES = 12
_PASS_NS = 400_000_000
"""CPU time."""


def sample(replays: Sequence[Replay], log: BinaryIO, passes: int = PASSES) -> list[list[Counts]]:
    """Each side's passes. The sides take turns, so that they meet the same machine."""
    with ExitStack() as stack:
        processes = [stack.enter_context(started(replay.launch, log)) for replay in replays]
        hold, tries = min(replay.hold for replay in replays), []
        for process, replay in zip(processes, replays, strict=True):
            process.load(replay.load)
            tries.append(_cpu_ns_per_call(process, replay.calls_in(_PASS_NS / 8), hold))
        found = [list[Counts]() for _ in replays]
        for _ in range(passes):
            # With the slower side's number of calls, a far quicker side would get no sample.
            for own, process, call_ns in zip(found, processes, tries, strict=True):
                own.append(_pass(process, max(1, round(_PASS_NS / call_ns)), hold))
    if not all(map(any, found)):
        raise Unavailable("no sample fell inside the clock")
    return found


def commands(replays: Sequence[Replay]) -> list[str]:
    """The closest equivalent with `perf`, which also samples outside the clock."""
    perf = ["perf", "record", "--call-graph", "dwarf", "--output"]
    return [
        replay.command(
            [*perf, str(replay.folder / "perf.data")],
            {"calls": replay.calls_in(PASSES * _PASS_NS), "hold": replay.hold},
        )
        for replay in replays
    ]


def _cpu_ns_per_call(process: WorkerProcess, calls: int, hold: int) -> float:
    """With a call's set-up, and at least its wall time."""
    worker = psutil.Process(process.pid)
    before_s = sum(worker.cpu_times()[:2])
    elapsed_ns = process.time(calls, hold).elapsed_ns
    return max(elapsed_ns, 1e9 * (sum(worker.cpu_times()[:2]) - before_s)) / calls


def _pass(process: WorkerProcess, calls: int, hold: int) -> Counts:
    if not (sampled := process.sample_stacks(calls, hold)):
        raise Unavailable("the worker has no sampler")
    counts: Counts = defaultdict(float)
    locate = _locator(process.pid)
    for addresses in filter(None, sampled.stacks):
        counts[tuple(map(locate, reversed(addresses)))] += 1 / calls
    return counts


def _locator(pid: int) -> Callable[[int], Address]:
    """From an address in the process to one in a file, whose first part is mapped at its start."""
    parts = psutil.Process(pid).memory_maps(grouped=False)
    starts = [int(part.addr.partition("-")[0], 16) for part in parts]
    first = {part.path: start for part, start in reversed([*zip(parts, starts, strict=True)])}

    def locate(address: int) -> Address:
        path = parts[bisect.bisect(starts, address) - 1].path
        return Address(path, address - first[path])

    return locate

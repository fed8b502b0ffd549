"""Counts the instructions of a row's timed calls, under Valgrind's Callgrind."""

import math
import shlex
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from ..measure.process import started
from ..measure.replay import Replay
from ..model.base import Unavailable
from .callgrind_file import BY_CALLERS, OPTIONS, read_stacks
from .symbols import Counts

_PASSES = 3
"""Each has a process of its own, since a hash table's seed changes the counts."""
_MOST_INTERVALS = 8
"""Each interval of the clock gives a file."""
_SLOWER = 100
_IN_THE_CLOCK = ("--zero-before=bench_clock_starts*", "--dump-before=bench_clock_stops*")


@dataclass(frozen=True)
class Callgrind:
    valgrind: Path
    log: BinaryIO

    def profile(self, replays: Sequence[Replay], ns: float) -> tuple[list[list[Counts]], list[str]]:
        """Each side's passes over about `ns` of calls, and the commands that repeat one."""
        calls = math.ceil(ns / replays[0].call_ns)
        hold = min(calls, *(replay.hold for replay in replays))
        if self._files(replays[0], [2], 1)[0] > 1:  # A plain `iter` has one interval for any calls.
            calls = min(calls // hold, _MOST_INTERVALS) * hold
        passes = [[self._pass(replay, calls, hold) for _ in range(_PASSES)] for replay in replays]
        return passes, [line for replay in replays for line in self._commands(replay, calls, hold)]

    def _words(self, out: Path) -> list[str]:
        # Without fair scheduling, a thread that spins can keep the others from running.
        out_file = f"--callgrind-out-file={str(out).replace('%', '%%')}"
        return [
            str(self.valgrind),
            "--tool=callgrind",
            "--fair-sched=yes",
            *_IN_THE_CLOCK,
            out_file,
        ]

    def _pass(self, replay: Replay, calls: int, hold: int) -> Counts:
        _, counts = self._files(replay, [calls, calls], hold)
        return {stack: count / calls for stack, count in counts.items()}

    def _files(self, replay: Replay, batches: Sequence[int], hold: int) -> tuple[int, Counts]:
        """How many files the last batch gave, and what they hold. The earlier batches warm up."""
        with tempfile.TemporaryDirectory(dir=replay.folder) as scratch:
            folder, launch = Path(scratch), replay.launch
            command = (*self._words(folder / "out"), *OPTIONS, *BY_CALLERS, *launch.command)
            launch = replace(launch, command=command, timeout_s=_SLOWER * launch.timeout_s)
            with started(launch, self.log) as process:
                process.load(replay.load)
                for calls in batches:
                    earlier = set(folder.glob("out.*"))
                    process.time(calls, hold)
                files = set(folder.glob("out.*")) - earlier
            if not files:
                raise Unavailable("the worker does not mark where its clock starts and stops")
            counts: Counts = defaultdict(float)
            for path in files:
                with path.open(encoding="utf-8", errors="surrogateescape") as file:
                    for stack, count in read_stacks(file).items():
                        counts[stack] += count
        return len(files), counts

    def _commands(self, replay: Replay, calls: int, hold: int) -> list[str]:
        """With names and lines in the files, for Valgrind's own tools."""
        timed, out = {"calls": calls, "hold": hold}, replay.folder / "callgrind.out"
        annotate = shlex.quote(str(self.valgrind.with_name("callgrind_annotate")))
        last = f'"$(ls -v {shlex.quote(str(out))}.* | tail -n 1)"'
        # Even a function that was entered before the clock started gets its callees' costs.
        listing = f"{annotate} --auto=no --inclusive=yes --threshold=100 {last} | head -n 60"
        return [replay.command(self._words(out), timed, timed), listing]

"""The commands that loop one case, for `profile`."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace

from ..analysis.statistics import summarise_row
from ..criterion.runs import pending_row
from ..measure.monitor import Monitor
from ..measure.process import Launch, Reading, WorkerProcess
from ..measure.replay import Replay
from ..measure.worker import Worker
from ..model.base import Negative
from ..model.manifest import Entry
from ..selection.backends import ResolvedBackend


def replay_of_case(
    entry: Entry, backend: ResolvedBackend, profiler: Sequence[str], seconds: float
) -> str:
    """Writes the inputs and the requests, and returns a line for the shell."""
    row, run = entry.row, entry.run
    summary = summarise_row(row)
    assert summary
    launch = backend.launch(run.threads, card=run.host.card.uuid if run.host.card else None)
    replay = Replay.of(row, replace(launch, cpus=run.pinned_to), summary.median_ns)
    timed = {
        "calls": replay.calls_in(seconds * 1e9),
        "hold": row.hold,
        "mode": row.task.timing.mode,
    }
    return replay.command(profiler, timed)


def replay_of_bench(case_id: str, launch: Launch, profiler: Sequence[str], seconds: float) -> str:
    """Runs the benchmark briefly first, to see that it works and how long a call takes."""
    pending = pending_row(case_id)

    def try_out(process: WorkerProcess, _: Monitor) -> None:
        pending.load(process)
        readings.append(pending.time(process))

    readings: list[Reading] = []
    with tempfile.TemporaryFile("a+b", buffering=0) as log:
        worker = Worker(launch, log)
        worker.turn(pending, try_out)
        worker.stop()
    if (row := pending.result()).status != "ok" or not (batch := pending.batch):
        raise Negative(f"{case_id} is {row.status}: {row.reason}")
    replay = Replay.of(row, launch, min(batch.call_ns, readings[0].elapsed_ns))
    return replay.command(profiler, {"calls": replay.calls_in(seconds * 1e9), "hold": row.hold})

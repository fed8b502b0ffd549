"""The commands that loop one case, for `profile`."""

from collections.abc import Sequence
from dataclasses import replace

from ..analysis.statistics import summarise_row
from ..measure.replay import Replay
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

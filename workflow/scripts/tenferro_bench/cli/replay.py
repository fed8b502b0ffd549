"""A measured row as files that a worker can be run on, with no harness."""

import json
import math
import shlex
import shutil
from collections.abc import Sequence

from ..analysis.statistics import summarise_row
from ..measure.process import inherited_variables
from ..measure.scratch import Scratch
from ..model.manifest import Entry
from ..model.places import WORK, write_atomically
from ..selection.backends import ResolvedBackend
from ..store import ignores


def replay_command(
    entry: Entry, backend: ResolvedBackend, profiler: Sequence[str], seconds: float
) -> str:
    """Writes the inputs and the requests, and returns a line for the shell."""
    row, run, summary = entry.row, entry.run, summarise_row(entry.row)
    assert summary
    ignores.claim(WORK / "profile")
    scratch = Scratch(WORK / "profile" / row.key.id)
    load = scratch.request(row.task, run.threads, scratch.problem(row.task))
    intervals = math.ceil(seconds * 1e9 / summary.median_ns / row.hold)
    requests = [
        {"do": "load", "device": run.device, **load},
        {
            "do": "time",
            "calls": intervals * row.hold,
            "hold": row.hold,
            "mode": row.task.timing.mode,
        },
    ]
    script = scratch.folder / "requests.jsonl"
    write_atomically(script, "".join(json.dumps(request) + "\n" for request in requests))

    worker = backend.worker_command
    card = run.host.card.uuid if run.host.card else None
    env = backend.launch(run.threads, card=card).environment()
    same = [name for name, value in inherited_variables().items() if env.get(name) == value]
    inherited = " ".join(f'{name}="${name}"' for name in same)
    words = [f"{name}={value}" for name, value in env.items() if name not in same]
    if run.pinned_to and shutil.which("taskset"):
        words += ["taskset", "--cpu-list", ",".join(map(str, run.pinned_to))]
    command = shlex.join([*words, *profiler, *worker])
    return f"env -i {inherited} {command} < {shlex.quote(str(script))}"

"""A measured row as files that a worker can be run on, with no harness."""

import json
import math
import shlex
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..analysis.statistics import summarise_row
from ..catalog.config import EFFORTS
from ..host.children import inherited_variables
from ..measure.monitor import Monitor
from ..measure.pending import PendingRow
from ..measure.process import Launch, Reading, WorkerProcess
from ..measure.scratch import Scratch
from ..measure.worker import Worker
from ..model.base import Negative
from ..model.manifest import Entry
from ..model.places import WORK, write_atomically
from ..model.task import Lane, Subject, Task
from ..selection.backends import ResolvedBackend
from ..store import ignores


def replay_of_case(
    entry: Entry, backend: ResolvedBackend, profiler: Sequence[str], seconds: float
) -> str:
    """Writes the inputs and the requests, and returns a line for the shell."""
    row, run = entry.row, entry.run
    scratch = _scratch(row.key.id)
    load = {
        "device": run.device,
        **scratch.request(row.task, run.threads, scratch.problem(row.task)),
    }
    summary = summarise_row(row)
    assert summary
    launch = backend.launch(run.threads, card=run.host.card.uuid if run.host.card else None)
    timed = _time(seconds * 1e9 / summary.median_ns, row.hold) | {"mode": row.task.timing.mode}
    return _command(scratch, load, timed, replace(launch, cpus=run.pinned_to), profiler)


def replay_of_bench(case_id: str, launch: Launch, profiler: Sequence[str], seconds: float) -> str:
    """Runs the benchmark briefly first, to see that it works and how long a call takes."""
    task = Task.of_bench(case_id, EFFORTS["scan"])
    key = Lane(subject=Subject(core=launch.command[0]), host="", threads=1).row_key(task)
    scratch = _scratch(key.id)
    pending = PendingRow(key, task, scratch)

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
    call_ns = min(batch.call_ns, readings[0].elapsed_ns)
    launch = replace(launch, paths={**launch.paths, "BENCH_FOLDER": str(launch.package)})
    load = {"id_hex": case_id.encode().hex()}
    return _command(scratch, load, _time(seconds * 1e9 / call_ns, batch.hold), launch, profiler)


def _scratch(key: str) -> Scratch:
    ignores.claim(WORK / "profile")
    return Scratch(WORK / "profile" / key)


def _time(calls: float, hold: int) -> dict[str, object]:
    return {"calls": math.ceil(calls / hold) * hold, "hold": hold}


def _command(
    scratch: Scratch,
    load: Mapping[str, object],
    timed: Mapping[str, object],
    launch: Launch,
    profiler: Sequence[str],
) -> str:
    script, requests = (
        scratch.folder / "requests.jsonl",
        [{"do": "load", **load}, {"do": "time", **timed}],
    )
    write_atomically(script, "".join(json.dumps(request) + "\n" for request in requests))
    env = launch.environment()
    same = [name for name, value in inherited_variables().items() if env.get(name) == value]
    inherited = " ".join(f'{name}="${name}"' for name in same)
    words = [f"{name}={value}" for name, value in env.items() if name not in same]
    if launch.cpus and shutil.which("taskset"):
        words += ["taskset", "--cpu-list", ",".join(map(str, launch.cpus))]
    command = shlex.join([*words, *profiler, *launch.command])
    return f"env -i {inherited} {command} < {shlex.quote(str(script))}"

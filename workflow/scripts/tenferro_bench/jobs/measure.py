"""Rule `measure`: measures those of a lane's rows that the store lacks, and lists them all."""

from collections.abc import Mapping
from pathlib import Path

from ..measure.limits import measure_peaks
from ..measure.rounds import measure
from ..model.places import write_atomically
from ..model.run import Hello, Row, timestamp
from ..store import runs
from ..store.folders import seal
from . import console, reuse
from .entrant import Entrant, timing
from .orders import MeasureOrder, MeasureReceipt, log_path, order_path


def run(output: Path) -> None:
    order = MeasureOrder.model_validate_json(order_path(output).read_bytes())
    lane = order.worker.lane
    stored = reuse.usable_rows(lane, order.fresh_since)
    hello = reuse.last_hello(stored)
    if reuse.lacking(lane, order.tasks, stored, hello):
        stored, hello = _measure(order, stored, log_path(output))
    answers = {
        lane.row_key(task).id: stored[lane.row_key(reuse.as_taken(task, hello)).id]
        for task in order.tasks
    }
    receipt = MeasureReceipt(
        rows={key: found.ref for key, found in answers.items()},
        seals={name: seal(name) for name in {found.ref.run for found in answers.values()}},
        settled=all(found.row.settled for found in answers.values()),
    )
    write_atomically(output, receipt.model_dump_json())


def _measure(
    order: MeasureOrder, stored: Mapping[str, runs.StoredRow], log_file: Path
) -> tuple[dict[str, runs.StoredRow], Hello | None]:
    """Stores one run. Returns the lane's rows with it, and the hello by which to look them up."""
    started, lane = timestamp(), order.worker.lane
    with timing(log_file) as (log, scratch):
        entrant = Entrant(order.worker, log)
        try:
            entrant.greet()
            hello = entrant.hello or reuse.last_hello(stored)
            ready, rows = {}, []
            for key, task in reuse.lacking(lane, order.tasks, stored, hello).items():
                if trouble := entrant.trouble_with(task):
                    rows.append(Row(key=key, task=task, **trouble.model_dump()))
                else:
                    ready[key] = task
            title = f"{order.worker.suite}, {order.worker.backend}, t{lane.threads}"
            rows += measure(ready, entrant.crew, scratch, title) if ready else []
        finally:
            entrant.crew.dismiss()
    if entrant.hello and any(row.status == "failed" for row in rows):
        console.say(f"The worker's log is {log_file}")
    if not rows:
        return dict(stored), hello
    record = entrant.record(started, measure_peaks(rows, entrant.crew.launch.cpus))
    new = runs.read_run(runs.write_run(record, lane, rows))
    return {**stored, **new.by_key()}, hello

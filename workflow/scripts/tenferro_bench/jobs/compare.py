"""Rule `compare`: measures two sides in turn, unless the store has that comparison."""

from pathlib import Path

from .. import console
from . import reuse
from .contest import as_found, contest, hand_in
from .orders import CompareOrder, log_path, order_path


def run(output: Path) -> None:
    planned = CompareOrder.model_validate_json(order_path(output).read_bytes())
    order = as_found(planned)
    stored = next(reversed(reuse.usable_pairs(order)), None)
    if not stored or stored.run.out_of_time:
        stored = contest(order, log_path(output), earlier=stored)
        if any(row.status == "failed" for paired in stored.rows for row in paired.rows):
            console.say(f"The workers' log is {log_path(output)}")
    hand_in(output, planned, [stored], whole=not stored.run.out_of_time)

"""Rule `calibrate`: compares a side with itself until the store has enough such runs."""

from pathlib import Path

from .. import console
from ..model.base import Stop
from . import reuse
from .contest import as_found, contest, hand_in
from .orders import CalibrateOrder, log_path, order_path

_SLOWDOWNS = ((0.02, False), (0.03, False), (0.05, False), (0.10, False), (0.10, True))
"""Each one's size, and whether it comes seldom."""


def run(output: Path) -> None:
    order = CalibrateOrder.model_validate_json(order_path(output).read_bytes())
    comparison = as_found(order.comparison)
    stored = reuse.usable_pairs(comparison)
    while len(stored) < order.runs:
        console.say(f"Run {len(stored) + 1} of {order.runs}")
        stored.append(contest(comparison, log_path(output), _SLOWDOWNS, unpaired=order.unpaired))
        rows = [row for paired in stored[-1].rows for row in paired.rows]
        faults = [row for row in rows if not row.settled]
        if faults or not any(row.rounds for row in rows):
            row = (faults or rows)[0]
            raise Stop(
                f"a calibration needs cases that pass, and {row.task.workload.op} is "
                f"{row.status}: {row.reason}. Choose others with --cases"
            )
    hand_in(output, order.comparison, stored[-order.runs :])

"""Rule `allocate`: on a node of a cluster, runs all the timing jobs behind one report."""

import importlib
from pathlib import Path

from ..model.places import write_atomically
from .orders import AllocationOrder, order_path, rule_of


def run(output: Path) -> None:
    order = AllocationOrder.model_validate_json(order_path(output).read_bytes())
    for job in order.jobs:
        importlib.import_module(f"{__package__}.{rule_of(job)}").run(job)
    write_atomically(output, "")

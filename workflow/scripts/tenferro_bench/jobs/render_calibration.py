"""Rule `render_calibration`: makes the page of error rates from a calibration's runs."""

from pathlib import Path

from ..model.places import write_atomically
from ..report.calibration import render
from ..store.comparisons import read_pairs
from .orders import RunsReceipt, VerdictsOrder, order_path


def run(page: Path) -> None:
    order = VerdictsOrder.model_validate_json(order_path(page).read_bytes())
    runs = map(read_pairs, RunsReceipt.model_validate_json(order.receipt.read_bytes()).seals)
    write_atomically(page, render(order.spec, [(stored.run, stored.rows) for stored in runs]))

"""Rule `aggregate`: joins the lanes' rows to the suite's cases, in a manifest."""

from pathlib import Path

from ..model.manifest import LaneRows, Manifest
from ..model.places import write_atomically
from ..store.manifests import text_of
from .orders import AggregateOrder, LaneOrder, MeasureReceipt, order_path


def run(output: Path) -> None:
    order = AggregateOrder.model_validate_json(order_path(output).read_bytes())
    manifest = Manifest(format=1, outline=order.spec, lanes=tuple(map(join, order.lanes)))
    write_atomically(output, text_of(manifest))


def join(lane: LaneOrder) -> LaneRows:
    receipt = MeasureReceipt.model_validate_json(lane.receipt.read_bytes())
    rows = {case_id: receipt.rows[key] for case_id, key in lane.keys.items()}
    return LaneRows(backend=lane.backend, threads=lane.threads, rows=rows)

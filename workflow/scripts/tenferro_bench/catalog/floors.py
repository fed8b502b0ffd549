"""The least calls that a run adds to a suite, so that each route has a floor."""

from collections.abc import Sequence
from dataclasses import replace

from ..model.listing import FLOOR, Labels, Listing
from ..model.task import Input, Timing, Workload
from .cases import Case
from .operations import operations

_VECTOR, _MATRIX = Input(shape=(1,)), Input(shape=(1, 1))
_ADD = Workload(op="add", inputs=(_VECTOR, _VECTOR))
_EINSUM = Workload(op="einsum", params={"subscripts": "ij,jk->ik"}, inputs=(_MATRIX, _MATRIX))
_BY_FAMILY = {
    "einsum": _EINSUM,
    "network": _EINSUM,
    "fft": Workload(op="fft", inputs=(Input(shape=(2,), dtype="c32"),)),
}
"""Some routes serve only one of these families, and cannot add."""


def least_calls(cases: Sequence[Case]) -> list[Case]:
    """Those that these cases of one lane do not hold already."""
    held = {(each.listing.route, each.workload.op) for each in cases if each.workload.is_least}
    found = []
    for case in (each for each in cases if not (each.route.counts or each.route.nth_call)):
        route = case.listing.route
        workload = _BY_FAMILY.get(operations()[case.workload.op].family, _ADD)
        if case.workload.is_least or (route, workload.op) in held:
            continue
        held.add((route, workload.op))
        labels = Labels(operation=workload.op, dtype=workload.inputs[0].dtype, shape="", layout="")
        name = " on ".join(filter(None, [f"the least {workload.op}", route]))
        listing = Listing(id=name, section=FLOOR, route=route, labels=labels)
        timing = Timing(tail_ns=None)
        found.append(
            replace(case, listing=listing, workload=workload, timing=timing, instance=None)
        )
    return found

from functools import partial

import torch

from .. import Call


def _reducing(call: Call) -> Call:
    return lambda _, axis=None: call if axis is None else partial(call, dim=axis)


OPERATIONS = {
    "max": _reducing(torch.amax),
    "min": _reducing(torch.amin),
    "prod": _reducing(torch.prod),
    "sum": _reducing(torch.sum),
}

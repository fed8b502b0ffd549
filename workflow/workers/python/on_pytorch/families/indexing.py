from functools import partial

import torch

from .. import Call, Tensor


def _dynamic_update_slice(values: Tensor, update: Tensor, start: Tensor) -> Tensor:
    first = start.item()
    return torch.slice_scatter(values, update, start=first, end=first + len(update))


def take(inputs: list[Tensor]) -> Call:
    """`index_select` is the quicker, and takes only a vector of indices."""
    if all(each.ndim == 1 for each in inputs):
        return lambda x, indices: torch.index_select(x, 0, indices)
    return lambda x, indices: torch.take(x, indices)


OPERATIONS = {
    "concatenate": lambda _: lambda *parts: torch.cat(parts),
    "dynamic_slice": lambda _, size: lambda x, start: x.narrow(0, start.item(), size).clone(),
    "dynamic_update_slice": lambda _: _dynamic_update_slice,
    "flip": lambda _: partial(torch.flip, dims=[0]),
    "pad": lambda _, width: partial(torch.nn.functional.pad, pad=[width, width]),
    "scatter_add": lambda _: lambda x, indices, updates: x.scatter_add(0, indices, updates),
    "slice": lambda _, start, stop, step: lambda x: x[start:stop:step].clone(),
    "take": take,
    "take_along_axis": lambda _: partial(torch.take_along_dim, dim=-2),
}

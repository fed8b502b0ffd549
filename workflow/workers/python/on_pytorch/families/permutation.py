from functools import partial

import torch
from prepared import Prepared, column_major

from .. import Tensor


def _source(memory: Tensor, shape: list[int], axes: list[int], strides: list[int] | None) -> Tensor:
    """With the axes reversed, so that a row-major copy is the column-major one that is wanted."""
    return memory.as_strided(shape, strides or column_major(shape)).permute(axes[::-1])


def _flat(copy: Tensor) -> Tensor:
    return copy.view(-1)  # Unlike flatten, this cannot copy after the clock.


def permute(
    inputs: list[Tensor], shape: list[int], axes: list[int], strides: list[int] | None = None
) -> Prepared:
    copy = partial(torch.clone, memory_format=torch.contiguous_format)
    return Prepared(copy, [_source(inputs[0], shape, axes, strides)], collect=_flat)


def permute_into(
    inputs: list[Tensor], shape: list[int], axes: list[int], strides: list[int] | None = None
) -> Prepared:
    source = _source(inputs[0], shape, axes, strides)
    destination = source.new_empty(source.shape)
    return Prepared(destination.copy_, [source], lambda: destination.fill_(torch.nan), _flat)


OPERATIONS = {"permute": permute, "permute_into": permute_into}

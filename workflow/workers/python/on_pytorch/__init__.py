"""PyTorch, called eagerly."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import torch

Tensor = Any
Call = Callable[..., Any]


def hello() -> dict[str, Any]:
    blas = re.search(r"BLAS_INFO=(\w+)", torch.__config__.show())
    return {"library": "pytorch", "version": torch.__version__, "provider": blas and blas[1]}


def use_threads(threads: int) -> int:
    torch.set_num_threads(threads)
    return int(torch.get_num_threads())


def place(values: Any) -> Tensor:
    # A copy has PyTorch's own alignment, which NumPy's memory may lack.
    return torch.tensor(values)


def awaited(call: Call, inputs: Sequence[Tensor]) -> Call:
    return call


def describe(output: Tensor, inputs: Sequence[Tensor]) -> tuple[Any, dict[str, Any]]:
    memory = {tensor.untyped_storage().data_ptr() for tensor in inputs}
    aliases = output.untyped_storage().data_ptr() in memory
    # numpy() refuses a lazy conjugate, as it should: that has done none of the work.
    return output.detach().numpy(), {"strides": output.stride(), "aliases_input": aliases}

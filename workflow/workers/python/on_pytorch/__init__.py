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


def use(device: str, threads: int) -> int:
    torch.set_float32_matmul_precision("highest")  # No TF32.
    torch.set_num_threads(threads)
    return int(torch.get_num_threads())


def place(values: Any, device: str) -> Tensor:
    # A copy has PyTorch's own alignment, which NumPy's memory may lack.
    return torch.tensor(values, device=device)


def awaited(call: Call, inputs: Sequence[Tensor]) -> Call:
    if not inputs[0].is_cuda:
        return call
    # torch.cuda.synchronize would also look the device up and switch to it, in every call.
    wait = torch.cuda.current_stream().synchronize

    def finished(*inputs: Tensor) -> Any:
        outputs = call(*inputs)
        wait()
        return outputs

    return finished


def describe(output: Tensor, inputs: Sequence[Tensor]) -> tuple[Any, str, dict[str, Any]]:
    memory = {tensor.untyped_storage().data_ptr() for tensor in inputs}
    aliases = output.untyped_storage().data_ptr() in memory
    # Such a view has done none of the work, and a download would do it outside the clock.
    if output.is_conj() or output.is_neg():
        raise RuntimeError("an output is a lazy conjugate or negation")
    facts = {"strides": output.stride(), "aliases_input": aliases}
    return output.detach().cpu().numpy(), output.device.type, facts

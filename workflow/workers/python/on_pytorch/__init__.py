"""PyTorch, called eagerly, and in inference mode unless a case takes a derivative."""

import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

import torch
from clock import Queue, synchronised
from prepared import Unavailable

Tensor = Any
Call = Callable[..., Any]

_mode = ExitStack()


def hello() -> dict[str, Any]:
    if torch.cuda.is_initialized():
        provider: str | None = f"CUDA {torch.version.cuda}"
    else:
        blas = re.search(r"BLAS_INFO=(\w+)", torch.__config__.show())
        provider = blas and blas[1]
    return {
        "library": "pytorch",
        "version": torch.__version__,
        "provider": provider,
        "layout": "row_major_contiguous",
    }


def open_device(device: str) -> None:
    if device == "cpu":
        return
    if not torch.backends.cuda.is_built():
        raise Unavailable(f"PyTorch {torch.__version__} was built without CUDA")
    try:
        # Only a kernel shows whether this build has code for this card.
        torch.ones(1, device=device).item()
    except RuntimeError as error:
        raise Unavailable(f"PyTorch cannot use the card: {error}") from error


def use(threads: int, tf32: bool) -> dict[str, Any]:
    _mode.close()
    _mode.enter_context(torch.inference_mode())
    torch.set_float32_matmul_precision("high" if tf32 else "highest")
    torch.backends.cudnn.allow_tf32 = tf32  # Convolutions have a mode of their own, on by default.
    torch.set_num_threads(threads)
    if hasattr(torch.backends.mkldnn, "conv"):  # From 2.9. A case of cpu/dnn may have lowered it.
        torch.backends.mkldnn.conv.fp32_precision = "none"
    modes = {torch.get_float32_matmul_precision() != "highest", torch.backends.cudnn.allow_tf32}
    # If either is not as asked, the harness must hear of that one.
    return {"threads": torch.get_num_threads(), "tf32": tf32 if modes == {tf32} else not tf32}


def allow_derivatives(inputs: list[Tensor]) -> None:
    """Leaves inference mode for this case, and replaces the tensors that were made in it."""
    _mode.close()
    inputs[:] = [tensor.clone() for tensor in inputs]


def place(values: Any, device: str) -> Tensor:
    # A copy has PyTorch's own alignment, which NumPy's memory may lack.
    return torch.tensor(values, device=device)


def awaited(call: Call, _: Sequence[Tensor], device: str) -> tuple[Call, Queue | None]:
    # Awaiting the current stream alone would miss what a solver leaves on streams of its own.
    return (call, None) if device == "cpu" else synchronised(call, torch.cuda.synchronize)


def describe(output: Tensor, inputs: Sequence[Tensor]) -> tuple[Any, dict[str, Any]]:
    memory = {tensor.untyped_storage().data_ptr() for tensor in inputs}
    aliases = output.untyped_storage().data_ptr() in memory
    # Such a view has done none of the work, and a download would do it outside the clock.
    if output.is_conj() or output.is_neg():
        raise RuntimeError("an output is a lazy conjugate or negation")
    facts = {"strides": output.stride(), "aliases_input": aliases, "device": output.device.type}
    return output.detach().cpu().numpy(), facts

"""JAX, jitted and awaited, in the inputs' own precision."""

import os
from collections.abc import Callable, Sequence
from typing import Any

import jax
import numpy as np
from clock import Queue
from prepared import Unavailable

Tensor = Any
Call = Callable[..., Any]

WITH_VECTORS = "computes the eigenvectors too"
"""JAX has no routine for the eigenvalues of a symmetric matrix alone."""

jax.config.update("jax_enable_x64", True)
# Each call is awaited at once, so handing it to another thread would only add a wake-up.
jax.config.update("jax_cpu_enable_async_dispatch", False)


def hello() -> dict[str, Any]:
    return {
        "library": "jax",
        "version": jax.__version__,
        "provider": "xla",
        "layout": "row_major_contiguous",
    }


def open_device(device: str) -> None:
    jax.config.update("jax_platforms", device)  # With no other, it has none to fall back to.
    # On a card, compiling also picks kernels by timing them, and each round should pick anew.
    if device == "cpu" and (folder := os.environ.get("BENCH_COMPILED")):
        jax.config.update("jax_compilation_cache_dir", folder)
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    try:
        jax.devices(device)
    except (RuntimeError, AssertionError) as error:  # The second, if it found no card to try.
        reason = str(error) or "it sees no card, or has no CUDA plugin"
        raise Unavailable(f"JAX cannot open {device}: {reason}") from error


def use(_threads: int, tf32: bool) -> dict[str, Any]:
    """XLA sizes its pool from PJRT_NPROC and the CPU mask, and does not say what it chose."""
    # Left unset, it would be TF32 on a card.
    jax.config.update("jax_default_matmul_precision", "tensorfloat32" if tf32 else "highest")
    return {"tf32": jax.config.jax_default_matmul_precision != "highest"}


def place(values: Any, device: str) -> Tensor:
    return jax.device_put(values, jax.devices(device)[0]).block_until_ready()


def awaited(call: Call, inputs: Sequence[Tensor], _device: str) -> tuple[Call, Queue]:
    """The inputs stay arguments: as constants, XLA would compute the answer while it compiles."""
    jitted = jax.jit(call)
    queue = Queue(jitted, jax.block_until_ready)
    if isinstance(jax.block_until_ready(jitted(*inputs)), jax.Array):
        return lambda *inputs: jitted(*inputs).block_until_ready(), queue
    return lambda *inputs: [output.block_until_ready() for output in jitted(*inputs)], queue


def describe(output: Tensor, inputs: Sequence[Tensor]) -> tuple[Any, dict[str, Any]]:
    aliases = output.unsafe_buffer_pointer() in {array.unsafe_buffer_pointer() for array in inputs}
    device = "cuda" if output.device.platform == "gpu" else output.device.platform
    return np.asarray(output), {"aliases_input": aliases, "device": device}

"""JAX, jitted and awaited, in the inputs' own precision."""

from collections.abc import Callable, Sequence
from typing import Any

import jax
import numpy as np

Tensor = Any
Call = Callable[..., Any]

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_default_matmul_precision", "highest")  # A card's default is TF32.
# Each call is awaited at once, so handing it to another thread would only add a wake-up.
jax.config.update("jax_cpu_enable_async_dispatch", False)


def hello() -> dict[str, Any]:
    return {"library": "jax", "version": jax.__version__, "provider": "xla"}


def use(device: str, threads: int) -> None:
    """XLA sizes its pool from PJRT_NPROC and the CPU mask, and does not say what it chose."""
    jax.config.update("jax_platforms", device)  # With no other, it has none to fall back to.


def place(values: Any, device: str) -> Tensor:
    return jax.device_put(values, jax.devices(device)[0]).block_until_ready()


def awaited(call: Call, inputs: Sequence[Tensor]) -> Call:
    """The inputs stay arguments: as constants, XLA would compute the answer while it compiles."""
    jitted = jax.jit(call)
    if isinstance(jax.block_until_ready(jitted(*inputs)), jax.Array):
        return lambda *inputs: jitted(*inputs).block_until_ready()
    return lambda *inputs: [output.block_until_ready() for output in jitted(*inputs)]


def describe(output: Tensor, inputs: Sequence[Tensor]) -> tuple[Any, str, dict[str, Any]]:
    memory = {array.unsafe_buffer_pointer() for array in inputs}
    device = "cuda" if output.device.platform == "gpu" else output.device.platform
    return np.asarray(output), device, {"aliases_input": output.unsafe_buffer_pointer() in memory}

import math
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax
from prepared import Prepared, Unsupported, lacking

from .. import Call, Tensor

_DTYPES = {"f32": jnp.float32, "f16": jnp.float16, "bf16": jnp.bfloat16}
_DTYPES |= {"s32": jnp.int32, "s8": jnp.int8, "u8": jnp.uint8}

_ACTIVATIONS: dict[str, Call] = {
    **{
        name: lambda x, a, b, name=name: getattr(jnp, name)(x)
        for name in ("abs", "exp", "log", "sqrt", "square", "tanh")
    },
    "clip": jnp.clip,
    "elu": lambda x, a, b: jax.nn.elu(x, a),
    "gelu_erf": lambda x, a, b: jax.nn.gelu(x, approximate=False),
    "gelu_tanh": lambda x, a, b: jax.nn.gelu(x, approximate=True),
    "linear": lambda x, a, b: a * x + b,
    "logistic": lambda x, a, b: jax.nn.sigmoid(x),
    "relu": lambda x, a, b: jax.nn.leaky_relu(x, a) if a else jax.nn.relu(x),
    "swish": lambda x, a, b: x * jax.nn.sigmoid(a * x),
}


def _as(dtype: str, values: Tensor) -> Tensor:
    """XLA saturates a float that it converts, and wraps an integer."""
    kind = _DTYPES[dtype]
    if jnp.issubdtype(kind, jnp.floating) or values.dtype == kind:
        return values.astype(kind)
    exact = values if jnp.issubdtype(values.dtype, jnp.floating) else values.astype(jnp.float64)
    return jnp.rint(exact).astype(kind)


def _widened(values: Tensor) -> Tensor:
    return values.astype(jnp.float32)


def eltwise(
    inputs: list[Tensor], shape: list[int], dtype: str, algorithm: str, **params: Any
) -> Prepared:
    if inputs[0].size != math.prod(shape) or not jnp.issubdtype(_DTYPES[dtype], jnp.floating):
        raise Unsupported("JAX's activations take neither padded layouts nor integers")
    call, coefficients = (
        _ACTIVATIONS[algorithm.removesuffix("_dst")],
        (params["alpha"], params["beta"]),
    )
    return Prepared(lambda x: call(x, *coefficients), [_as(dtype, inputs[0])], collect=_widened)


def reorder(
    inputs: list[Tensor], dtypes: list[str], transposition: list[list[int]] | None, **_: Any
) -> Prepared:
    if not transposition:
        raise Unsupported("JAX has no padded or unevenly blocked layouts")
    shape, order = transposition

    def call(memory: Tensor) -> Tensor:
        return jnp.copy(_as(dtypes[1], memory.reshape(shape).transpose(order)).ravel())

    return Prepared(call, [_as(dtypes[0], inputs[0])], collect=_widened)


def conv(inputs: list[Tensor], dtypes: list[str], **params: Any) -> Prepared:
    """With the channels last, which is the layout that XLA computes in on a CPU."""
    if dtypes[0] != dtypes[1] or set(params["tags"]) != {"any"} or params["algorithm"] == "wino":
        raise Unsupported(
            "JAX's convolution has one input type, and no choice of layout or algorithm"
        )
    if params["fpmath"] in ("f16", "tf32"):
        raise Unsupported(f"JAX has no mode {params['fpmath']} on a CPU")
    spatial = "DHW"[5 - inputs[0].ndim :]
    source = _as(dtypes[0], jnp.moveaxis(inputs[0], 1, -1))
    weights = _as(dtypes[1], jnp.moveaxis(inputs[1], (1, 0), (-2, -1)))

    def call(x: Tensor, w: Tensor, *bias: Tensor) -> Tensor:
        result = lax.conv_general_dilated(
            x,
            w,
            params["strides"],
            params["padding"],
            rhs_dilation=params["dilations"],
            dimension_numbers=(f"N{spatial}C", f"{spatial}IO", f"N{spatial}C"),
            feature_group_count=params["groups"] or 1,
            precision="highest" if params["fpmath"] == "strict" else "default",
            preferred_element_type=jnp.float32,
        )
        return _as(dtypes[2], result + bias[0] if bias else result)

    operands = jax.block_until_ready([source, weights, *inputs[2:]])
    return Prepared(call, operands, collect=lambda y: _widened(jnp.moveaxis(y, -1, 1)))


OPERATIONS: dict[str, Call] = {"dnn_conv": conv, "dnn_eltwise": eltwise, "dnn_reorder": reorder}
OPERATIONS |= {f"{name}_into": lacking("JAX's arrays are immutable") for name in OPERATIONS}

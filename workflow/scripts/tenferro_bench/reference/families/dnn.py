"""oneDNN's primitives. docs/suites.md gives the conventions.

Every array travels as f32. An input is converted to its type before the clock, and an output is
widened after it. Each `_into` is its namesake, with a destination that the caller owns.
"""

import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from ...model.task import Input
from . import Array, Claims, Cost

ANY_AXIS_ORDER = True

_TYPES = {"f32": "f4", "f16": "f2", "s32": "i4", "s8": "i1", "u8": "u1"}


def _erf(x: Array) -> Any:
    import scipy.special  # Slow to import, and few references need it.

    return scipy.special.erf(x)


_ACTIVATIONS: dict[str, Callable[[Any, float, float], Any]] = {
    "abs": lambda x, a, b: abs(x),
    "clip": lambda x, a, b: np.clip(x, a, b),
    "elu": lambda x, a, b: np.where(x > 0, x, a * np.expm1(x)),
    "exp": lambda x, a, b: np.exp(x),
    "gelu_erf": lambda x, a, b: x / 2 * (1 + _erf(x / math.sqrt(2))),
    "gelu_tanh": lambda x, a, b: x / 2 * (1 + np.tanh((x + 0.044715 * x**3) / (np.pi / 2) ** 0.5)),
    "linear": lambda x, a, b: a * x + b,
    "log": lambda x, a, b: np.log(x),
    "logistic": lambda x, a, b: 1 / (1 + np.exp(-x)),
    "relu": lambda x, a, b: np.where(x > 0, x, a * x),
    "sqrt": lambda x, a, b: np.sqrt(x),
    "square": lambda x, a, b: x * x,
    "swish": lambda x, a, b: x / (1 + np.exp(-a * x)),
    "tanh": lambda x, a, b: np.tanh(x),
}


def dnn_eltwise(
    memory: Array,
    *,
    shape: list[int],
    dtype: str,
    tag: str,
    algorithm: str,
    alpha: float,
    beta: float,
    propagation: str,
) -> list[Array]:
    """From memory to memory, both laid out by `tag`."""
    values = _as(dtype, _logical(memory, shape, tag)).astype(np.float64)
    result = _ACTIVATIONS[algorithm.removesuffix("_dst")](values, alpha, beta)
    return [_memory(_as(dtype, result.astype(np.float32)), tag)]


def dnn_reorder(
    memory: Array,
    *,
    shape: list[int],
    dtypes: list[str],
    tags: list[str],
    transposition: list[list[int]] | None = None,
) -> list[Array]:
    """From memory in the first type and tag to memory in the second.

    `transposition` is for libraries with no tags: a row-major shape for the source, and the order
    in which the destination has those axes. The answer does not rely on it.
    """
    return [_memory(_as(dtypes[1], _as(dtypes[0], _logical(memory, shape, tags[0]))), tags[1])]


def dnn_conv(
    *operands: Array,
    dtypes: list[str],
    tags: list[str],
    strides: list[int],
    dilations: list[int],
    padding: list[list[int]],
    algorithm: str,
    fpmath: str,
    propagation: str,
    groups: int | None = None,
) -> list[Array]:
    """Of a source, weights and perhaps a bias. These and the result have logical indices."""
    source, weights = map(_as, dtypes, operands[:2])
    extents = _extents(source.shape, weights.shape, strides, dilations, padding)
    matrices = weights.reshape(groups or 1, len(weights) // (groups or 1), -1)
    result = np.empty((len(source), len(weights), *extents), np.float32)
    # An image at a time, since the windows of a whole batch can be many times its size.
    for image, out in zip(source, result, strict=True):
        padded = np.pad(image, [(0, 0), *((before, max(after, 0)) for before, after in padding)])
        windows = np.empty((len(image), *weights.shape[2:], *extents), np.float32)
        for tap in np.ndindex(weights.shape[2:]):
            along = zip(tap, dilations, strides, extents, strict=True)
            windows[:, *tap] = padded[:, *(slice(t * d, t * d + n * s, s) for t, d, s, n in along)]
        columns = windows.reshape(len(matrices), matrices.shape[-1], -1)
        out[...] = (matrices @ columns).reshape(out.shape)
    for bias in operands[2:]:
        result += bias.reshape(-1, *[1] * len(extents))
    return [_as(dtypes[2], result)]


def dnn_eltwise_into(
    memory: Array,
    *,
    shape: list[int],
    dtype: str,
    tag: str,
    algorithm: str,
    alpha: float,
    beta: float,
    propagation: str,
) -> list[Array]:
    return dnn_eltwise(**locals())


def dnn_reorder_into(
    memory: Array,
    *,
    shape: list[int],
    dtypes: list[str],
    tags: list[str],
    transposition: list[list[int]] | None = None,
) -> list[Array]:
    return dnn_reorder(**locals())


def dnn_conv_into(
    *operands: Array,
    dtypes: list[str],
    tags: list[str],
    strides: list[int],
    dilations: list[int],
    padding: list[list[int]],
    algorithm: str,
    fpmath: str,
    propagation: str,
    groups: int | None = None,
) -> list[Array]:
    params = dict(locals())
    return dnn_conv(*params.pop("operands"), **params)


def _as(dtype: str, values: Array) -> Array:
    """The nearest values of a type, with ties to even. Integers saturate."""
    if dtype == "bf16":
        bits = values.view(np.uint32)
        rounded: Array = (bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000
        return rounded.view(np.float32)
    if (kind := np.dtype(_TYPES[dtype])).kind != "f":
        values = np.clip(np.rint(values), np.iinfo(kind.name).min, np.iinfo(kind.name).max)
    return values.astype(kind, copy=False).astype(np.float32, copy=False)


def _places(shape: list[int] | tuple[int, ...], tag: str) -> tuple[Array, int]:
    """Where in memory each element lies, and the size of that memory with its padding."""
    indices, extents = list(np.indices(shape, sparse=True)), list(shape)
    places, size = np.zeros(shape, np.int64), 1
    for block, letter in reversed(re.findall(r"(\d*)(\D)", tag.lower())):
        axis = ord(letter) - ord("a")
        extent = int(block or extents[axis])
        indices[axis], within = np.divmod(indices[axis], extent)
        places += within * size
        extents[axis], size = -(-extents[axis] // extent), size * extent
    return places, size


def _logical(memory: Array, shape: list[int], tag: str) -> Array:
    values: Array = memory[_places(shape, tag)[0]]
    return values


def _memory(values: Array, tag: str) -> Array:
    places, size = _places(values.shape, tag)
    memory = np.zeros(size, np.float32)
    memory[places] = values
    return memory


def _extents(
    source: tuple[int, ...],
    weights: tuple[int, ...],
    strides: list[int],
    dilations: list[int],
    padding: list[list[int]],
) -> list[int]:
    axes = zip(source[2:], weights[2:], strides, dilations, padding, strict=True)
    return [(n + sum(ends) - (k - 1) * d - 1) // s + 1 for n, k, s, d, ends in axes]


def _streamed(memory: Input, shape: list[int], **params: Any) -> Cost:
    dtypes = params.get("dtypes") or [params["dtype"]] * 2
    bits = sum(int(dtype.lstrip("bfsu")) for dtype in dtypes)
    return Cost(traffic_bytes=math.prod(shape) * bits // 8, working_bytes=memory.bytes)


def _convolved(source: Input, weights: Input, *_: Input, **params: Any) -> Cost:
    """As in benchdnn, a product with padding counts for nothing."""
    geometry = [params[name] for name in ("strides", "dilations", "padding")]
    extents = _extents(source.shape, weights.shape, *geometry)
    products = math.prod(
        sum(0 <= at * s + tap * d - ends[0] < n for at in range(out) for tap in range(k))
        for out, n, k, s, d, ends in zip(
            extents, source.shape[2:], weights.shape[2:], *geometry, strict=True
        )
    )
    maps = source.shape[0] * weights.shape[0]
    flops = 2 * maps * weights.shape[1] * products
    return Cost(flops=flops, working_bytes=maps * math.prod(extents) * source.item_bytes)


def _same_bits(found: list[Array], right: list[Array], _: Array) -> Claims:
    """Integers have no tolerance."""
    return {"the destination's memory": (found[0].view(np.int32), right[0].view(np.int32))}


INVARIANTS = {"dnn_reorder": _same_bits, "dnn_reorder_into": _same_bits}
COSTS = {
    f"dnn_{name}{form}": rule
    for name, rule in [("eltwise", _streamed), ("reorder", _streamed), ("conv", _convolved)]
    for form in ("", "_into")
}

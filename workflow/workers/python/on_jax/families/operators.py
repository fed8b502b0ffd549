from functools import partial
from itertools import accumulate
from typing import Any

import jax
import jax.numpy as jnp
import onnx_nodes
from jax import lax

from .. import Call, Tensor


def _conv(operands: list[Tensor], group: int = 1, **attributes: Any) -> Call:
    x, weights = operands[:2]
    window = onnx_nodes.Window.of(x.shape, **{"kernel_shape": weights.shape[2:]} | attributes)
    conv = partial(
        lax.conv_general_dilated,
        window_strides=window.strides,
        padding=window.pads,
        rhs_dilation=window.dilations,
        feature_group_count=group,
    )
    channels = [-1, *[1] * len(window.kernel)]
    return lambda x, w, b=None: conv(x, w) if b is None else conv(x, w) + b.reshape(channels)


def _pool(start: float, combine: Call, window: onnx_nodes.Window, ceil_mode: int) -> Call:
    return lambda x: lax.reduce_window(
        x,
        start,
        combine,
        (1, 1, *window.kernel),
        (1, 1, *window.strides),
        [(0, 0), (0, 0), *window.reach(ceil_mode)],
        window_dilation=(1, 1, *window.dilations),
    )


def _max_pool(operands: list[Tensor], ceil_mode: int = 0, **attributes: Any) -> Call:
    return _pool(
        -jnp.inf, lax.max, onnx_nodes.Window.of(operands[0].shape, **attributes), ceil_mode
    )


def _average_pool(
    operands: list[Tensor], ceil_mode: int = 0, count_include_pad: int = 0, **attributes: Any
) -> Call:
    window = onnx_nodes.Window.of(operands[0].shape, **attributes)
    counts = window.counts(ceil_mode, count_include_pad).astype(operands[0].dtype)
    return lambda x: _pool(0.0, lax.add, window, ceil_mode)(x) / counts


def _gemm(
    operands: list[Tensor], alpha: float = 1, beta: float = 1, transA: int = 0, transB: int = 0
) -> Call:
    def gemm(a: Tensor, b: Tensor, c: Tensor = None) -> Tensor:
        product = alpha * ((a.T if transA else a) @ (b.T if transB else b))
        return product if c is None else product + beta * c

    return gemm


def _reduce_mean(
    operands: list[Tensor],
    axes: list[int] | None = None,
    keepdims: int = 1,
    noop_with_empty_axes: int = 0,
) -> Call:
    over = onnx_nodes.reduced_axes(operands[0].ndim, axes, noop_with_empty_axes)
    return lambda x: jnp.mean(x, over, keepdims=bool(keepdims)) if over else jnp.copy(x)


def _resize(operands: list[Tensor], **attributes: Any) -> Call:
    shape = onnx_nodes.resized(operands[0].shape, **attributes)
    return lambda x: jax.image.resize(x, shape, "nearest")


def _split(operands: list[Tensor], axis: int = 0, **attributes: Any) -> Call:
    *cuts, _ = accumulate(onnx_nodes.split_sizes(operands[0].shape[axis], **attributes))
    return lambda x: jnp.split(x, cuts, axis)


_MAKERS: dict[str, Call] = {
    "Add": lambda _: jnp.add,
    "AveragePool": _average_pool,
    "Concat": lambda _, axis: lambda *parts: jnp.concatenate(parts, axis),
    "Conv": _conv,
    "Div": lambda _: jnp.divide,
    "Gather": lambda _, axis=0: partial(jnp.take, axis=axis),
    "Gemm": _gemm,
    "MatMul": lambda _: jnp.matmul,
    "MaxPool": _max_pool,
    "Mul": lambda _: jnp.multiply,
    "ReduceMean": _reduce_mean,
    "Relu": lambda _: jax.nn.relu,
    "Reshape": lambda _, shape: lambda x: x.reshape(onnx_nodes.reshaped(x.shape, shape)),
    "Resize": _resize,
    "Sigmoid": lambda _: jax.nn.sigmoid,
    "Slice": lambda _, **bounds: lambda x: x[onnx_nodes.sliced(x.ndim, **bounds)],
    "Softmax": lambda _, axis=-1: partial(jax.nn.softmax, axis=axis),
    "Split": _split,
    "Sub": lambda _: jnp.subtract,
}

OPERATIONS = {
    "onnx_chain": lambda inputs, nodes, opset=None: onnx_nodes.chain(
        _MAKERS, inputs, nodes, jax.eval_shape
    )
}

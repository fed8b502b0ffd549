from functools import partial
from itertools import accumulate
from typing import Any

import onnx_nodes
import torch
from prepared import Unsupported
from torch.nn import functional

from .. import Call, Tensor

_copy = partial(torch.clone, memory_format=torch.contiguous_format)


def _padded(call: Call, pads: list[tuple[int, int]], value: float = 0) -> Call:
    """PyTorch's layers pad both ends alike, so other padding is a copy inside the clock."""
    if all(before == after for before, after in pads):
        return partial(call, padding=[before for before, _ in pads])
    flat = [end for ends in reversed(pads) for end in ends]
    return lambda x, *others: call(functional.pad(x, flat, value=value), *others)


def _conv(operands: list[Tensor], group: int = 1, **attributes: Any) -> Call:
    x, weights = operands[:2]
    window = onnx_nodes.Window.of(x.shape, **{"kernel_shape": weights.shape[2:]} | attributes)
    conv = getattr(functional, f"conv{x.ndim - 2}d")
    call = partial(conv, stride=window.strides, dilation=window.dilations, groups=group)
    return _padded(call, window.pads)


def _pool(kind: str, window: onnx_nodes.Window, ceil_mode: int) -> Call:
    pool = getattr(functional, f"{kind}_pool{len(window.kernel)}d")
    return partial(
        pool, kernel_size=window.kernel, stride=window.strides, ceil_mode=bool(ceil_mode)
    )


def _max_pool(operands: list[Tensor], ceil_mode: int = 0, **attributes: Any) -> Call:
    window = onnx_nodes.Window.of(operands[0].shape, **attributes)
    call = partial(_pool("max", window, ceil_mode), dilation=window.dilations)
    return _padded(call, window.pads, -torch.inf)


def _average_pool(
    operands: list[Tensor], ceil_mode: int = 0, count_include_pad: int = 0, **attributes: Any
) -> Call:
    window = onnx_nodes.Window.of(operands[0].shape, **attributes)
    if max(window.dilations) > 1:
        raise Unsupported("PyTorch's average has no dilation")
    call = partial(_pool("avg", window, ceil_mode), count_include_pad=bool(count_include_pad))
    if count_include_pad or all(before == after for before, after in window.pads):
        return _padded(call, window.pads)
    sums = _padded(partial(call, divisor_override=1), window.pads)
    counts = operands[0].new_tensor(window.counts(ceil_mode, 0))
    return lambda x: sums(x).div_(counts)


def _gemm(
    operands: list[Tensor], alpha: float = 1, beta: float = 1, transA: int = 0, transB: int = 0
) -> Call:
    def gemm(a: Tensor, b: Tensor, c: Tensor = None) -> Tensor:
        a, b = a.T if transA else a, b.T if transB else b
        if c is not None:
            return torch.addmm(c, a, b, alpha=alpha, beta=beta)
        return torch.mm(a, b) if alpha == 1 else torch.mm(a, b).mul_(alpha)

    return gemm


def _gather(operands: list[Tensor], axis: int = 0) -> Call:
    leading = [slice(None)] * (axis % operands[0].ndim)
    return lambda x, indices: x[(*leading, indices)].contiguous()


def _reduce_mean(
    operands: list[Tensor],
    axes: list[int] | None = None,
    keepdims: int = 1,
    noop_with_empty_axes: int = 0,
) -> Call:
    over = onnx_nodes.reduced_axes(operands[0].ndim, axes, noop_with_empty_axes)
    return partial(torch.mean, dim=over, keepdim=bool(keepdims)) if over else _copy


def _reshape(operands: list[Tensor], shape: list[int]) -> Call:
    shape = onnx_nodes.reshaped(operands[0].shape, shape)
    return lambda x: _copy(torch.reshape(x, shape))


def _resize(operands: list[Tensor], **attributes: Any) -> Call:
    size = onnx_nodes.resized(operands[0].shape, **attributes)[2:]
    return partial(functional.interpolate, size=size, mode="nearest-exact")


def _slice(operands: list[Tensor], **attributes: Any) -> Call:
    index = onnx_nodes.sliced(operands[0].ndim, **attributes)
    spans = [range(extent)[part] for extent, part in zip(operands[0].shape, index, strict=True)]
    cut = [axis for axis, span in enumerate(spans) if span != range(operands[0].shape[axis])]
    if len(cut) != 1 or spans[cut[0]].step != 1:
        return lambda x: _copy(x[index])
    axis, start, length = cut[0], spans[cut[0]].start, len(spans[cut[0]])
    return lambda x: torch.narrow_copy(x, axis, start, length)


def _split(operands: list[Tensor], axis: int = 0, **attributes: Any) -> Call:
    sizes = onnx_nodes.split_sizes(operands[0].shape[axis], **attributes)
    parts = list(zip(accumulate(sizes, initial=0), sizes, strict=False))
    return lambda x: [torch.narrow_copy(x, axis, start, size) for start, size in parts]


_MAKERS: dict[str, Call] = {
    "Add": lambda _: torch.add,
    "AveragePool": _average_pool,
    "Concat": lambda _, axis: lambda *parts: torch.cat(parts, axis),
    "Conv": _conv,
    "Div": lambda _: torch.div,
    "Gather": _gather,
    "Gemm": _gemm,
    "MatMul": lambda _: lambda a, b: torch.matmul(a, b).contiguous(),
    "MaxPool": _max_pool,
    "Mul": lambda _: torch.mul,
    "ReduceMean": _reduce_mean,
    "Relu": lambda _: torch.relu,
    "Reshape": _reshape,
    "Resize": _resize,
    "Sigmoid": lambda _: torch.sigmoid,
    "Slice": _slice,
    "Softmax": lambda _, axis=-1: partial(torch.softmax, dim=axis),
    "Split": _split,
    "Sub": lambda _: torch.sub,
}

OPERATIONS = {
    "onnx_chain": lambda inputs, nodes, opset=None: onnx_nodes.chain(
        _MAKERS, inputs, nodes, lambda call, *operands: call(*operands)
    )
}

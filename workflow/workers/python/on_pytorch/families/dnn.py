import math
from functools import partial
from typing import Any

import torch
from prepared import Prepared, Unsupported, lacking
from torch.nn import functional

from .. import Call, Tensor

_aten = torch.ops.aten
_DTYPES = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}
_DTYPES |= {"s32": torch.int32, "s8": torch.int8, "u8": torch.uint8}

# Given alpha and beta, each is a call that also takes `out`. ATen's relu is clamp_min.
_ACTIVATIONS: dict[str, Call] = {
    **{
        name: lambda a, b, name=name: getattr(torch, name)
        for name in ("abs", "exp", "log", "sqrt", "square", "tanh")
    },
    "clip": lambda a, b: partial(torch.clamp, min=a, max=b),
    "elu": lambda a, b: partial(_aten.elu, alpha=a),
    "gelu_erf": lambda a, b: _aten.gelu,
    "gelu_tanh": lambda a, b: partial(_aten.gelu, approximate="tanh"),
    "logistic": lambda a, b: torch.sigmoid,
    "relu": lambda a, b: (
        partial(_aten.leaky_relu, negative_slope=a) if a else partial(torch.clamp_min, min=0)
    ),
    "swish": lambda a, b: _aten.silu if a == 1 else lacking("PyTorch's swish has no factor")(),
}


def _as(dtype: str, values: Tensor) -> Tensor:
    if _DTYPES[dtype].is_floating_point:
        return values.to(_DTYPES[dtype])
    bounds = torch.iinfo(_DTYPES[dtype])
    return values.round().clamp_(bounds.min, bounds.max).to(_DTYPES[dtype])


def _widened(memory: Tensor) -> Tensor:
    return memory.view(-1).float()


def _into(destination: Tensor, call: Call, source: Tensor) -> Prepared:
    poison = torch.nan if destination.is_floating_point() else 1
    return Prepared(call, [source], lambda: destination.fill_(poison), _widened)


def eltwise(
    inputs: list[Tensor], shape: list[int], dtype: str, algorithm: str, **params: Any
) -> Prepared:
    if inputs[0].numel() != math.prod(shape) or not _DTYPES[dtype].is_floating_point:
        raise Unsupported("PyTorch's activations take neither padded layouts nor integers")
    make = _ACTIVATIONS.get(algorithm.removesuffix("_dst"), lacking(f"PyTorch has no {algorithm}"))
    call = make(params["alpha"], params["beta"])
    return Prepared(call, [_as(dtype, inputs[0])], collect=_widened)


def eltwise_into(inputs: list[Tensor], **params: Any) -> Prepared:
    plain = eltwise(inputs, **params)
    (source,) = plain.arguments or ()
    destination = torch.empty_like(source)
    return _into(destination, partial(plain.call, out=destination), source)


def _source(
    memory: Tensor, dtypes: list[str], transposition: list[list[int]] | None, **_: Any
) -> tuple[Tensor, bool]:
    """With the destination's order of axes, and whether a plain conversion could wrap around."""
    if not transposition:
        raise Unsupported("PyTorch has no padded or unevenly blocked layouts")
    source = _as(dtypes[0], memory).view(transposition[0]).permute(transposition[1])
    if dtypes[0] == dtypes[1] or _DTYPES[dtypes[1]].is_floating_point:
        return source, False
    if dtypes[1] == "s32" or not source.is_floating_point():
        raise Unsupported(f"PyTorch has no saturating conversion from {dtypes[0]} to {dtypes[1]}")
    return source, True


def reorder(inputs: list[Tensor], **params: Any) -> Prepared:
    (source, saturating), dtype = _source(inputs[0], **params), _DTYPES[params["dtypes"][1]]
    copy = partial(torch.Tensor.to, dtype=dtype, copy=True, memory_format=torch.contiguous_format)
    if not saturating:
        return Prepared(copy, [source], collect=_widened)
    low, high = torch.iinfo(dtype).min, torch.iinfo(dtype).max
    return Prepared(lambda x: copy(x.round().clamp_(low, high)), [source], collect=_widened)


def reorder_into(inputs: list[Tensor], **params: Any) -> Prepared:
    (source, saturating), dtype = _source(inputs[0], **params), _DTYPES[params["dtypes"][1]]
    destination = source.new_empty(source.shape, dtype=dtype)
    if not saturating:
        return _into(destination, destination.copy_, source)
    low, high, rounded = torch.iinfo(dtype).min, torch.iinfo(dtype).max, torch.empty_like(source)

    def call(x: Tensor) -> Tensor:
        return destination.copy_(torch.round(x, out=rounded).clamp_(low, high))

    return _into(destination, call, source)


def conv(
    inputs: list[Tensor], dtypes: list[str], padding: list[list[int]], **params: Any
) -> Prepared:
    if len(set(dtypes)) > 1 or set(params["tags"]) != {"any"} or params["algorithm"] == "wino":
        raise Unsupported(
            "PyTorch's convolution has one type, and no choice of layout or algorithm"
        )
    modes = {"strict": "ieee", "bf16": "bf16", "any": "bf16", "tf32": "tf32"}
    mode = modes.get(params["fpmath"]) or lacking(f"PyTorch has no mode {params['fpmath']}")()
    torch.backends.mkldnn.conv.fp32_precision = mode
    layouts = {4: torch.channels_last, 5: torch.channels_last_3d}
    operands = [
        _as(dtypes[0], x).contiguous(memory_format=layouts.get(x.ndim, torch.contiguous_format))
        for x in inputs
    ]
    call: Call = partial(
        getattr(functional, f"conv{len(padding)}d"),
        stride=params["strides"],
        dilation=params["dilations"],
        groups=params["groups"] or 1,
    )
    # More padding at the end changes nothing, while it makes no room for another window.
    along = zip(padding, params["strides"], strict=True)
    if all(0 <= before - after < stride for (before, after), stride in along):
        even = [before for before, _ in padding]
        return Prepared(partial(call, padding=even), operands, collect=torch.Tensor.float)
    flat = [end for ends in reversed(padding) for end in ends]
    return Prepared(
        lambda x, *others: call(functional.pad(x, flat), *others),
        operands,
        collect=torch.Tensor.float,
    )


OPERATIONS = {
    "dnn_conv": conv,
    "dnn_conv_into": lacking("PyTorch's convolution takes no destination"),
    "dnn_eltwise": eltwise,
    "dnn_eltwise_into": eltwise_into,
    "dnn_reorder": reorder,
    "dnn_reorder_into": reorder_into,
}

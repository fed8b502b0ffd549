"""What ONNX's attributes mean, for any library. All of it is worked out before the clock."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from prepared import Unsupported

Call = Callable[..., Any]


def chain(
    makers: Mapping[str, Call], inputs: list[Any], nodes: list[dict[str, Any]], trial: Call
) -> Call:
    """A maker turns operands and attributes into a call. `trial` gives a call's kind of result."""
    *earlier, node = nodes
    attributes = {key: value for key, value in node.items() if key not in ("op", "takes")}
    if node["op"] not in makers:
        raise Unsupported(f"the operator {node['op']}")
    make = makers[node["op"]]
    try:
        inspect.signature(make).bind([], **attributes)
    except TypeError as error:
        raise Unsupported(f"attributes of {node['op']}: {error}") from None
    if not earlier:
        only: Call = make(inputs, **attributes)
        return only
    own = len(inputs) - node.get("takes", 0)
    before = chain(makers, inputs[:own], earlier, trial)
    last = make([trial(before, *inputs[:own]), *inputs[own:]], **attributes)
    return lambda *inputs: last(before(*inputs[:own]), *inputs[own:])


@dataclass(frozen=True)
class Window:
    """Of a convolution or a pooling, along each spatial axis."""

    extents: Sequence[int]
    kernel: list[int]
    strides: list[int]
    dilations: list[int]
    pads: list[tuple[int, int]]

    @classmethod
    def of(
        cls,
        shape: Sequence[int],
        kernel_shape: Sequence[int],
        strides: list[int] | None = None,
        dilations: list[int] | None = None,
        pads: list[int] | None = None,
        auto_pad: str = "NOTSET",
    ) -> "Window":
        extents, rank = shape[2:], len(kernel_shape)
        strides, dilations, pads = (
            strides or [1] * rank,
            dilations or [1] * rank,
            pads or [0] * 2 * rank,
        )
        ends = list(zip(pads[:rank], pads[rank:], strict=True))
        if auto_pad.startswith("SAME"):
            along = zip(extents, kernel_shape, strides, dilations, strict=True)
            totals = [max(0, (n - 1) // s * s + (k - 1) * d + 1 - n) for n, k, s, d in along]
            firsts = [(total + (auto_pad == "SAME_LOWER")) // 2 for total in totals]
            ends = [(first, total - first) for first, total in zip(firsts, totals, strict=True)]
        return cls(extents, list(kernel_shape), strides, dilations, ends)

    def reach(self, ceil_mode: int) -> list[tuple[int, int]]:
        """The pads, with what `ceil_mode` adds. No window starts beyond the input."""
        found = []
        for n, k, s, d, (before, after) in zip(
            self.extents, self.kernel, self.strides, self.dilations, self.pads, strict=True
        ):
            spare = n + before + after - (k - 1) * d - 1
            more = -spare % s
            found.append((before, after + more * bool(ceil_mode and spare + more < n + before)))
        return found

    def counts(self, ceil_mode: int, count_include_pad: int) -> Any:
        """What an average divides each window's sum by."""
        along = []
        for axis, (before, after) in enumerate(self.reach(ceil_mode)):
            n, step, pads = self.extents[axis], self.dilations[axis], self.pads[axis]
            low, high = (-pads[0], n + pads[1]) if count_include_pad else (0, n)
            taps = np.arange(self.kernel[axis]) * step
            places = np.arange(-before, n + after - taps[-1], self.strides[axis])[:, None] + taps
            along.append(((low <= places) & (places < high)).sum(1))
        return reduce(np.multiply.outer, along)


def reshaped(old: Sequence[int], shape: list[int]) -> list[int]:
    return [extent or old[axis] for axis, extent in enumerate(shape)]


def reduced_axes(rank: int, axes: list[int] | None, noop_with_empty_axes: int) -> tuple[int, ...]:
    return tuple(axes or range(0 if noop_with_empty_axes else rank))


def resized(
    old: Sequence[int],
    scales: list[float] | None = None,
    sizes: list[int] | None = None,
    **sampling: str,
) -> list[int]:
    if sampling != {"mode": "nearest", "nearest_mode": "round_prefer_ceil"}:
        raise Unsupported("this worker resizes to the nearest centre, and the later one of two")
    return sizes or [int(n * scale) for n, scale in zip(old, scales or (), strict=True)]


def sliced(
    rank: int,
    starts: list[int],
    ends: list[int],
    axes: list[int] | None = None,
    steps: list[int] | None = None,
) -> tuple[slice, ...]:
    index = [slice(None)] * rank
    for place, axis in enumerate(axes or range(len(starts))):
        index[axis] = slice(starts[place], ends[place], steps[place] if steps else 1)
    return tuple(index)


def split_sizes(extent: int, split: list[int] | None = None, num_outputs: int = 1) -> list[int]:
    size = -(-extent // num_outputs)
    return split or [min(size, extent - start) for start in range(0, extent, size)]

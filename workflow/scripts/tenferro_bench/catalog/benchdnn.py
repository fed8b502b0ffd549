"""Turns a line in the notation of oneDNN's benchdnn into cases. docs/suites.md describes it."""

import math
import re
import shlex
from collections.abc import Callable, Collection, Sequence
from itertools import count, product
from typing import Any

from .limits import MOST_CASES
from .spelling import suggest
from .tags import letters, memory_size, transposition

Entry = dict[str, Any]
"""What a suite file would say of a case."""

Options = dict[str, str]

_IGNORED = re.compile(
    r"-v\d*|--engine=cpu|--(mode|mode-modifier|max-ms-per-prb|fix-times-per-prb|repeats-per-prb"
    r"|perf-template|allow-enum-tags-only|canonical|fast-ref|mem-check|summary|verbose)=.*"
)
_FLOATS = ("f32", "bf16", "f16")
_DTYPES = (*_FLOATS, "s32", "s8", "u8")
_PROPAGATIONS = {"fwd_d": "training", "fwd_i": "inference", "fwd_b": "training"}

_TOLERANCES = {"bf16": 1e-2, "any": 1e-2, "f16": 2e-3, "tf32": 2e-3}
"""By type or fpmath mode. bf16 keeps 8 bits, which costs a product about 2e-3; the others 11."""

_SATURATING = 100
"""The scale at which a fifth of normal values lie beyond s8."""

_COEFFICIENTS = {
    **dict.fromkeys(["abs", "gelu_erf", "gelu_tanh", "log", "square"], 0),
    **dict.fromkeys(["exp", "logistic", "sqrt", "tanh"], 0),
    **dict.fromkeys(["exp_dst", "logistic_dst", "sqrt_dst", "tanh_dst"], 0),
    **dict.fromkeys(["elu", "elu_dst", "relu", "relu_dst", "swish"], 1),
    **dict.fromkeys(["clip", "linear"], 2),
}
"""By algorithm, how many of alpha and beta it takes."""


def entries(line: str) -> list[Entry]:
    """Each in the form that allocates. Raises ValueError with the cause."""
    driver, found = "conv", list[Entry]()
    lists: Options = {}
    word = ""
    for place, word in enumerate(shlex.split(_joined(line), comments=True)):
        name, equals, value = word.removeprefix("--").partition("=")
        if _IGNORED.fullmatch(word) or (place == 0 and word.endswith("benchdnn")):
            word = ""
        elif not word.startswith("-"):
            found += _expand(driver, lists, word)
        elif not equals:
            _one_of([*_DRIVERS, "reset"], name, "the driver")
            if name != "reset":
                driver = name
            lists = {}
        elif name in (known := _DRIVERS[driver][1]):
            lists[name] = value
        else:
            hint = suggest(name, known) or f"; it takes --{', --'.join(known)}"
            raise ValueError(f"--{driver} does not take --{name} here{hint}")
    if word.startswith("-") or not found:
        raise ValueError("options need a problem after them, such as 384x384 or ic3ih8oc4kh3")
    return found


def with_own_id(entry: Entry, seen: dict[str, Entry]) -> Entry:
    """oneDNN's files give one name to several shapes. The later ones get a number."""
    ids = (entry["id"] if number == 1 else f"{entry['id']}_{number}" for number in count(1))
    return entry | {"id": next(each for each in ids if seen.setdefault(each, entry) == entry)}


def _joined(text: str) -> str:
    """A backslash continues a line. It continues a word too, unless a space ends that word."""
    return re.sub(r"(,?)([ \t]*)\\(?:\s+|$)", lambda found: found[1] or found[2], text)


def _expand(driver: str, lists: Options, descriptor: str) -> list[Entry]:
    make, defaults = _DRIVERS[driver]
    if driver != "conv":  # The shape stands in the id, and its name or its repeats do not.
        descriptor = re.sub(r"(?<=\d)(_?n.*|\*\d+)", "", descriptor)
    choices = [(lists.get(name) or usual).split(",") for name, usual in defaults.items()]
    if math.prod(map(len, choices)) > MOST_CASES:
        raise ValueError(f"the lists make more than {MOST_CASES} cases")
    made = (make(dict(zip(defaults, each, strict=True)), descriptor) for each in product(*choices))
    if not (found := [entry for entry in made if entry]):
        raise ValueError("--alpha and --beta do not suit the algorithm")
    for entry in found:
        entry["op"], entry["labels"]["family"] = f"dnn_{driver}", driver
    return found


def _one_of(known: Collection[str], typed: str, what: str) -> str:
    if (word := typed.lower().replace("-", "_")) not in known:
        raise ValueError(f"{what} may be {', '.join(known)}; not {typed!r}")
    return word


def _number(options: Options, name: str) -> float:
    if not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d)?", options[name]):
        raise ValueError(f"--{name} takes a number, not {options[name]!r}")
    return float(options[name])


def _batch(options: Options) -> int:
    if not options["mb"].isdecimal():
        raise ValueError(f"--mb takes a whole number, not {options['mb']!r}")
    return int(options["mb"])


def _unusual(driver: str, options: Options, *names: str) -> list[str]:
    """The parts of an id that tell these options from their defaults."""
    usual = _DRIVERS[driver][1]
    return [
        f"{name.removeprefix('attr-')}={options[name]}"
        for name in names
        if options[name].lower() != usual[name]
    ]


def _shape(descriptor: str) -> list[int]:
    if not re.fullmatch(r"[1-9]\d*(x[1-9]\d*){0,11}", descriptor):
        raise ValueError(f"{descriptor!r} is no shape: give up to 12 extents, as in 8x256x15x15")
    return list(map(int, descriptor.split("x")))


def _eltwise(options: Options, descriptor: str) -> Entry | None:
    """None if the coefficients do not suit the algorithm. benchdnn skips those too."""
    shape, dtype = _shape(descriptor), _one_of(_DTYPES, options["dt"], "--dt")
    shape[0] = _batch(options) or shape[0]
    algorithm, tag = _one_of(_COEFFICIENTS, options["alg"], "--alg"), options["tag"]
    direction = _one_of(["fwd_d", "fwd_i"], options["dir"], "--dir")
    _one_of(["false"], options["inplace"], "--inplace")
    alpha, beta = _number(options, "alpha"), _number(options, "beta")
    wrong = (algorithm == "clip" and alpha > beta) or (algorithm.endswith("_dst") and alpha < 0)
    if wrong or any([alpha, beta][_COEFFICIENTS[algorithm] :]):
        return None
    memory = {
        "shape": [memory_size(shape, letters(tag, len(shape)))],
        "dtype": "f32",
        "kind": "positive" if algorithm in ("log", "sqrt", "sqrt_dst") else "normal",
        "scale": 1 if dtype in _FLOATS else _SATURATING,
    }
    options = options | {"alpha": f"{alpha:g}", "beta": f"{beta:g}", "dir": direction}
    name = [algorithm, *_unusual("eltwise", options, "alpha", "beta", "dir")]
    return {
        "id": "_".join([*name, dtype, tag, "x".join(map(str, shape))]),
        "inputs": [memory],
        "params": {"shape": shape, "dtype": dtype, "tag": letters(tag, len(shape))}
        | {"algorithm": algorithm, "alpha": alpha, "beta": beta}
        | {"propagation": _PROPAGATIONS[direction]},
        "tolerance": _TOLERANCES.get(dtype),
        "labels": _labels(" ".join([*name, tag]), [dtype], shape),
    }


def _reorder(options: Options, descriptor: str) -> Entry:
    shape, typed = _shape(descriptor), [options["stag"], options["dtag"]]
    dtypes = [_one_of(_DTYPES, options[name], f"--{name}") for name in ("sdt", "ddt")]
    tags = [letters(tag, len(shape)) for tag in typed]
    return {
        "id": "_".join(["reorder", dtypes[0], typed[0], "to", dtypes[1], typed[1], descriptor]),
        "inputs": [{"shape": [memory_size(shape, tags[0])], "dtype": "f32", "scale": _SATURATING}],
        "params": {"shape": shape, "dtypes": dtypes, "tags": tags}
        | {"transposition": transposition(shape, tags)},
        "labels": _labels(f"reorder {typed[0]} to {typed[1]}", dtypes, shape),
    }


def _conv(options: Options, descriptor: str) -> Entry:
    text, _, name = descriptor.partition("n")
    if not re.fullmatch(r"((g|mb|[io]c|[iokspd][dhw])\d+|_)+", text):
        raise ValueError(f"{descriptor!r} is no convolution, such as mb2ic3ih224oc64kh7sh2ph3")
    sizes = {key: int(number) for key, number in re.findall(r"([a-z]+)(\d+)", text)}
    groups, batch = sizes.get("g", 1), _batch(options) or sizes.get("mb", 2)
    if not (groups and batch) or any(not sizes.get(c) or sizes[c] % groups for c in ("ic", "oc")):
        raise ValueError("mb and g must be positive, and ic and oc positive multiples of g")
    extents, kernel, strides, dilations, padding = map(list, zip(*_spatial(sizes), strict=True))
    shapes = [[batch, sizes["ic"], *extents], [sizes["oc"], sizes["ic"] // groups, *kernel]]

    direction = _one_of(_PROPAGATIONS, options["dir"], "--dir")
    algorithm = _one_of(["direct", "wino", "auto"], options["alg"], "--alg")
    fpmath = _one_of(["strict", *_TOLERANCES], options["attr-fpmath"], "--attr-fpmath")
    dtypes = [_one_of(_FLOATS, each, "a convolution's --dt") for each in options["dt"].split(":")]
    if len(dtypes) == 1:
        dtypes *= 3
    if len(dtypes) != 3:
        raise ValueError("--dt takes one type, or three as in bf16:bf16:f32")
    ranks = {
        "stag": len(shapes[0]),
        "wtag": len(shapes[1]) + ("g" in sizes),
        "dtag": len(shapes[0]),
    }
    tags = ["any" if options[o] == "any" else letters(options[o], n) for o, n in ranks.items()]
    unusual = _unusual("conv", options, "dt", *ranks, "alg", "attr-fpmath", "mb")
    words = [re.sub(r"\*\d+$", "", name) or text.strip("_"), direction, *unusual]
    if direction == "fwd_b":
        shapes.append([sizes["oc"]])  # The bias.
    return {
        "id": "_".join(["conv", *words]),
        "inputs": [{"shape": shape, "dtype": "f32"} for shape in shapes],
        "params": {"dtypes": dtypes, "tags": tags, "algorithm": algorithm, "fpmath": fpmath}
        | {"strides": strides, "dilations": dilations, "padding": padding}
        | {"groups": sizes.get("g"), "propagation": _PROPAGATIONS[direction]},
        "tolerance": max(_TOLERANCES.get(each, 0) for each in (fpmath, dtypes[2])) or None,
        "labels": _labels(" ".join(["conv", *words]), dtypes, shapes[0]),
    }


def _spatial(sizes: dict[str, int]) -> list[tuple[int, int, int, int, list[int]]]:
    """Along each axis: the source's extent, the kernel's, the stride, dilation and padding."""
    given = "".join(axis for axis in "dhw" if any(sizes.get(f"{k}{axis}") for k in "iok"))
    if not (axes := {"d": "ddd", "h": "hh", "w": "w", "hw": "hw", "dhw": "dhw"}.get(given)):
        raise ValueError("give sizes along d, h or w alone, along h and w, or along all three")
    for key, size in sizes.items():
        default = 1 if key[0] == "s" else 0
        if key[-1] in set("dhw") - set(given) and size != default:
            raise ValueError(f"{key} needs i{key[-1]} and k{key[-1]} beside it")
    found = []
    for axis in axes:
        extent, kernel, out = (sizes.get(f"{key}{axis}", 0) for key in "iko")
        stride, dilation = sizes.get(f"s{axis}", 1), sizes.get(f"d{axis}", 0) + 1
        if not (extent and kernel and stride):
            raise ValueError(f"i{axis}, k{axis} and s{axis} must be positive")
        spare, before = extent - (kernel - 1) * dilation - 1, sizes.get(f"p{axis}")
        if not out:
            before = before or 0
            out = (spare + 2 * before) // stride + 1
        both = (out - 1) * stride - spare
        before = int(both / 2) if before is None else before
        if out < 1 or before < 0 or both - before <= -stride:
            raise ValueError(f"the sizes along {axis} do not fit one another")
        found.append((extent, kernel, stride, dilation, [before, both - before]))
    return found


def _labels(operation: str, dtypes: Sequence[str], shape: Sequence[int]) -> dict[str, str]:
    dtype = ":".join(dtypes) if len(set(dtypes)) > 1 else dtypes[0]
    return {"operation": operation, "dtype": dtype, "shape": "×".join(map(str, shape))}


_DRIVERS: dict[str, tuple[Callable[[Options, str], Entry | None], Options]] = {
    "conv": (
        _conv,
        {"dir": "fwd_b", "dt": "f32", "alg": "direct", "attr-fpmath": "strict", "mb": "0"}
        | dict.fromkeys(["stag", "wtag", "dtag"], "any"),
    ),
    "eltwise": (
        _eltwise,
        {"dir": "fwd_d", "dt": "f32", "tag": "abx", "alg": "relu", "inplace": "false"}
        | dict.fromkeys(["alpha", "beta", "mb"], "0"),
    ),
    "reorder": (_reorder, {"sdt": "f32", "ddt": "f32", "stag": "abx", "dtag": "abx"}),
}
"""Each with its options and their defaults."""

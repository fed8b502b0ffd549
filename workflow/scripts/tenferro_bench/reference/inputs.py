"""Seeded inputs. All are dense and of full rank, unless a broadcast view says otherwise."""

import math

import numpy as np

from ..model.fingerprint import fingerprint
from ..model.task import Dtype, Input, Workload
from .families import Array, adjoint

DTYPES: dict[Dtype, str] = {
    "f32": "float32",
    "f64": "float64",
    "c32": "complex64",
    "c64": "complex128",
    "i64": "int64",
}


def generator(workload: Workload, purpose: str) -> np.random.Generator:
    return np.random.default_rng(int(fingerprint(workload.inputs, purpose), 16))


def make_inputs(workload: Workload) -> list[Array]:
    random = generator(workload, "inputs")
    return [_make(recipe, random, workload.inputs[0]) for recipe in workload.inputs]


def normal(random: np.random.Generator, shape: tuple[int, ...], dtype: np.dtype) -> Array:
    values: Array = random.standard_normal(shape)
    if dtype.kind == "c":
        values = values + 1j * random.standard_normal(shape)
    return np.asarray(values, dtype)


def _make(recipe: Input, random: np.random.Generator, first: Input) -> Array:
    dtype = np.dtype(DTYPES[recipe.dtype])
    if recipe.kind == "indices":
        return random.integers(math.prod(first.shape), size=recipe.shape, dtype=np.int64)
    values = normal(random, recipe.shape, dtype)
    if recipe.kind == "positive":
        # Nothing cancels, so a long contraction keeps both its size and its accuracy.
        values = random.uniform(0.5, 1.5, recipe.shape)
        if recipe.is_complex:
            values = values * np.exp(1j * random.uniform(-0.3, 0.3, recipe.shape))
    elif recipe.kind == "half_spectrum":
        values[..., [0, -1]] = values[..., [0, -1]].real  # As in any real signal of even length.
    elif recipe.kind != "normal":
        # Random singular vectors around singular values from 1 to 2.
        left, _, right = np.linalg.svd(values, full_matrices=False)
        scaled = left * np.linspace(1, 2, left.shape[-1])
        values = scaled @ (adjoint(left) if recipe.kind == "spd" else right)
        if recipe.kind == "spd":
            values = (values + adjoint(values)) / 2
    if recipe.view == "broadcast":
        values = np.broadcast_to(values[..., :1], recipe.shape)
    return np.array(values * recipe.scale, dtype, order="C")


def strides(recipe: Input) -> list[int] | None:
    """The strides of the input's view, in elements."""
    shape, axes = recipe.shape, range(len(recipe.shape))
    col_major = [math.prod(shape[:axis]) for axis in axes]
    match recipe.view:
        case None:
            return None
        case "col_major_contiguous":
            return col_major
        case "row_major_contiguous":
            return [math.prod(shape[axis + 1 :]) for axis in axes]
        case "strided":  # Every second element along each axis.
            return [col_major[axis] * 2 ** (axis + 1) for axis in axes]
        case "broadcast":
            return [*col_major[:-1], 0]

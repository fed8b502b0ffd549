"""Seeded inputs. All are dense and of full rank, unless their recipe says otherwise."""

import math

import numpy as np

from ..model import defaults
from ..model.fingerprint import fingerprint
from ..model.task import Dtype, Input, Workload
from .families import Array, adjoint

DTYPES: dict[Dtype, str] = {
    "f32": "float32",
    "f64": "float64",
    "c32": "complex64",
    "c64": "complex128",
    "i64": "int64",
    "bool": "bool",
}


def generator(*seed: object) -> np.random.Generator:
    return np.random.default_rng(int(fingerprint(*seed), 16))


def input_name(workload: Workload, index: int) -> str:
    """Inputs of one name hold the same values, so that large cases can share their files."""
    recipe = _bounded(workload, index)
    twins = sum(other.shape == recipe.shape for other in workload.inputs[:index])
    return fingerprint(seed_of(recipe), twins)


def seed_of(recipe: Input) -> dict[str, object]:
    """Only the fields in use count, so that a release with a new field draws the same values."""
    fields = recipe.model_dump(mode="json").items()
    return {name: value for name, value in fields if (name, value) not in defaults.INPUT.items()}


def make_input(workload: Workload, index: int) -> Array:
    recipe = _bounded(workload, index)
    values = _draw(recipe, generator(input_name(workload, index)))
    if recipe.view == "broadcast":
        values = np.broadcast_to(values[..., :1], recipe.shape)
    if (recipe.scale, recipe.offset) != (1, 0):
        values = values * recipe.scale + recipe.offset
    return np.asarray(values, DTYPES[recipe.dtype], order="C")


def make_inputs(workload: Workload) -> list[Array]:
    return [make_input(workload, index) for index in range(len(workload.inputs))]


def normal(random: np.random.Generator, shape: tuple[int, ...], dtype: np.dtype) -> Array:
    if dtype.kind == "c":
        return np.asarray(random.standard_normal((*shape, 2)).view(complex)[..., 0], dtype)
    return np.asarray(random.standard_normal(shape), dtype)


def _bounded(workload: Workload, index: int) -> Input:
    recipe = workload.inputs[index]
    if recipe.kind != "indices" or recipe.below:
        return recipe
    return recipe.model_copy(update={"below": math.prod(workload.inputs[0].shape)})


def _draw(recipe: Input, random: np.random.Generator) -> Array:
    shape = recipe.shape
    if recipe.kind == "indices":
        return np.asarray(random.integers(recipe.below or 1, size=shape, dtype=np.int64))
    if recipe.kind == "causal":
        return np.broadcast_to(np.tri(shape[-2], shape[-1]) > 0, shape)
    if recipe.dtype == "bool":
        return np.asarray(random.integers(2, size=shape, dtype=bool))
    if recipe.kind == "positive":
        # Nothing cancels, so a long contraction keeps both its size and its accuracy.
        sizes = np.asarray(random.uniform(0.5, 1.5, shape))
        return sizes * np.exp(1j * random.uniform(-0.3, 0.3, shape)) if recipe.is_complex else sizes

    values = normal(random, shape, np.dtype(DTYPES[recipe.dtype]))
    match recipe.kind:
        case "half_spectrum":
            values[..., [0, -1]] = values[..., [0, -1]].real  # As in a real signal of even length.
        case "lower" | "unit_lower":
            # With larger entries, the condition would grow exponentially with the order.
            order = shape[-1]
            diagonal = np.linspace(1, 2 if recipe.kind == "lower" else 1, order)
            values = np.tril(values, -1) / (4 * math.sqrt(order)) + np.diag(diagonal)
        case "well_conditioned":
            left, _, right = np.linalg.svd(values, full_matrices=False)
            values = left * np.linspace(1, 2, left.shape[-1]) @ right
        case "spd":
            vectors = np.linalg.qr(values).Q
            values = vectors * np.linspace(1, 2, shape[-1]) @ adjoint(vectors)
            values = (values + adjoint(values)) / 2
    return values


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
        case "padded":  # One element between neighbours on the last axis.
            return [*col_major[:-1], col_major[-1] + 1]
        case "broadcast":
            return [*col_major[:-1], 0]

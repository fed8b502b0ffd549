"""Layers of a network. Each works along the last axis, and is computed in double precision."""

import numpy as np

from . import Array, multiplying


def linear(values: Array, weight: Array) -> list[Array]:
    """`weight` has a row for each feature of the output."""
    return [values @ weight.T]


def decode_block(values: Array, weight: Array, *, heads: int) -> list[Array]:
    """Five steps with an output each: project, add, gate, split into heads, put those first."""
    projected = values @ weight.T
    gated = (summed := projected + values) * values
    split = gated.reshape(len(values), heads, -1)
    return [projected, summed, gated, split, split.swapaxes(0, 1)]


def mean(values: Array) -> list[Array]:
    return _like(values, _wide(values).mean(-1))


def layer_norm(values: Array, weight: Array, bias: Array, *, eps: float) -> list[Array]:
    centred = _wide(values) - _wide(values).mean(-1, keepdims=True)
    return _like(values, rms_norm(centred, weight, eps=eps)[0] + bias)


def rms_norm(values: Array, weight: Array, *, eps: float) -> list[Array]:
    squares = (_wide(values) ** 2).mean(-1, keepdims=True)
    return _like(values, values / np.sqrt(squares + eps) * weight)


def softmax(values: Array) -> list[Array]:
    return _like(values, np.exp(log_softmax(_wide(values))[0]))


def log_softmax(values: Array) -> list[Array]:
    return _like(values, values - np.logaddexp.reduce(_wide(values), -1, keepdims=True))


def masked_softmax(values: Array, mask: Array) -> list[Array]:
    """Over the elements where `mask` is true. The others are zero."""
    return softmax(np.where(mask, values, -np.inf))


def erf(values: Array) -> list[Array]:
    import scipy.special  # Slow to import, and few references need it.

    return _like(values, scipy.special.erf(_wide(values)))


def sigmoid(values: Array) -> list[Array]:
    return _like(values, np.exp(-np.logaddexp(0, -_wide(values))))


def silu(values: Array) -> list[Array]:
    return _like(values, values * sigmoid(_wide(values))[0])


def softplus(values: Array) -> list[Array]:
    return _like(values, np.logaddexp(0, _wide(values)))


def gelu(values: Array) -> list[Array]:
    return _like(values, values * (1 + erf(_wide(values) / np.sqrt(2))[0]) / 2)


def gelu_tanh(values: Array) -> list[Array]:
    x = _wide(values)
    return _like(values, x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))) / 2)


def _wide(values: Array) -> Array:
    return values.astype(np.float64)


def _like(values: Array, result: Array) -> list[Array]:
    return [result.astype(values.dtype)]


COSTS = {"linear": lambda values, weight: multiplying(values, weight.shape[0])}

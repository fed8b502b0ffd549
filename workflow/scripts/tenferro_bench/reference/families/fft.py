"""Transforms along the last axis. Only the inverses divide by the length."""

import math

import numpy as np

from . import Array, Cost


def fft(values: Array) -> list[Array]:
    return [np.fft.fft(values)]


def ifft(spectrum: Array) -> list[Array]:
    return [np.fft.ifft(spectrum)]


def rfft(values: Array) -> list[Array]:
    return [np.fft.rfft(values)]


def irfft(half_spectrum: Array) -> list[Array]:
    """To an even length."""
    return [np.fft.irfft(half_spectrum)]


def _nominal(factor: float, shape: tuple[int, ...], length: int) -> Cost:
    """The customary count, whatever the algorithm: 5 n log2 n, or half of it for real data."""
    return Cost(flops=round(factor * math.prod(shape[:-1]) * length * math.log2(length)))


COSTS = {
    "fft": lambda x: _nominal(5, x.shape, x.shape[-1]),
    "ifft": lambda x: _nominal(5, x.shape, x.shape[-1]),
    "rfft": lambda x: _nominal(2.5, x.shape, x.shape[-1]),
    "irfft": lambda x: _nominal(2.5, x.shape, 2 * (x.shape[-1] - 1)),
}

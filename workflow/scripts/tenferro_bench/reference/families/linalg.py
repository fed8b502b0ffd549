import numpy as np

from . import Array


def solve(matrix: Array, rhs: Array) -> list[Array]:
    return [np.linalg.solve(matrix, rhs)]

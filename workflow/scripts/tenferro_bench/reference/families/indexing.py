from . import Array


def take(values: Array, indices: Array) -> list[Array]:
    """Of a vector."""
    return [values.take(indices)]

from . import Array


def sum(values: Array) -> list[Array]:
    """Over every axis."""
    return [values.sum()]

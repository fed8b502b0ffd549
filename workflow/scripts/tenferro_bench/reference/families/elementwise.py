from . import Array, Cost


def add(lhs: Array, rhs: Array) -> list[Array]:
    return [lhs + rhs]


def add_chain(lhs: Array, rhs: Array, *, length: int) -> list[Array]:
    """Adds `rhs` again and again, each time to the sum before."""
    return [lhs + length * rhs]


GRADIENTS = {
    "add": lambda cotangent, lhs, rhs: [cotangent, cotangent],
    "add_chain": lambda cotangent, lhs, rhs, length: [cotangent, length * cotangent],
}
COSTS = {"add": lambda lhs, rhs: Cost(traffic_bytes=2 * lhs.bytes + rhs.bytes)}

import numpy as np

from . import Array


def einsum(*operands: Array, subscripts: str) -> list[Array]:
    return [np.einsum(subscripts, *operands, optimize=True)]


def _einsum_gradients(cotangent: Array, *operands: Array, subscripts: str) -> list[Array]:
    """An einsum is linear in each operand, so that operand's gradient contracts all the rest."""
    inputs, output = subscripts.split("->")
    terms = list(zip(inputs.split(","), operands, strict=True))
    gradients = []
    for index, (labels, operand) in enumerate(terms):
        # The ones keep an axis that no other term names.
        rest = [*terms[:index], (labels, np.ones_like(operand)), *terms[index + 1 :]]
        adjoint = f"{','.join(labels for labels, _ in rest)},{output}->{labels}"
        gradients += einsum(*(term.conj() for _, term in rest), cotangent, subscripts=adjoint)
    return gradients


GRADIENTS = {"einsum": _einsum_gradients}

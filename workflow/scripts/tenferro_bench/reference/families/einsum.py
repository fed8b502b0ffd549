import numpy as np
import opt_einsum

from ...model.task import Input
from . import Array, Cost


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


def _cost(*operands: Input, subscripts: str) -> Cost:
    shapes = [operand.shape for operand in operands]
    plan = opt_einsum.contract_path(subscripts, *shapes, shapes=True)[1]
    # Only a plain product of two has no cheaper order, and nothing to sum beforehand.
    product = len(operands) == 2 and all(subscripts.count(k) > 1 for k in subscripts if k.isalpha())
    return Cost(
        least_flops=int(plan.opt_cost) // 2 if product else 0,
        working_bytes=int(plan.largest_intermediate) * operands[0].item_bytes,
    )


COSTS = {"einsum": _cost}
GRADIENTS = {"einsum": _einsum_gradients}

from functools import partial

import torch
from prepared import Prepared

from .. import Call, Tensor


def _into(call: Call) -> Call:
    def prepare(inputs: list[Tensor]) -> Prepared:
        destination = call(*inputs)
        return Prepared(partial(call, out=destination), reset=lambda: destination.fill_(torch.nan))

    return prepare


def copy_into(inputs: list[Tensor]) -> Prepared:
    destination = inputs[0].clone()
    return Prepared(destination.copy_, reset=lambda: destination.fill_(torch.nan))


def matmul_accumulate(inputs: list[Tensor]) -> Prepared:
    *factors, start = inputs
    destination = start.clone()
    return Prepared(destination.addmm_, factors, reset=lambda: destination.copy_(start))


OPERATIONS = {
    "add_into": _into(torch.add),
    "conj_into": _into(torch.conj_physical),
    "copy_into": copy_into,
    "divide_into": _into(torch.divide),
    "matmul_accumulate": matmul_accumulate,
    "matmul_into": _into(torch.matmul),
    "multiply_into": _into(torch.multiply),
    "negative_into": _into(torch.negative),
    "subtract_into": _into(torch.subtract),
}

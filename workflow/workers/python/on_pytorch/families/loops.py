from functools import partial

import torch
from prepared import Prepared

from .. import Call, Tensor


def _each(call: Call) -> Call:
    def prepare(inputs: list[Tensor]) -> Prepared:
        pairs = [(lhs.clone(), rhs.clone()) for lhs, rhs in zip(*inputs, strict=True)]
        return Prepared(lambda *_: [call(lhs, rhs) for lhs, rhs in pairs], collect=torch.stack)

    return prepare


OPERATIONS = {
    "matmul_each": _each(torch.matmul),
    "solve_each": _each(lambda matrix, rhs: torch.linalg.solve_ex(matrix, rhs)[0]),
    "solve_triangular_each": _each(partial(torch.linalg.solve_triangular, upper=False)),
}

from functools import partial

import torch
from prepared import namesakes

OPERATIONS = {
    **namesakes(torch, "matmul vdot"),
    "matmul_conj": lambda _: lambda lhs, rhs: torch.matmul(lhs.conj(), rhs),
    "tensordot": lambda _: partial(torch.tensordot, dims=1),
}

from functools import reduce

import torch
from prepared import namesakes

from .. import Call, Tensor


def log1p_exp_mul(inputs: list[Tensor]) -> Call:
    """The first result is overwritten, unless the product is larger or of another type."""
    if len({(each.shape, each.dtype) for each in inputs}) > 1:
        return lambda lhs, rhs: lhs.log1p().exp_() * rhs
    return lambda lhs, rhs: lhs.log1p().exp_().mul_(rhs)


OPERATIONS = {
    **namesakes(torch, "abs cos exp expm1 log log1p negative rsqrt sign sin sqrt tanh"),
    **namesakes(torch, "add clip divide fmod less maximum minimum multiply subtract where"),
    "add_chain": lambda _, length: lambda lhs, rhs: reduce(torch.add, [rhs] * length, lhs),
    "conj": lambda _: torch.conj_physical,
    "log1p_exp_mul": log1p_exp_mul,
    "power": lambda _: torch.pow,
    "tanh_chain": lambda _, length: lambda x: reduce(lambda y, _: y.tanh(), range(length), x),
}

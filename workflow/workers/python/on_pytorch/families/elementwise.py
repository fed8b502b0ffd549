from functools import reduce

import torch
from prepared import namesakes

OPERATIONS = {
    **namesakes(torch, "abs cos exp expm1 log log1p negative rsqrt sign sin sqrt tanh"),
    **namesakes(torch, "add clip divide fmod less maximum minimum multiply subtract where"),
    "add_chain": lambda _, length: lambda lhs, rhs: reduce(torch.add, [rhs] * length, lhs),
    "conj": lambda _: torch.conj_physical,
    "log1p_exp_mul": lambda _: lambda lhs, rhs: lhs.log1p().exp() * rhs,
    "power": lambda _: torch.pow,
    "tanh_chain": lambda _, length: lambda x: reduce(lambda y, _: y.tanh(), range(length), x),
}

from functools import reduce

import torch

OPERATIONS = {
    "add": lambda _: torch.add,
    "add_chain": lambda _, length: lambda lhs, rhs: reduce(torch.add, [rhs] * length, lhs),
}

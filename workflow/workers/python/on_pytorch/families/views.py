"""A method such as `Tensor.view` takes longer to parse a list than its function does."""

import torch

OPERATIONS = {
    "broadcast_view": lambda _, shape: lambda x: torch.broadcast_to(x, shape),
    "reshape_view": lambda _, shape: lambda x: torch.reshape(x, shape),
    "slice_view": lambda _, start, stop, step: lambda x: x[start:stop:step],
    "transpose_view": lambda _: torch.t,
}

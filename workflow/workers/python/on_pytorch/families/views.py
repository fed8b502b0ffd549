import torch

OPERATIONS = {
    "broadcast_view": lambda _, shape: lambda x: x.expand(shape),
    "reshape_view": lambda _, shape: lambda x: x.view(shape),
    "slice_view": lambda _, start, stop, step: lambda x: x[start:stop:step],
    "transpose_view": lambda _: torch.t,
}

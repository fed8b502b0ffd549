import torch

# An einsum may return a permuted view, which has done none of the moving.
OPERATIONS = {
    "einsum": lambda _, subscripts: lambda *inputs: torch.einsum(subscripts, *inputs).contiguous()
}

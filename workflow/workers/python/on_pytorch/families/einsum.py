import torch

from .. import Call, Tensor


def einsum(inputs: list[Tensor], subscripts: str) -> Call:
    """An einsum may return a permuted view, which has done none of the moving."""
    if len(inputs) < 3:
        return lambda *x: torch.einsum(subscripts, *x).contiguous()
    import opt_einsum  # Most cases do not need it.

    # `torch.einsum` would search in every call, where tenferro keeps its plan and JAX compiles it.
    steps = opt_einsum.contract_path(subscripts, *(x.shape for x in inputs), shapes=True)[0]
    pairwise = all(len(step) == 2 for step in steps)
    path = [operand for step in steps for operand in step] if pairwise else None
    # This is the call that `torch.einsum` ends in, and the only one that takes a path.
    return lambda *x: torch._VF.einsum(subscripts, x, path=path).contiguous()


OPERATIONS = {"einsum": einsum}

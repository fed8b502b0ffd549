import torch

from .. import Call, Tensor


def contract(inputs: list[Tensor], subscripts: str, path: list[list[int]]) -> Call:
    import opt_einsum  # No other family needs it.

    shapes = [tensor.shape for tensor in inputs]
    expression = opt_einsum.contract_expression(subscripts, *shapes, optimize=path or [[0]])
    if not path and expression(*inputs, backend="torch").data_ptr() == inputs[0].data_ptr():
        row_major = torch.contiguous_format
        return lambda *x: expression(*x, backend="torch").clone(memory_format=row_major)
    # The last step may leave a permuted view, which has done none of the moving.
    return lambda *x: expression(*x, backend="torch").contiguous()


OPERATIONS = {"contract": contract}

import opt_einsum

from .. import Call, Tensor


def contract(inputs: list[Tensor], subscripts: str, path: list[list[int]]) -> Call:
    shapes = [array.shape for array in inputs]
    expression = opt_einsum.contract_expression(subscripts, *shapes, optimize=path or [[0]])
    # The public call on the jax backend would jit by itself, and return a NumPy array.
    return lambda *x: expression._contract(x, backend="jax")


OPERATIONS = {"contract": contract}

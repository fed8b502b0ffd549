import torch

from .. import Call, Tensor


def _step(subscripts: str, is_a_product: bool) -> Call:
    """The calls that opt_einsum would make, without the work on strings that it repeats."""
    if not is_a_product:
        # This is the call that `torch.einsum` ends in.
        return lambda *x: torch._VF.einsum(subscripts, x)
    lhs, rhs, result = subscripts.replace("->", ",").split(",")
    summed = [label for label in lhs if label in rhs]
    dims = [[side.index(label) for label in summed] for side in (lhs, rhs)]
    kept = [label for label in lhs + rhs if label not in summed]
    if kept == list(result):
        return lambda x, y: torch.tensordot(x, y, dims)
    order = [kept.index(label) for label in result]
    return lambda x, y: torch.permute(torch.tensordot(x, y, dims), order)


def contract(inputs: list[Tensor], subscripts: str, path: list[list[int]]) -> Call:
    import opt_einsum  # No other family needs it.

    shapes = [tensor.shape for tensor in inputs]
    expression = opt_einsum.contract_expression(subscripts, *shapes, optimize=path or [[0]])
    in_letters = opt_einsum.parser.convert_to_valid_einsum_chars
    steps = [
        (places, _step(in_letters(own), bool(blas) and "EINSUM" not in blas))
        for places, _, own, _, blas in expression.contraction_list
    ]

    def replay(*given: Tensor) -> Tensor:
        operands = list(given)
        for places, step in steps:
            operands.append(step(*[operands.pop(place) for place in places]))
        # The last step may leave a permuted view, which has done none of the moving.
        return operands[0].contiguous()

    if not path and replay(*inputs).data_ptr() == inputs[0].data_ptr():
        return lambda x: replay(x).clone()
    return replay


OPERATIONS = {"contract": contract}

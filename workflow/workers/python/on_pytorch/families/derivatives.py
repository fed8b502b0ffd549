import torch
from prepared import is_spelt
from torch.autograd import forward_ad

from .. import Call, Tensor, allow_derivatives


def _total(factors: tuple[Tensor, ...]) -> Tensor:
    return factors[-2].sum() + factors[-1].sum()


_LOSSES: dict[str, Call] = {
    "eigh": lambda matrix: torch.linalg.eigvalsh(matrix).sum(),
    "lu": lambda matrix: _total(torch.linalg.lu(matrix)),
    "matmul": lambda lhs, rhs: torch.matmul(lhs, rhs).sum(),
    "qr": lambda matrix: _total(torch.linalg.qr(matrix)),
    "solve": lambda matrix, rhs: torch.linalg.solve(matrix, rhs).sum(),
    "svd_s": lambda matrix: torch.linalg.svdvals(matrix).sum(),
}


def _reverse(inputs: list[Tensor], sum_of: str, wanted: int) -> Call:
    allow_derivatives(inputs)
    loss = _LOSSES[sum_of]
    for tensor in inputs[:wanted]:
        tensor.requires_grad_()

    def call(*leaves: Tensor) -> tuple[Tensor, ...]:
        # Unlike Tensor.backward, this leaves nothing to accumulate or to reset.
        value = loss(*leaves)
        return value, *torch.autograd.grad(value, leaves[:wanted])

    return call


def vjp(inputs: list[Tensor], sum_of: str, spelling: str | None = None) -> Call:
    if not is_spelt(spelling, "torch.func"):
        return _reverse(inputs, sum_of, 1)
    allow_derivatives(inputs)
    loss, one = _LOSSES[sum_of], inputs[0].new_ones(())

    def call(matrix: Tensor, *fixed: Tensor) -> tuple[Tensor, ...]:
        value, pull_back = torch.func.vjp(lambda matrix: loss(matrix, *fixed), matrix)
        return value, *pull_back(one)

    return call


def jvp(inputs: list[Tensor], sum_of: str, spelling: str | None = None) -> Call:
    allow_derivatives(inputs)
    loss = _LOSSES[sum_of]
    if is_spelt(spelling, "torch.func"):
        return lambda matrix, *rest: torch.func.jvp(
            lambda matrix: loss(matrix, *rest[:-1]), (matrix,), rest[-1:]
        )

    def call(matrix: Tensor, *rest: Tensor) -> tuple[Tensor, ...]:
        with forward_ad.dual_level():
            dual = forward_ad.make_dual(matrix, rest[-1])
            return tuple(forward_ad.unpack_dual(loss(dual, *rest[:-1])))

    return call


OPERATIONS = {
    "backward": lambda inputs, sum_of: _reverse(inputs, sum_of, len(inputs)),
    "jvp": jvp,
    "loss": lambda _, sum_of: _LOSSES[sum_of],
    "vjp": vjp,
}

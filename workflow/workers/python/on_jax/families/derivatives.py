import jax
import jax.numpy as jnp
import jax.scipy.linalg
from prepared import Prepared

from .. import WITH_VECTORS, Call, Tensor


def _total(factors: tuple[Tensor, ...]) -> Tensor:
    return factors[-2].sum() + factors[-1].sum()


_LOSSES: dict[str, Call] = {
    "eigh": lambda matrix: jnp.linalg.eigh(matrix, symmetrize_input=False)[0].sum(),
    "lu": lambda matrix: _total(jax.scipy.linalg.lu(matrix)),
    "matmul": lambda lhs, rhs: jnp.matmul(lhs, rhs).sum(),
    "qr": lambda matrix: _total(jnp.linalg.qr(matrix)),
    "solve": lambda matrix, rhs: jnp.linalg.solve(matrix, rhs).sum(),
    "svd_s": lambda matrix: jnp.linalg.svd(matrix, compute_uv=False).sum(),
}


def _reverse(sum_of: str, wanted: int) -> Call:
    both = jax.value_and_grad(_LOSSES[sum_of], argnums=tuple(range(wanted)))
    return lambda *inputs: jax.tree.leaves(both(*inputs))


def primal(_: list[Tensor], sum_of: str) -> Prepared:
    return Prepared(_LOSSES[sum_of], note=WITH_VECTORS if sum_of == "eigh" else "")


def jvp(_: list[Tensor], sum_of: str) -> Call:
    loss = _LOSSES[sum_of]
    return lambda matrix, *rest: jax.jvp(
        lambda matrix: loss(matrix, *rest[:-1]), (matrix,), rest[-1:]
    )


OPERATIONS = {
    "backward": lambda inputs, sum_of: _reverse(sum_of, len(inputs)),
    "jvp": jvp,
    "loss": primal,
    "vjp": lambda _, sum_of: _reverse(sum_of, 1),
}

from functools import partial

import jax.numpy as jnp
from prepared import namesakes

OPERATIONS = {
    **namesakes(jnp, "matmul vdot"),
    "matmul_conj": lambda _: lambda lhs, rhs: jnp.matmul(lhs.conj(), rhs),
    "tensordot": lambda _: partial(jnp.tensordot, axes=1),
}

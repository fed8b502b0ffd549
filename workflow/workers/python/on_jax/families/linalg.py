from functools import partial

import jax.numpy as jnp

OPERATIONS = {
    # By default JAX averages the input with its adjoint, which no other library does.
    "eigh": lambda _: partial(jnp.linalg.eigh, symmetrize_input=False),
    "qr": lambda _: jnp.linalg.qr,
    "solve": lambda _: jnp.linalg.solve,
    "svd": lambda _: partial(jnp.linalg.svd, full_matrices=False),
}

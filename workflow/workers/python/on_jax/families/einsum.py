from functools import partial

import jax.numpy as jnp

OPERATIONS = {"einsum": lambda _, subscripts: partial(jnp.einsum, subscripts)}

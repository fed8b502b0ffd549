from functools import reduce

import jax.numpy as jnp

OPERATIONS = {
    "add": lambda _: jnp.add,
    "add_chain": lambda _, length: lambda lhs, rhs: reduce(jnp.add, [rhs] * length, lhs),
}

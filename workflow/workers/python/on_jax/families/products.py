import jax.numpy as jnp

OPERATIONS = {"matmul": lambda _: jnp.matmul}

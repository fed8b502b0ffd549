import jax.numpy as jnp

OPERATIONS = {"sum": lambda _: jnp.sum}

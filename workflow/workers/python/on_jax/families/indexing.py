import jax.numpy as jnp

OPERATIONS = {"take": lambda _: jnp.take}

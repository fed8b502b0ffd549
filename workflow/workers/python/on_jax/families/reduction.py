from functools import partial

import jax.numpy as jnp

from .. import Call


def _reducing(call: Call) -> Call:
    return lambda _, axis=None: partial(call, axis=axis)


OPERATIONS = {name: _reducing(getattr(jnp, name)) for name in ("max", "min", "prod", "sum")}

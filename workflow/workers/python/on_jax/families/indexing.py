from functools import partial

import jax.numpy as jnp
from jax import lax
from prepared import namesakes

OPERATIONS = {
    **namesakes(jnp, "flip take"),
    "concatenate": lambda _: lambda *parts: jnp.concatenate(parts),
    "dynamic_slice": lambda _, size: lambda x, start: lax.dynamic_slice(x, start, [size]),
    "dynamic_update_slice": lambda _: lax.dynamic_update_slice,
    "pad": lambda _, width: partial(jnp.pad, pad_width=width),
    "scatter_add": lambda _: lambda x, indices, updates: x.at[indices].add(updates),
    "slice": lambda _, start, stop, step: lambda x: lax.slice(x, [start], [stop], [step]),
    "take_along_axis": lambda _: partial(jnp.take_along_axis, axis=-2),
}

from functools import reduce

import jax
import jax.numpy as jnp
from prepared import namesakes

OPERATIONS = {
    **namesakes(jnp, "abs conj cos exp expm1 log log1p negative sign sin sqrt tanh"),
    **namesakes(jnp, "add clip divide fmod less maximum minimum multiply power subtract where"),
    "add_chain": lambda _, length: lambda lhs, rhs: reduce(jnp.add, [rhs] * length, lhs),
    "log1p_exp_mul": lambda _: lambda lhs, rhs: jnp.exp(jnp.log1p(lhs)) * rhs,
    "rsqrt": lambda _: jax.lax.rsqrt,
    "tanh_chain": lambda _, length: lambda x: reduce(lambda y, _: jnp.tanh(y), range(length), x),
}

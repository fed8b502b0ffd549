import jax.numpy as jnp
from prepared import namesakes

_DTYPES = {"f32": "float32", "f64": "float64", "c32": "complex64", "c64": "complex128"}

OPERATIONS = {
    **namesakes(jnp, "diag transpose tril triu"),
    "astype": lambda _, dtype: lambda x: x.astype(_DTYPES[dtype], copy=True),
    "broadcast_to": lambda _, shape: lambda x: jnp.broadcast_to(x, shape),
    "diagonal": lambda _: jnp.linalg.diagonal,
    "reshape": lambda _, shape: lambda x: x.reshape(shape),
}

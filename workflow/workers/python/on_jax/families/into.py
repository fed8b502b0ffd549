from prepared import lacking

_ELEMENTWISE = ("add", "conj", "copy", "divide", "multiply", "negative", "subtract")

OPERATIONS = dict.fromkeys(
    [*(f"{name}_into" for name in _ELEMENTWISE), "matmul_into", "matmul_accumulate"],
    lacking("JAX's arrays are immutable"),
)

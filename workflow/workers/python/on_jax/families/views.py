from prepared import lacking

OPERATIONS = dict.fromkeys(
    ["broadcast_view", "reshape_view", "slice_view", "transpose_view"], lacking("JAX has no views")
)

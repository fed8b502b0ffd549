# Strided.jl and OMEinsum.jl need Julia's registry, so test_references.py runs them on stand-ins.
lacks:
  julia-base: [pad, broadcast_view, diagonal, einsum, "batched_*"]

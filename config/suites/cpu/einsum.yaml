# yaml-language-server: $schema=../../schemas/suite.json
title: CPU einsum benchmarks
about: >-
  One whole contraction along a stored path, with the allocation of a dense output. Operands,
  paths, expressions and compilation are outside the clock. JAX jits an opt_einsum expression
  of the path. PyTorch and tenferro's eager route follow the path pair by pair. Where
  the two paths are the same, one measurement is printed under both. Families are the first word
  of an instance's name; the gm, lm and str instances come from benchmark.einsum.org.
backends: [tenferro-trace, tenferro-eager, pytorch-cpu, jax-cpu, omeinsum-jl]
timeout_s: 900

instances: true

issues:
  1863: [bin_permuted_r4_*]
  1865: [bin_omeinsum_*]

sections:
  opt_flops:
    title: Strategy opt_flops
    columns: [instance, backends]
  opt_size:
    title: Strategy opt_size
    columns: [instance, backends]

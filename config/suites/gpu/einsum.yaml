# yaml-language-server: $schema=../../schemas/suite.json
title: GPU einsum
about: >-
  A time is the host's call and a wait for the device, on the host's clock. Uploads, downloads and
  checks are outside it. cuBLASLt and CUTLASS have no einsum, and are given the same product as a matmul.
backends: [tenferro-cuda-trace, tenferro-cuda-eager, pytorch-cuda, jax-cuda, cublaslt, cutlass]
threads: 1
timeout_s: 600

sections:
  einsum: {title: einsum, columns: [problem, backends]}

cases:
  - id: einsum_bin_matmul_${n}_f64
    for: {n: [3072]}
    reduced: {n: [24]}
    op: einsum
    params: {subscripts: "ij,jk->ik"}
    inputs: [{shape: [$n, $n]}, {shape: [$n, $n]}]

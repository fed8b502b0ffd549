# yaml-language-server: $schema=../../schemas/suite.json
title: GPU tensor network
about: >-
  A network of f32 tensors, every extent 2, is contracted to a scalar along a stored tree. A time is
  the host's calls and a wait for the device. JAX takes no part, because of the memory that it needs.
  The full-size network is from TensorBFS's TensorNetworkBenchmarks. It has more kinds of contraction than
  the 32 whose cuTENSOR plans tenferro 0.9.0 keeps, so every call plans some again, inside the clock.
backends: [tenferro-cuda-trace, tenferro-cuda-eager, pytorch-cuda]
threads: 1
timeout_s: 900

sections:
  network: {title: Contraction, columns: [problem, backends]}

cases:
  - id: ${tree}_f32
    for:
      network: [{tree: tensornetwork_permutation_optimized, kind: normal, scale: 0, offset: 0.8408964152537145}]
    # Equal elements would hide an axis that is taken for another.
    reduced: {network: [{tree: prism_12, kind: positive, scale: 1, offset: 0}]}
    op: contract
    tree: $tree
    inputs: [{shape: [2], dtype: f32, kind: $kind, scale: $scale, offset: $offset}]
    labels: {shape: $tree}

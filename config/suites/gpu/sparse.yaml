# yaml-language-server: $schema=../../schemas/suite.json
title: GPU sparse products
about: >-
  Each matrix is f64 in CSR form with 32-bit indices. Its positions are uniformly random, with
  duplicates merged, and its values are Gaussian. A time is the host's call and a wait for the device.
  tenferro has no sparse tensors, and takes no part.
backends: [pytorch-cuda, cusparse]
threads: 1
timeout_s: 600

sections:
  spmv: {title: spmv, columns: [problem, backends]}
  spmm: {title: spmm, columns: [problem, backends]}

routes:
  cusparse:
    inside: Allocating the output from CuPy's pool, cusparseSpMV or cusparseSpMM, and waiting for the device.
    outside: Assembling the matrix, the handle, the descriptors and the workspace.

cases:
  - id: sparse_synthetic_${size}_spmv_f64
    for: {matrix: [{size: 4m_64m, n: 4194304, entries: 67108864}]}
    reduced: &small {matrix: [{size: 32_256, n: 32, entries: 256, rhs: 5}]}
    op: spmv
    inputs:
      - &indices {shape: [$entries], dtype: i64, kind: indices, below: $n}
      - *indices
      - &values {shape: [$entries]}
      - {shape: [$n]}
    labels: &labels {dtype: f64, shape: "${n} square, ${entries} entries"}
    section: spmv

  - id: sparse_synthetic_${size}_spmm_f64_rhs${rhs}
    for: {matrix: [{size: 64k_4m, n: 65536, entries: 4194304, rhs: 1024}]}
    reduced: *small
    op: spmm
    inputs: [*indices, *indices, *values, {shape: [$n, $rhs]}]
    labels: *labels
    section: spmm

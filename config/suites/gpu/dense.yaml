# yaml-language-server: $schema=../../schemas/suite.json
title: GPU dense products and factorisations
about: >-
  A time is the host's call and a wait for the device, on the host's clock. Uploads, downloads and
  checks are outside it. On both of its routes, tenferro 0.9.0 makes and destroys its cuSOLVER and cuBLAS
  handles in every factorisation and solve. Its users pay that, so it is inside the clock. The other
  columns keep their handles.
backends: [tenferro-cuda-trace, tenferro-cuda-eager, pytorch-cuda, jax-cuda, cublaslt, cutlass, cusolver]
threads: 1
timeout_s: 600

sections:
  matmul: &table {title: matmul, columns: [problem, backends]}
  batched_matmul: {<<: *table, title: batched_matmul}
  qr: {<<: *table, title: qr}
  solve: {<<: *table, title: solve}
  svd: {<<: *table, title: svd}
  eigh: {<<: *table, title: eigh}

routes:
  trace:
    inside: Running the prepared graph, taking its outputs as tensors, and waiting for the device.
    outside: Tracing, compiling and preparing the graph, and compiling its kernels.
  eager:
    inside: Entering the eager session, the call, its outputs, and waiting for the device.
    outside: Making the runtime and the leaves, and compiling the kernels.
  cublaslt:
    inside: Allocating the output from CuPy's pool, cublasLtMatmul, and waiting for the device.
    outside: The handle, the descriptors, the choice of algorithm and the workspace.
  cutlass:
    inside: Allocating the output from CuPy's pool, launching the kernel, and waiting for the device.
    outside: Compiling the kernel, and packing its arguments.
  cusolver:
    inside: >-
      Allocating the outputs, copying the inputs that cuSOLVER overwrites, its calls, taking a QR's
      triangle out, and waiting for the device.
    outside: The handle and the workspace.

cases:
  - id: dense_matmul_f64_${n}
    for: {n: [3072]}
    reduced: {n: [24]}
    op: matmul
    inputs: [{shape: [$n, $n]}, {shape: [$n, $n]}]
    backends: &products [tenferro-cuda-trace, tenferro-cuda-eager, pytorch-cuda, jax-cuda, cublaslt, cutlass]
    section: matmul

  - id: dense_batched_matmul_f64_b${batch}_${n}
    for: {batch: [1024], n: [256]}
    reduced: {batch: [3], n: [8]}
    op: matmul
    inputs: [{shape: [$batch, $n, $n]}, {shape: [$batch, $n, $n]}]
    backends: *products
    section: batched_matmul

  - id: dense_${op}_f64_${n}
    for:
      what:
        - &qr {op: qr, n: 1536, kind: well_conditioned}
        - &svd {op: svd, n: 256, kind: well_conditioned}
        - &eigh {op: eigh, n: 1024, kind: spd}
    reduced: {what: [{<<: *qr, n: 12}, {<<: *svd, n: 8}, {<<: *eigh, n: 10}]}
    op: $op
    inputs: [{shape: [$n, $n], kind: $kind}]
    backends: &linalg [tenferro-cuda-trace, tenferro-cuda-eager, pytorch-cuda, jax-cuda, cusolver]
    section: $op

  - id: dense_solve_f64_${n}_rhs${rhs}
    for:
      system:
        - {n: 512, rhs: 16, kind: spd}
        - &general {n: 1024, rhs: 16, kind: well_conditioned}
        - {<<: *general, n: 2048}
        - {<<: *general, n: 4096}
        - {<<: *general, n: 2048, rhs: 128}
    reduced: {system: [{n: 8, rhs: 2, kind: spd}, {<<: *general, n: 12, rhs: 3}]}
    op: solve
    inputs: [{shape: [$n, $n], kind: $kind}, {shape: [$n, $rhs]}]
    backends: *linalg
    section: solve

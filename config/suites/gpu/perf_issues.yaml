# yaml-language-server: $schema=../../schemas/suite.json
title: GPU workloads of tenferro's performance issues
about: >-
  Each family of cases belongs to an issue in tenferro's tracker, and each case is one arm: one way to
  do that work. All are f64. A reference arm names the case that it is a reference for.
backends: [tenferro-cuda, cudarc]
threads: 1
timeout_s: 600

sections:
  steady_state:
    title: Steady state
    about: The calls of a batch are queued, and the device is awaited once, before the clock stops.
    columns: &columns [case_id, issues, arm, backend, dtype, workload, ops_per_batch, op_ns, op_iqr_ns,
                       cov, reference_for, status]
    timing: {batch_ns: 2000000, hold_bytes: 1073741824, mode: throughput}
  transfers:
    title: Transfers
    about: The device is awaited in each call.
    columns: *columns
    timing: &awaited {batch_ns: 2000000, hold_bytes: 67108864}
  transfers_reusing:
    title: Transfers, reusing the destination
    about: These rows allocate nothing, so they get no ratio to the cases that they stand beside.
    columns: *columns
    timing: *awaited
  first_call_diagnostic:
    title: "Diagnostics: the first calls of a process"
    about: Each of two rounds is a new process with no cache of kernels, and gives one sample.
    columns: *columns
    timing: {batch_ns: 1}

routes:
  concrete-shared:
    inside: The direct call, or each of a loop's, and its new output.
    outside: Opening the engine, uploading the operands, and making any other buffers, of 32 elements each, that stay alive.
  pageable:
    inside: One copy between the device and ordinary host memory, and waiting for it.
    outside: Allocating both buffers, and filling the destination with NaN before each interval.
    reuses: true
  pinned:
    inside: One copy between the device and page-locked host memory, and waiting for it.
    outside: Allocating both buffers, and filling the destination with NaN before each interval.
    reuses: true
  alloc-zero-within-callback:
    inside: Allocating zeroed device memory.
    outside: Entering tenferro's CUDA callback, once an interval.
  alloc-zero-per-callback:
    inside: Entering tenferro's CUDA callback, and allocating zeroed device memory.
    outside: Opening the engine.
  host-zero-upload:
    inside: Making zeros on the host, and uploading them.
    outside: Opening the engine.
  alloc-fill-per-callback:
    inside: Entering tenferro's CUDA callback, allocating device memory and filling it.
    outside: Opening the engine.
  first-call:
    inside: The first copy of each layout in a new process, with the compiling of its kernels.
    outside: Opening the engine, and uploading the operands and any destinations.
    nth_call: 1
    most_rounds: 2  # Each compiles for about a minute.
  second-call:
    inside: The second copy of each layout in a new process.
    outside: Opening the engine, uploading the operands and any destinations, and the first copy.
    nth_call: 2
    most_rounds: 2

cases:
  - id: transfer_${direction}_f64_${arm}_${size}
    issues: [2009]
    intent: A transfer through tenferro, beside the driver's own.
    for:
      direction: [{direction: up, op: upload}, {direction: down, op: download}]
      size:
        - &least {size: 8B, n: 1}
        - &page {size: 4KiB, n: 512}
        - {size: 64KiB, n: 8192}
        - {size: 1MiB, n: 131072}
        - {size: 16MiB, n: 2097152}
        - {size: 256MiB, n: 33554432}
      way:
        - {arm: tenferro, route: concrete-shared, who: tenferro-cuda, of: null, section: transfers}
        - &driver {arm: cudarc-pageable, route: pageable, who: cudarc, of: tenferro, section: transfers_reusing}
        - {<<: *driver, arm: cudarc-pinned, route: pinned}
    reduced: {size: [*least, *page]}
    op: $op
    inputs: [{shape: [$n]}]
    labels: {family: transfer, shape: "${size}, ${direction}"}
    arm: $arm
    route: $route
    backends: $who
    reference_for: $of
    section: $section

  - id: alloc_zero_f64_${arm}_n${n}
    issues: [1887]
    intent: The ways to get a tensor of zeros on the device.
    for:
      n: [0, 16, 512, 32768, 2097152]
      arm: [alloc-zero-within-callback, alloc-zero-per-callback, host-zero-upload, alloc-fill-per-callback]
    reduced: {n: [0, 16]}
    op: zeros
    params: {size: $n}
    inputs: [{shape: [1]}]
    labels: {family: alloc_zero, shape: "${n} elements"}
    arm: $arm
    route: $arm
    backends: tenferro-cuda

  - &blocks
    id: small_blocks_gemm_f64_${arm}_n${n}_batch${batch}
    issues: [1885]
    intent: Many small blocks, in a loop and as one batch.
    for:
      n: [8, 16, 32, 64]
      batch: [256]
      way: [{arm: loop, op: matmul_each, of: null}, {arm: batched, op: matmul, of: loop}]
    reduced: &few {n: [8], batch: [3]}
    op: $op
    inputs: [&batch {shape: [$batch, $n, $n]}, *batch]
    labels: {family: small_blocks_gemm, shape: "${batch} of ${n}×${n}"}
    arm: $arm
    route: concrete-shared
    backends: tenferro-cuda
    reference_for: $of

  - <<: *blocks
    id: batched_${name}_f64_${arm}_n${n}_batch${batch}
    for:
      n: [32]
      batch: [16, 256]
      way:
        - {name: qr, arm: loop, op: qr_each, of: null}
        - {name: qr, arm: batched, op: qr, of: loop}
        - {name: svd, arm: loop, op: svd_each, of: null}
        - {name: svd, arm: batched, op: svd, of: loop}
    inputs: [{<<: *batch, kind: well_conditioned}]
    labels: {family: "batched_${name}", shape: "${batch} of ${n}×${n}"}

  - id: qr_live_buffers_f64_n32_live${live}
    issues: [1885]
    intent: Whether a factorisation pays for buffers that it does not touch.
    for: {live: [16, 256, 1024]}
    reduced: {live: [16]}
    op: qr
    inputs: [{shape: [32, 32], kind: well_conditioned}]
    labels: {family: qr_live_buffers, shape: "32×32, ${live} other buffers alive"}
    arm: live-buffers
    route: concrete-shared/buffers-${live}
    backends: tenferro-cuda

  - id: first_call_transpose_f64_${arm}_${call}
    issues: [1885]
    intent: What the first transposed copy of each layout costs, beside the second.
    for: {arm: [to-contiguous, copy-into], call: [first-call, second-call]}
    op: transpose_each
    params: {rows: [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12], columns: [5, 7]}
    inputs: [{shape: [12, 7]}]
    ops_per_call: 22
    labels: {family: first_call_transpose, shape: "22 layouts, ${call}"}
    arm: $arm
    route: ${call}/${arm}
    backends: tenferro-cuda
    section: first_call_diagnostic

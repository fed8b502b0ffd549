# yaml-language-server: $schema=../../schemas/suite.json
title: CPU session matrix
about: >-
  Small products and solves in the ways that a program makes them: a loop, a batch and a stream.
  Each runs on tenferro built with a BLAS and with its own kernels. One engine or session serves a
  row's warm-ups, its calibration and all its samples.
backends: [tenferro-blas, tenferro-native, pytorch-cpu]
timeout_s: 300

sections:
  loops:
    title: Loops
    about: >-
      A sample is 1024 calls on distinct operands, and every output is checked. PyTorch's loop is in
      Python, and its cost counts.
    timing: &once {batch_ns: 1, hold_bytes: null}
    overview: true
    columns: [case_id, operation, matrix, ops_per_batch, threads, provider, route, execution, total_ms,
              total_iqr_ms, op_ns, cov, check]
  batched:
    title: Batched products that allocate
    overview: true
    columns: &batched [case_id, route, policy, dtype, product, threads, workers, ops_per_batch, op_ns,
                       op_iqr_ns, cov, status]
  batched_into:
    title: Batched products that reuse a destination
    about: These rows are never compared with those that allocate.
    overview: true
    columns: *batched
  others:
    title: Hadamard products and chains
    overview: true
    columns: [case_id, route, dtype, shape, threads, workers, ops_per_batch, op_ns, op_iqr_ns, cov, status]
  streams:
    title: Streams
    about: A sample is a whole sequence of einsum calls, with their planning.
    timing: *once
    overview: true
    columns: [case, provider, threads, calls, median, iqr, p90, maximum, cov, status]

routes:
  concrete-shared:
    summary: direct calls in one session
    inside: The calls and their new outputs. An einsum also parses and plans.
    outside: Entering the session, and splitting a loop's operands.
  pytorch-cpu:
    summary: a Python loop
    inside: The loop, its calls and their new outputs.
    outside: Splitting the operands.
  dot-general-shared:
    inside: One dot_general on views, the copies of their descriptions, and its new output.
    outside: Choosing the axes, making the views, and setting a backend's policy. A scoped policy is set once a batch.
  dot-general-into-shared:
    inside: One dot_general on views, into one destination.
    outside: Choosing the axes, making the views, and setting a backend's policy. The destination is filled with NaN before each interval, and checked after the last.
    reuses: true
  borrowed-shared:
    inside: Parsing, planning or finding a plan, the contraction of views, and its new output.
    outside: Making the views.
  borrowed-into-shared:
    inside: Parsing, planning or finding a plan, and the contraction of views into one destination.
    outside: Making the views. The destination is filled with NaN before each interval, and checked after the last.
    reuses: true
  borrowed-cold:
    inside: Parsing, planning, the contraction of views, and its new output.
    outside: Making the views, and emptying the caches of plans, but not of buffers, before each sequence.

cases:
  - id: ${name}_n${n}_count1024
    for:
      what: [{name: matmul, kind: normal}, {name: solve, kind: well_conditioned}]
      n: [2, 4, 8, 16, 32]
    op: ${name}_each
    inputs: [{shape: [1024, $n, $n], kind: $kind}, {shape: [1024, $n, $n]}]
    route: concrete-shared
    ops_per_call: 1024
    labels: {operation: $name, shape: "${n}×${n}", family: loops}

  - &product
    id: ${call}_${dtype}_b${b}_m${m}n${n}k${k}_${layout}_${output}_${policy}
    for:
      usual: &usual
        - {call: bdot, dtype: f64, b: 1024, m: 4, n: 4, k: 4, layout: direct, view: col_major_contiguous, policy: auto}
      way: &bdot
        - {output: alloc, route: dot-general-shared, section: batched}
        - {output: into, route: dot-general-into-shared, section: batched_into}
      point: [{}, {b: 64}, {b: 16, m: 64, n: 64, k: 64}, {b: 64, m: 64, n: 1, k: 64}]
    op: einsum
    params: {subscripts: "ijb,jkb->ikb"}
    inputs:
      - {shape: [$m, $k, $b], dtype: $dtype, view: $view}
      - {shape: [$k, $n, $b], dtype: $dtype, view: $view}
    route: $route
    section: $section
    backends: &tenferro [tenferro-blas, tenferro-native]
    labels: {operation: $call, shape: "${b}×${m}×${n}×${k}", family: "batched, ${output}"}

  - <<: *product
    for:
      usual: *usual
      way: &beinsum
        - {call: beinsum, output: alloc, route: borrowed-shared, section: batched}
        - {call: beinsum, output: into, route: borrowed-into-shared, section: batched_into}
      point: [{}, &strided {layout: strided, view: padded}]
    quick: {layout: [direct]}

  # With the batch axis innermost, tenferro has to copy.
  - <<: *product
    for: {usual: *usual, way: *bdot, layout: [canonical]}
    params: {subscripts: "bij,bjk->ikb"}
    inputs: [{shape: [$b, $m, $k], view: $view}, {shape: [$b, $k, $n], view: $view}]

  - <<: *product
    coverage: full
    for:
      usual: *usual
      way: *bdot
      point:
        - *strided
        - {dtype: c64}
        - {<<: *strided, dtype: c64}
        - {b: 256}
        - {b: 320}
        - {b: 4096}
        - {b: 64, m: 8, n: 8, k: 8}
        - {b: 64, m: 16, n: 16, k: 16}
        - {b: 64, m: 32, n: 32, k: 32}

  - <<: *product
    coverage: full
    for:
      usual: *usual
      way: *bdot
      point:
        - {policy: backend-outer-min-items-4096}
        - {policy: scoped-outer-min-items-4096}
        - {policy: forced-sequential}
        - {policy: forced-outer-parallel}
        - {policy: forced-provider-items}
        - {policy: forced-whole-batch-vendor}
        - {policy: backend-lane-min-work-0, b: 64}
        - {policy: scoped-lane-min-work-0, b: 64}
    route: ${route}/${policy}

  - id: hadamard_${call}_f64_${n}x${n}
    for:
      way: [{call: dot, route: dot-general-shared}, {call: einsum, route: concrete-shared}]
      n: [64, 256]
    quick: {n: [64]}
    op: einsum
    params: {subscripts: "ab,ab->ab"}
    inputs: [&square {shape: [$n, $n]}, *square]
    route: $route
    section: others
    backends: *tenferro
    labels: {operation: hadamard, family: others}

  - id: chain3_einsum_f64_n${n}
    for: {n: [4, 64]}
    quick: {n: [4]}
    op: einsum
    params: {subscripts: "ij,jk,kl->il"}
    inputs: [*square, *square, *square]
    route: concrete-shared
    section: others
    backends: *tenferro
    labels: {operation: chain3, family: others}

  - id: stream_${name}_f64_calls32
    for:
      stream:
        - &fixed {name: fixed, orders: [8], gaps: [0], route: borrowed-shared}
        - {<<: *fixed, name: mixed, orders: [4, 6, 8, 10]}
        - {<<: *fixed, name: strides, gaps: [0, 1, 2, 3]}
        - <<: *fixed
          name: fresh
          route: borrowed-cold
          orders: [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24,
                   25, 26, 27, 28, 29, 30, 31, 32, 33]
    op: einsum_stream
    params: {calls: 32, orders: $orders, gaps: $gaps}
    inputs: [{shape: [33, 33]}, {shape: [33, 33]}]
    route: $route
    section: streams
    backends: *tenferro
    ops_per_call: 32
    labels: {operation: "stream ${name}", family: streams}

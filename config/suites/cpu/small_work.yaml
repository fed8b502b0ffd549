# yaml-language-server: $schema=../../schemas/suite.json
title: CPU small-work benchmark results
about: >-
  These tensors are so small that a call's fixed cost is most of its time. A workflow is one
  call, or a chain of ten in which each uses the result before it. The ns/op column is a
  chain's median divided by ten, not a separately measured call.
backends: [tenferro]

issues:
  1897: ["*_abcd-dbef-acef_d4_*"]
  1899: ["*_ax-asb-xsb_d4s2_*"]
  1904: ["*_ij-jk-ik_m95k95n1_*"]

sections:
  operations:
    title: Operations
    about: The routes for a hot loop, with everything that can be prepared made beforehand.
    timing: {min_calls: 1024, hold_bytes: null}
    columns: [case_id, operation, route, route_summary, dtype, shape, layout, workflow, threads,
              provider, ops_per_batch, batch_ms, workflow_ns, iqr_ns, interval, cov, chain_ns, status]
  diagnostics:
    title: Explicit setup diagnostics (not operation comparisons)
    about: Each of these calls also pays for some parsing, planning, recording or dispatch.
    columns: [case, threads, median_ns, iqr_ns, interval, status]

routes:
  concrete-shared:
    summary: concrete / allocating / owned / shared-session
    inside: The call and its new output. An einsum also parses and plans; a chain frees its partial sums.
    outside: Entering the session, once.
  concrete-fresh:
    summary: concrete / allocating / owned / fresh-session
    inside: The call, its new output, and entering a session for each call where tenferro has sessions. An einsum also parses and plans.
    outside: Making the backend and its threads.
  borrowed-shared:
    summary: concrete / allocating / borrowed / shared-session
    inside: The call on views, any copy that tenferro makes of them, and its new output. An einsum also parses and plans.
    outside: Making the views, and entering the session once.
  borrowed-fresh:
    summary: concrete / allocating / borrowed / fresh-session
    inside: The call on views, any copy that tenferro makes of them, its new output, and entering a session for each call where tenferro has sessions. An einsum also parses and plans.
    outside: Making the views.
  prepared-setup:
    summary: concrete-prepared / plan / owned / no session
    inside: Parsing the subscripts and making the plan.
    outside: Running the last plan made, for the check.
    setup: true
  prepared-repeat:
    summary: concrete-prepared / allocating / owned / shared-session
    inside: Running the plan, and its new output.
    outside: Making the plan.
  prepared-into-repeat:
    summary: concrete-prepared / reused / owned / shared-session
    inside: Running the plan into one destination.
    outside: Making the plan. The destination is filled with NaN before each batch, and checked after the last.
    reuses: true
  dot-general-into-shared:
    summary: concrete / reused / owned / shared-session
    inside: One dot_general into one destination.
    outside: Choosing the axes. The destination is filled with NaN before each batch, and checked after the last.
    reuses: true
  compiled-setup:
    summary: compiled / graph / owned / no session
    inside: Tracing the einsum, and compiling it with a new compiler.
    outside: Making a runtime, and preparing and running the last graph, for the check.
    setup: true
  compiled-repeat:
    summary: compiled / allocating / owned / per call
    inside: Running the prepared graph, and taking its output as a tensor.
    outside: Tracing, compiling, making the runtime and preparing the graph.
  eager-no-ad:
    summary: eager / allocating / owned / per call
    inside: Entering the eager session, and the call on untracked tensors.
    outside: Making the eager runtime and the leaves.
  eager-ad:
    summary: eager with AD / allocating / owned / per call
    inside: Entering the eager session, the forward call and its recording.
    outside: New leaves for each interval, and the backward pass whose gradients are checked.
    gradients: true

cases:
  - id: add_f64_${route}_size${n}_single
    for:
      way: &add_routes
        - {route: concrete-shared, section: operations}
        - {route: concrete-fresh, section: diagnostics}
        - {route: eager-no-ad, section: diagnostics}
        - {route: eager-ad, section: diagnostics}
      n: &lengths [4, 16, 256]
    op: add
    inputs: &two_vectors [{shape: [$n]}, {shape: [$n]}]
    route: $route
    section: $section

  - id: add_f64_${route}_size${n}_dependent10
    for: {way: *add_routes, n: *lengths}
    op: add_chain
    params: {length: 10}
    inputs: *two_vectors
    route: $route
    section: $section
    ops_per_call: 10
    labels: {operation: add, workflow: dependent10}

  - &matmul
    id: einsum_${dtype}_${route}_n${n}_single
    for:
      dtype: &dtypes [f64, c64]
      way:
        - {route: prepared-repeat, section: operations}
        - {route: prepared-setup, section: diagnostics}
        - {route: concrete-fresh, section: diagnostics}
        - {route: concrete-shared, section: diagnostics}
      n: [2, 4, 8, 16, 32]
    op: einsum
    params: {subscripts: "ij,jk->ik"}
    inputs: [{shape: [$n, $n], dtype: $dtype}, {shape: [$n, $n], dtype: $dtype}]
    route: $route
    section: $section

  - <<: *matmul
    for:
      dtype: *dtypes
      route: [eager-no-ad, eager-ad, compiled-setup, compiled-repeat]
      n: &orders [2, 4, 16]
    section: diagnostics

  - <<: *matmul
    id: einsum_${dtype}_${route}_n${n}_${view}_single
    for:
      dtype: *dtypes
      route: [borrowed-fresh, borrowed-shared]
      n: *orders
      view: [col_major_contiguous, row_major_contiguous, strided, broadcast]
    inputs:
      - {shape: [$n, $n], dtype: $dtype, view: $view}
      - {shape: [$n, $n], dtype: $dtype, view: $view}
    section: diagnostics

  - id: solve_f64_${route}_n${n}_single
    for:
      way: &concrete_routes
        - {route: concrete-shared, section: operations}
        - {route: concrete-fresh, section: diagnostics}
      n: *orders
    op: solve
    inputs: [{shape: [$n, $n], kind: well_conditioned}, {shape: [$n, 1]}]
    route: $route
    section: $section
    labels: {shape: "${n}×${n}, rhs=1"}

  - id: gather_f64_${route}_size${n}_single
    for: {way: *concrete_routes, n: *lengths}
    op: take
    inputs: [{shape: [$n]}, {shape: [$n], dtype: i64, kind: indices}]
    route: $route
    section: $section
    labels: {operation: gather}

  - id: reduce_sum_f64_${route}_size${n}_single
    for: {way: *concrete_routes, n: *lengths}
    op: sum
    inputs: [{shape: [$n]}]
    route: $route
    section: $section
    labels: {operation: reduce_sum}

  - id: einsum_f64_${route}_${name}_single
    for:
      problem:
        - {name: abcd-dbef-acef_d4, subscripts: "abcd,dbef->acef", lhs: [4, 4, 4, 4],
           rhs: [4, 4, 4, 4], shapes: "4×4×4×4, 4×4×4×4 → 4×4×4×4"}
        - {name: ax-asb-xsb_d4s2, subscripts: "ax,asb->xsb", lhs: [4, 4],
           rhs: [4, 2, 4], shapes: "4×4, 4×2×4 → 4×2×4"}
        - {name: ij-jk-ik_m95k95n1, subscripts: "ij,jk->ik", lhs: [95, 95],
           rhs: [95, 1], shapes: "95×95, 95×1 → 95×1"}
      way:
        - {route: prepared-repeat, section: operations}
        - {route: prepared-into-repeat, section: operations}
        - {route: dot-general-into-shared, section: operations}
        - {route: concrete-shared, section: diagnostics}
    op: einsum
    params: {subscripts: $subscripts}
    inputs: [{shape: $lhs}, {shape: $rhs}]
    route: $route
    section: $section
    labels: {shape: "${subscripts} ${shapes}"}

# Six ids are older than the pattern, and tenferro's issues cite them.
rename:
  add_f64_concrete-fresh_size4_single: add_f64_concrete_fresh
  add_f64_concrete-shared_size16_single: add_f64_concrete_shared
  add_f64_eager-no-ad_size16_single: add_f64_eager_no_ad
  add_f64_eager-ad_size4_single: add_f64_eager_active_ad
  gather_f64_concrete-fresh_size4_single: gather_f64_concrete_fresh
  gather_f64_concrete-shared_size16_single: gather_f64_concrete_shared

# yaml-language-server: $schema=../../schemas/suite.json
title: CPU public API benchmarks
about: >-
  One row for each of tenferro's public operations, at a size where the work outweighs the call.
  An operation that a library lacks is unsupported there, and is never composed of others. Outside
  the views, every result is a new dense array: PyTorch clones where it would return a view and
  conjugates physically, except in dot_general_with_conj, and Julia takes a factorisation's
  factors out inside the clock.
  docs/public_api_coverage.yaml maps tenferro's names to these rows.
backends: [tenferro-direct, tenferro-eager, tenferro-trace, pytorch-cpu, jax-cpu, julia-base, strided-jl]
timeout_s: 900

issues:
  2000: &batched_linalg ["batched_lu_factor_*_8x8x*", "batched_lu_factor_*_16x16x*",
    "batched_lu_solve_*_8x8x*", "batched_lu_solve_*_16x16x*", "group:linalg_batch_families"]
  1884: *batched_linalg

sections:
  allocating:
    title: Operations that allocate their result
    columns: &columns [group, benchmark, dtype, threads, shape, backends]
  views:
    title: Views
    about: Each result is checked to share its input's memory. tenferro's views borrow their input.
    columns: *columns
  reusing:
    title: Operations that reuse a destination
    about: >-
      The destination is filled with NaN before each clock interval, and checked again after the
      last batch. These rows are never compared with those that allocate.
    columns: *columns

cases:
  # elementwise_reduction
  - &vector
    id: ${name}_${dtype}_${n}
    for:
      size: [{n: 33554432, dtype: f64, group: elementwise_reduction, section: allocating}]
      what:
        - {name: add, op: add, inputs: [&x25 {shape: [33554432]}, *x25]}
        - {name: sub, op: subtract, inputs: [*x25, *x25]}
        - {name: mul, op: multiply, inputs: [*x25, *x25]}
        - {name: div, op: divide, inputs: [*x25, &positive25 {shape: [33554432], kind: positive}]}
        - {name: neg, op: negative, inputs: [*x25]}
        - {name: abs, op: abs, inputs: [*x25]}
        - {name: sign, op: sign, inputs: [*x25]}
        - {name: maximum, op: maximum, inputs: [*x25, *x25]}
        - {name: minimum, op: minimum, inputs: [*x25, *x25]}
        - {name: compare_lt, op: less, inputs: [*x25, *x25]}
        - {name: select, op: where, inputs: [{shape: [33554432], dtype: bool}, *x25, *x25]}
        - {name: sqrt, op: sqrt, inputs: [*positive25]}
        - {name: rsqrt, op: rsqrt, inputs: [*positive25]}
    op: $op
    inputs: $inputs
    section: $section
    labels: {group: $group, family: $group, operation: $name, dtype: $dtype}

  - <<: *vector
    for:
      size: [{n: 8388608, dtype: f64, group: elementwise_reduction, section: allocating}]
      what:
        - {name: rem, op: fmod, inputs: [&x23 {shape: [8388608]}, &positive23 {shape: [8388608], kind: positive}]}
        - {name: clamp, op: clip, inputs: [*x23, {<<: *x23, scale: 0, offset: -0.5}, {<<: *x23, scale: 0, offset: 0.5}]}
        - {name: exp, op: exp, inputs: [*x23]}
        - {name: log, op: log, inputs: [*positive23]}
        - {name: sin, op: sin, inputs: [*x23]}
        - {name: cos, op: cos, inputs: [*x23]}
        - {name: tanh, op: tanh, inputs: [*x23]}

  - <<: *vector
    for:
      size: [{n: 4194304, dtype: f64, group: elementwise_reduction, section: allocating}]
      what:
        - {name: expm1, op: expm1, inputs: [&x22 {shape: [4194304]}]}
        - {name: log1p, op: log1p, inputs: [&positive22 {shape: [4194304], kind: positive}]}
        - {name: pow, op: power, inputs: [*positive22, {<<: *x22, scale: 0, offset: 1.5}]}
        - {name: chain_log1p_exp_mul, op: log1p_exp_mul, inputs: [*positive22, *x22]}

  - id: reduce_${op}_all_f64_8192x4096
    for:
      what:
        - {op: sum, scale: 1, offset: 0}
        - {op: prod, scale: 0, offset: 1.000001}
        - {op: max, scale: 1, offset: 0}
        - {op: min, scale: 1, offset: 0}
    op: $op
    inputs: [{shape: [8192, 4096], scale: $scale, offset: $offset}]
    labels: {group: elementwise_reduction, family: elementwise_reduction, operation: "reduce_${op}_all"}

  - id: reduce_${op}_axis${axis}_f64_${n}x${n}
    for:
      what:
        - &sum {op: sum, axis: 0, n: 2048, scale: 1, offset: 0}
        - {<<: *sum, axis: 1}
        - &prod {<<: *sum, op: prod, scale: 0.01, offset: 1}
        - {<<: *prod, axis: 1}
        - {<<: *sum, op: max}
        - {<<: *sum, op: max, axis: 1}
        - {<<: *sum, op: min}
        - {<<: *sum, op: min, axis: 1, n: 4096}
    op: $op
    params: {axis: $axis}
    inputs: [{shape: [$n, $n], scale: $scale, offset: $offset}]
    labels: {group: elementwise_reduction, family: elementwise_reduction, operation: "reduce_${op}_axis${axis}"}

  # indexing_layout
  - &named
    id: ${name}_${dtype}_${shape}
    for:
      size: [{dtype: f64, group: indexing_layout, section: allocating}]
      what:
        - {name: gather, op: take, shape: 262144, params: {},
           inputs: [&x18 {shape: [262144]}, &indices {shape: [262144], dtype: i64, kind: indices}]}
        - {name: scatter, op: scatter_add, shape: 262144, params: {}, inputs: [*x18, *indices, *x18]}
        - {name: slice, op: slice, shape: 4194304_to_2096128, inputs: [*x22],
           params: &every_second {start: 1024, stop: 4193280, step: 2}}
        - {name: dynamic_slice, op: dynamic_slice, shape: 4194304_to_2097152, params: {size: 2097152},
           inputs: [*x22, &start {shape: [1], dtype: i64, kind: indices, scale: 0, offset: 1024}]}
        - {name: dynamic_update_slice, op: dynamic_update_slice, shape: 1048576_into_2097152, params: {},
           inputs: [&x21 {shape: [2097152]}, &x20 {shape: [1048576]}, *start]}
        - {name: pad, op: pad, shape: 2097152, params: {width: 128}, inputs: [*x21]}
        - {name: concatenate, op: concatenate, shape: 1048576_and_1048576, params: {}, inputs: [*x20, *x20]}
        - {name: reverse, op: flip, shape: 2097152, params: {}, inputs: [*x21]}
    op: $op
    params: $params
    inputs: $inputs
    section: $section
    labels: {group: $group, family: $group, operation: $name, shape: $shape}

  # structural_shape. A reshape is row-major, so tenferro and Julia make 8192×4096 of this one.
  - <<: *named
    for:
      size: [{dtype: f64, group: structural_shape, section: allocating}]
      what:
        - &transpose {name: transpose, op: transpose, shape: 4096x4096, params: {}, inputs: [{shape: [4096, 4096]}]}
        - {<<: *transpose, name: tril, op: tril}
        - {<<: *transpose, name: triu, op: triu}
        - &reshape {name: reshape, op: reshape, shape: 33554432_to_8192x4096, params: {shape: [4096, 8192]}, inputs: [*x25]}
        - &broadcast {name: broadcast_in_dim, op: broadcast_to, shape: 8192x1_to_8192x4096,
           params: {shape: [8192, 4096]}, inputs: [{shape: [8192, 1]}]}
        - {name: cast_f64_f32, op: astype, shape: 33554432, params: {dtype: f32}, inputs: [*x25]}
        - {name: extract_diagonal, op: diagonal, shape: 8388608x2x2, params: {}, inputs: [{shape: [8388608, 2, 2]}]}
        - {name: embed_diagonal, op: diag, shape: 8192_to_8192x8192, params: {}, inputs: [{shape: [8192]}]}

  # view_metadata
  - <<: *named
    for:
      size: [{dtype: f64, group: view_metadata, section: views}]
      what:
        - {<<: *reshape, name: reshape_view, op: reshape_view}
        - {<<: *transpose, name: transpose_view, op: transpose_view}
        - {name: slice_view, op: slice_view, shape: 4194304_to_2096128, params: *every_second, inputs: [*x22]}
        - {<<: *broadcast, name: broadcast_in_dim_view, op: broadcast_view}

  # output_reuse
  - <<: *vector
    for:
      size: [{n: 33554432, dtype: f64, group: output_reuse, section: reusing}]
      what:
        - {name: add_into, op: add_into, inputs: [*x25, *x25]}
        - {name: sub_into, op: subtract_into, inputs: [*x25, *x25]}
        - {name: mul_into, op: multiply_into, inputs: [*x25, *x25]}
        - {name: div_into, op: divide_into, inputs: [*x25, *positive25]}
        - {name: neg_into, op: negative_into, inputs: [*x25]}
        - {name: copy_read_into, op: copy_into, inputs: [*x25]}
        - {name: conj_into, op: conj_into, n: 16777216, dtype: c64, inputs: [&z24 {shape: [16777216], dtype: c64}]}
        - {name: dot_general_read_into, op: matmul_into, n: 1024x1024, inputs: [&square {shape: [1024, 1024]}, *square]}
        - {name: dot_general_read_into_accum, op: matmul_accumulate, n: 1024x1024, inputs: [*square, *square, *square]}

  # einsum_concrete
  - <<: *named
    for:
      what:
        - {name: einsum_ij_jk_ik, op: einsum, shape: 1024x1024, params: {subscripts: "ij,jk->ik"},
           inputs: [*square, *square], dtype: f64, group: einsum_concrete, section: allocating}

  # linalg_uncovered
  - &matrix
    id: ${name}_${dtype}_${m}x${n}
    for:
      size: [{dtype: f64, group: linalg_uncovered, params: {}, kind: well_conditioned, scale: 1}]
      what:
        - {name: cholesky, op: cholesky, m: 1536, n: 1536, kind: spd}
        - {name: eig, op: eig, m: 160, n: 160, kind: normal}
        - {name: eigvals, op: eigvals, m: 192, n: 192, kind: normal}
        - {name: eigvalsh, op: eigvalsh, m: 512, n: 512, kind: spd}
        - {name: det, op: det, m: 1024, n: 1024, scale: 0.68} # Which keeps the determinant near 1.
        - {name: slogdet, op: slogdet, m: 1024, n: 1024}
        - {name: lu, op: lu, m: 1024, n: 1024}
        - {name: inv, op: inv, m: 768, n: 768}
        - {name: pinv, op: pinv, m: 512, n: 256}
        - {name: pinv_with_rtol, op: pinv, m: 512, n: 256, params: {rtol: 1e-12}}
        - {name: svd_full, op: svd_full, m: 768, n: 384}
        - {name: norm_fro, op: norm, m: 2048, n: 2048, kind: normal}
    op: $op
    params: $params
    inputs: [{shape: [$m, $n], dtype: $dtype, kind: $kind, scale: $scale}]
    labels: &matrix_labels {group: $group, family: $group, operation: $name, shape: "${m}x${n}"}

  - id: ${name}_${dtype}_${m}x${n}_rhs${rhs}
    for:
      what:
        - {name: triangular_solve, op: solve_triangular, m: 4096, n: 4096, rhs: 64, kind: lower, dtype: f64, group: linalg_uncovered}
        - {name: lstsq, op: lstsq, m: 768, n: 384, rhs: 16, kind: well_conditioned, dtype: f64, group: linalg_uncovered}
        - {name: solve, op: solve, m: 384, n: 384, rhs: 8, kind: well_conditioned, dtype: c64, group: complex}
    op: $op
    inputs: [{shape: [$m, $n], dtype: $dtype, kind: $kind}, {shape: [$m, $rhs], dtype: $dtype}]
    labels: {<<: *matrix_labels, shape: "${m}x${n},rhs=${rhs}"}

  # complex
  - <<: *vector
    for:
      size: [{dtype: c64, group: complex, section: allocating}]
      what:
        - {name: conj, op: conj, n: 16777216, inputs: [*z24]}
        - {name: mul, op: multiply, n: 8388608, inputs: [&z23 {shape: [8388608], dtype: c64}, *z23]}
        - {name: div, op: divide, n: 8388608, inputs: [*z23, {<<: *z23, kind: positive}]}
        - {name: exp, op: exp, n: 4194304, inputs: [&z22 {shape: [4194304], dtype: c64}]}
        - {name: log, op: log, n: 4194304, inputs: [*z22]}
        - {name: dot_general, op: matmul, n: 640x640, inputs: &two [&z640 {shape: [640, 640], dtype: c64}, *z640]}
        - {name: dot_general_with_conj, op: matmul_conj, n: 640x640, inputs: *two}
        - {name: tensordot, op: tensordot, n: 640x640, inputs: *two}

  - <<: *matrix
    for:
      size: [{dtype: c64, group: complex, params: {}, kind: well_conditioned, scale: 1}]
      what:
        - {name: svd, op: svd, m: 160, n: 160}
        - {name: qr, op: qr, m: 256, n: 256}
        - {name: eig, op: eig, m: 112, n: 112, kind: normal}
        - {name: cholesky, op: cholesky, m: 448, n: 448, kind: spd}
        - {name: norm_fro, op: norm, m: 2048, n: 1536, kind: normal}

  # linalg_batched
  - &batch
    id: batched_${name}_${dtype}_${m}x${n}xbatch${batch}
    for:
      size: &orders
        - &order {m: 2, n: 2, batch: 1024, dtype: f64, group: linalg_batched}
        - {<<: *order, m: 4, n: 4}
        - {<<: *order, m: 8, n: 8}
        - {<<: *order, m: 16, n: 16}
      what: [{name: lu_factor, op: lu_factor, kind: well_conditioned}]
    op: $op
    inputs: [&matrices {shape: [$batch, $m, $n], dtype: $dtype, kind: $kind}]
    labels: &batch_labels
      {group: $group, family: $group, operation: "batched_${name}", shape: "${m}x${n}xbatch${batch}"}

  - &batch_solve
    <<: *batch
    for:
      size: *orders
      what:
        - {name: lu_solve, op: lu_solve, kind: well_conditioned}
        - {name: triangular_solve, op: solve_triangular, kind: lower}
    inputs: [*matrices, {shape: [$batch, $m, 1]}]
    labels: {<<: *batch_labels, shape: "${m}x${n}xbatch${batch},rhs=1"}

  # linalg_batch_families
  - <<: *batch
    for:
      group: &families [linalg_batch_families]
      what: &factorisations
        - {name: cholesky, op: cholesky, kind: spd, dtype: f64}
        - &qr {name: qr, op: qr, kind: well_conditioned, dtype: f64}
        - &lu {<<: *qr, name: lu, op: lu}
        - &svd {<<: *qr, name: svd, op: svd}
        - {<<: *svd, dtype: c64}
        - {<<: *qr, name: svdvals, op: svdvals}
        - &eigh {name: eigh, op: eigh, kind: spd, dtype: f64}
        - {<<: *eigh, dtype: c64}
        - {<<: *eigh, name: eigvalsh, op: eigvalsh}
      size: &tiny [{m: 2, n: 2}, {m: 4, n: 4}, {m: 8, n: 8}]
      batch: &many [1, 3, 4, 8, 1024]

  - <<: *batch
    for: {group: *families, what: *factorisations, size: &larger [{m: 32, n: 32}, {m: 128, n: 128}], batch: &few [1, 8]}

  - <<: *batch
    for: {group: *families, what: [*lu, *qr, *svd], size: [{m: 64, n: 24}], batch: *few}

  - <<: *batch_solve
    for: {group: *families, what: &solve [{<<: *qr, name: solve, op: solve}], size: *tiny, batch: *many}

  - <<: *batch_solve
    for: {group: *families, what: *solve, size: *larger, batch: *few}

# What `adapter` runs: every family and route, small enough for an unoptimised build. Shapes are not square
# wherever they need not be, so that a worker which confuses its axes fails.
backends: [tenferro-direct, tenferro-eager, tenferro-trace, tenferro, pytorch-cpu, jax-cpu, julia-base,
           strided-jl, omeinsum-jl, strided-rs, hptt, memcpy, faer-direct, host-sgemm]

routes:
  alloc-zero-per-callback: {}
  alloc-zero-within-callback: {}
  borrowed-cold: {}
  borrowed-into-shared: {reuses: true}
  borrowed-shared: {}
  compiled-repeat: {}
  compiled-setup: {setup: true}
  concrete-fresh: {}
  concrete-shared: {}
  copy-into: {reuses: true}
  default-pool-fresh: {}
  default-pool-shared: {}
  dot-general-into-shared: {reuses: true}
  dot-general-shared: {}
  eager: {}
  eager-ad: {gradients: true}
  eager-composed: {}
  eager-counted: {counts: true}
  eager-gather-prebuilt: {}
  eager-shared: {}
  executor: {}
  first-call: {nth_call: 1}
  host-zero-upload: {}
  portable-loop: {}
  prepared-into-repeat: {reuses: true}
  prepared-repeat: {}
  prepared-setup: {setup: true}
  to-contiguous: {}
  trace: {}
  transpose: {}

cases:
  - &plain
    id: ${op}
    for:
      op: [add, subtract, multiply, maximum, minimum, less, add_into, subtract_into, multiply_into]
      inputs: [[&x {shape: [3, 5]}, *x]]
      params: &none [{params: {}}]
    op: $op
    params: $params
    inputs: $inputs
    backends: [tenferro-direct, tenferro-eager, tenferro-trace, pytorch-cpu, jax-cpu, julia-base, strided-jl]

  - <<: *plain
    for:
      op: [negative, abs, sign, exp, expm1, sin, cos, tanh, negative_into, copy_into, transpose, tril,
           triu, transpose_view, sum, prod, max, min, norm]
      inputs: [[*x]]
      params: *none

  - <<: *plain
    for: {op: [sqrt, rsqrt, log, log1p], inputs: [[&positive {<<: *x, kind: positive}]], params: *none}

  - <<: *plain
    for: {op: [divide, fmod, divide_into], inputs: [[{<<: *x, scale: 4}, *positive]], params: *none}

  - <<: *plain
    for: {op: [power, log1p_exp_mul], inputs: [[*positive, *x]], params: *none}

  - <<: *plain
    id: ${op}_axis${axis}
    for: {op: [sum, prod, max, min], axis: [0, 1], inputs: [[*x]]}
    params: {axis: $axis}

  - <<: *plain
    for:
      params: *none
      what:
        - {op: where, inputs: [{<<: *x, dtype: bool}, *x, *x]}
        - {op: clip, inputs: [*x, {<<: *x, scale: 0, offset: -0.5}, {<<: *x, scale: 0, offset: 0.5}]}
        - {op: add_chain, inputs: [*x, *x], params: {length: 3}}
        - {op: tanh_chain, inputs: [*x], params: {length: 3}}
        - {op: take, inputs: [&v {shape: [12]}, &indices {shape: [20], dtype: i64, kind: indices}]}
        - {op: scatter_add, inputs: [*v, *indices, {shape: [20]}]}
        - {op: slice, inputs: [*v], params: &stepped {start: 1, stop: 10, step: 2}}
        - {op: dynamic_slice, params: {size: 4},
           inputs: [*v, &start {shape: [1], dtype: i64, kind: indices, scale: 0, offset: 3}]}
        - {op: dynamic_update_slice, inputs: [*v, {shape: [5]}, *start]}
        - {op: pad, inputs: [*v], params: {width: 2}}
        - {op: concatenate, inputs: [*v, {shape: [5]}]}
        - {op: flip, inputs: [*v]}
        - {op: reshape, inputs: [*v], params: {shape: [3, 4]}}
        - {op: broadcast_to, inputs: [&column {shape: [3, 1]}], params: {shape: [3, 4]}}
        - {op: astype, inputs: [*x], params: {dtype: f32}}
        - {op: diagonal, inputs: [{shape: [5, 3, 3]}]}
        - {op: diag, inputs: [*v]}
        - {op: reshape_view, inputs: [*v], params: {shape: [3, 4]}}
        - {op: slice_view, inputs: [*v], params: *stepped}
        - {op: broadcast_view, inputs: [*column], params: {shape: [3, 4]}}
        - {op: matmul, inputs: &product [*x, &y {shape: [5, 4]}]}
        - {op: matmul_into, inputs: *product}
        - {op: matmul_accumulate, inputs: [*x, *y, {shape: [3, 4]}]}
        - {op: einsum, inputs: *product, params: {subscripts: "ij,jk->ik"}}
        - {op: cholesky, inputs: [&spd {shape: [5, 5], kind: spd}]}
        - {op: eigvalsh, inputs: [*spd]}
        - {op: solve_triangular, inputs: [{shape: [5, 5], kind: lower}, *y]}
        - {op: lstsq, inputs: [&tall {shape: [5, 3], kind: well_conditioned}, *y]}
        - {op: pinv, inputs: [*tall]}
        - {op: svd_full, inputs: [*tall]}

  - <<: *plain
    id: ${op}_spelt
    for:
      what:
        - {op: scatter_add, inputs: [*v, *indices, {shape: [20]}], params: {spelling: flat-indices}, who: tenferro-direct}
        - {op: onnx_chain, inputs: [*x, *y, {shape: [4]}], who: tenferro-direct,
           params: {nodes: [{op: Gemm, beta: 0.25}], spelling: separate-calls}}
        - {op: norm, inputs: [{<<: *x, dtype: c64}], params: {spelling: complex-elements}, who: pytorch-cpu}
        - {op: vjp, inputs: [*spd], params: &func {sum_of: eigh, spelling: torch.func}, who: pytorch-cpu}
        - {op: jvp, inputs: [*spd, *spd], params: *func, who: pytorch-cpu}
    backends: $who

  - <<: *plain
    id: pinv_with_rtol
    for: {op: [pinv], inputs: [[*tall]]}
    params: {rtol: 1e-12}

  - <<: *plain
    for: {op: [eig, eigvals, det, slogdet, lu, inv], inputs: [[{shape: [5, 5]}]], params: *none}

  - <<: *plain
    id: ${op}_c64
    for:
      params: *none
      what:
        - {op: conj, inputs: [&z {<<: *x, dtype: c64}]}
        - {op: conj_into, inputs: [*z]}
        - {op: multiply, inputs: [*z, *z]}
        - {op: divide, inputs: [*z, *z]}
        - {op: exp, inputs: [*z]}
        - {op: log, inputs: [*z]}
        - {op: norm, inputs: [*z]}
        - {op: svd, inputs: [*z]}
        - {op: qr, inputs: [{<<: *tall, dtype: c64}]}
        - {op: eig, inputs: [&square {shape: [5, 5], dtype: c64}]}
        - {op: cholesky, inputs: [{<<: *square, kind: spd}]}
        - {op: solve, inputs: [*square, &w {<<: *y, dtype: c64}]}
        - {op: matmul, inputs: [*z, *w]}
        - {op: matmul_conj, inputs: [*z, *w]}
        - {op: tensordot, inputs: [*z, *w]}

  - <<: *plain
    id: batched_${name}
    for:
      params: *none
      what:
        - {name: lu_factor, op: lu_factor, inputs: [&batch {shape: [2, 4, 4]}]}
        - {name: lu_solve, op: lu_solve, inputs: [*batch, &rhs {shape: [2, 4, 1]}]}
        - {name: solve, op: solve, inputs: [*batch, *rhs]}
        - {name: solve_triangular, op: solve_triangular, inputs: [&lower {<<: *batch, kind: lower}, *rhs]}
        - {name: cholesky, op: cholesky, inputs: [&spds {<<: *batch, kind: spd}]}
        - {name: eigh, op: eigh, inputs: [*spds]}
        - {name: eigh_c64, op: eigh, inputs: [{<<: *spds, dtype: c64}]}
        - {name: eigvalsh, op: eigvalsh, inputs: [*spds]}
        - {name: qr, op: qr, inputs: [&talls {shape: [2, 5, 3]}]}
        - {name: lu, op: lu, inputs: [*talls]}
        - {name: svd, op: svd, inputs: [*talls]}
        - {name: svd_of_one, op: svd, inputs: [{shape: [1, 5, 3], dtype: c64}]}
        - {name: svdvals, op: svdvals, inputs: [*talls]}

  - <<: *plain
    id: permute_${name}
    for:
      op: [permute]
      what:
        - {name: identity, inputs: [&memory {shape: [24]}], params: {shape: [2, 3, 4], axes: [0, 1, 2]}}
        - {name: rotation, inputs: [*memory], params: {shape: [2, 3, 4], axes: [2, 0, 1]}}
        - {name: scattered, inputs: [*memory], params: {shape: [2, 3, 4], axes: [1, 2, 0], strides: [12, 1, 3]}}
        - {name: f32, inputs: [{<<: *memory, dtype: f32}], params: &matrix {shape: [4, 6], axes: [1, 0]}}
        - {name: c32, inputs: [{<<: *memory, dtype: c32}], params: *matrix}
        - {name: c64, inputs: [{<<: *memory, dtype: c64}], params: *matrix}
    backends: [tenferro, hptt, strided-rs, julia-base, strided-jl, memcpy]

  - <<: *plain
    for: {op: [contract], inputs: [[*x, *y, {shape: [4, 2]}]]}
    params: {subscripts: "ij,jk,kl->li", path: [[1, 2], [0, 1]]}
    backends: [tenferro-eager, tenferro-trace, pytorch-cpu, jax-cpu, omeinsum-jl]

  - <<: *plain
    for: {op: [linear_into], inputs: &projection [[&f {shape: [3, 8], dtype: f32}, {shape: [5, 8], dtype: f32}]], params: *none}
    backends: [faer-direct, host-sgemm]

  # A library with no routes is run once for all the routes of a workload.
  - &routed
    <<: *plain
    id: ${op}/${route}
    for: {op: [linear], route: [eager-shared, eager], inputs: *projection, params: *none}
    route: $route
    backends: [tenferro, pytorch-cpu]

  - <<: *routed
    for:
      op: [sigmoid, silu, softplus, gelu_tanh, softmax, log_softmax, mean]
      route: &arms [eager-shared, concrete-shared, eager-composed]
      inputs: [[{<<: *f, scale: 8}]]
      params: *none

  - <<: *routed
    for: {op: [erf, gelu], route: [eager-shared, concrete-shared], inputs: [[*f]], params: *none}

  - <<: *routed
    for:
      op: [masked_softmax]
      route: *arms
      inputs: [[&scores {shape: [2, 5, 5], dtype: f32}, {<<: *scores, dtype: bool, kind: causal}]]
      params: *none

  - <<: *routed
    for:
      route: [eager-shared, eager-composed]
      what:
        - {op: layer_norm, inputs: [&rows {shape: [2, 3, 8], dtype: f32}, &weight {shape: [8], dtype: f32}, *weight]}
        - {op: rms_norm, inputs: [*rows, *weight]}
    params: {eps: 1e-5}

  - <<: *routed
    for:
      op: [take_along_axis]
      route: [eager-shared, concrete-shared, eager-gather-prebuilt]
      inputs: [[{shape: [2, 5, 3]}, {shape: [2, 5, 1], dtype: i64, kind: indices, below: 5}]]
      params: *none

  - <<: *routed
    for:
      params: *none
      route: [concrete-shared]
      what:
        - {op: vdot, inputs: &vectors [{<<: *v, dtype: c64}, {<<: *v, dtype: c64}]}
        - {op: vdot, inputs: *vectors, route: portable-loop}
        - {op: matmul_each, inputs: [*talls, {shape: [2, 3, 4]}]}
        - {op: solve_each, inputs: [*batch, &several {shape: [2, 4, 3]}]}
        - {op: solve_triangular_each, inputs: [*lower, *several]}

  - &tenferro
    <<: *routed
    for:
      what:
        - {op: decode_block, route: eager-counted, params: {heads: 2}, inputs: [*f, {shape: [8, 8], dtype: f32}]}
        - {op: tanh_chain, route: eager-shared, params: {length: 3}, inputs: [*f]}
        - {op: backward, route: eager/leaves-32, params: {sum_of: matmul}, inputs: *product}
        - &stream {op: einsum_stream, route: borrowed-shared, params: {calls: 5, orders: [2, 4], gaps: [0, 1, 2]},
           inputs: [{shape: [5, 5]}, {shape: [5, 5]}]}
        - {<<: *stream, route: borrowed-cold}
    backends: tenferro

  - <<: *tenferro
    id: batched_einsum/${route}
    for:
      op: [einsum]
      route: [dot-general-shared, dot-general-into-shared, borrowed-shared, borrowed-into-shared,
              dot-general-shared/backend-outer-min-items-4096, dot-general-shared/scoped-outer-min-items-4096,
              dot-general-shared/forced-sequential, dot-general-into-shared/forced-outer-parallel,
              dot-general-into-shared/forced-provider-items, dot-general-into-shared/forced-whole-batch-vendor,
              dot-general-into-shared/backend-lane-min-work-0, dot-general-into-shared/scoped-lane-min-work-0]
    params: {subscripts: "ijb,jkb->ikb"}
    inputs: [{shape: [2, 3, 5], view: padded}, {shape: [3, 4, 5], view: padded}]

  - <<: *tenferro
    id: hadamard/${route}
    for: {op: [einsum], route: [dot-general-shared, default-pool-shared, default-pool-fresh], inputs: [[*x, *x]]}
    params: {subscripts: "ab,ab->ab"}

  - <<: *tenferro
    for:
      op: [einsum]
      route: [concrete-fresh, eager-ad, prepared-setup, prepared-repeat, prepared-into-repeat,
              compiled-setup, compiled-repeat]
      inputs: [*product]
    params: {subscripts: "ij,jk->ik"}

  - <<: *tenferro
    for:
      route: [concrete-shared, borrowed-shared, executor, eager, trace]
      params: *none
      what:
        - {op: fft, inputs: [&signal {shape: [12], dtype: c64}]}
        - {op: ifft, inputs: [*signal]}
        - {op: rfft, inputs: [*v]}
        - {op: irfft, inputs: [{shape: [7], dtype: c64, kind: half_spectrum}]}

  - <<: *tenferro
    for:
      route: [eager, trace]
      what:
        - {op: loss, params: {sum_of: svd_s}, inputs: [&stable {shape: [4, 4], kind: well_conditioned}]}
        - {op: backward, params: {sum_of: solve}, inputs: [*spd, *y]}
        - {op: vjp, params: {sum_of: qr}, inputs: [*stable]}
        - {op: jvp, params: {sum_of: lu}, inputs: [*stable, *stable]}

  - <<: *tenferro
    for:
      op: [onnx_chain]
      route: [concrete-shared, trace]
      inputs: [[*f, {shape: [8, 5], dtype: f32}, {shape: [5], dtype: f32}]]
    params: {nodes: [{op: Gemm, alpha: 0.5, beta: 0.25}]}

  - <<: *tenferro
    for:
      params: *none
      route: [concrete-shared]
      what:
        - {op: add_chain, route: concrete-fresh, params: {length: 3}, inputs: [*x, *x]}
        - {op: linear_into, inputs: [*f, {shape: [5, 8], dtype: f32}]}
        - {op: qr_each, inputs: [*talls]}
        - {op: svd_each, inputs: [*talls]}
        - {op: upload, inputs: [*v]}
        - {op: download, inputs: [*v]}
        - {op: permute, route: to-contiguous, params: *matrix, inputs: [*memory]}
        - {op: permute, route: transpose, params: *matrix, inputs: [*memory]}
        - {op: permute_into, route: copy-into, params: *matrix, inputs: [*memory]}
        - &blocks {op: transpose_each, route: first-call/to-contiguous, params: {rows: [2, 3], columns: [4]},
           inputs: [*x]}
        - {<<: *blocks, route: first-call/copy-into}
        - op: dnn_eltwise
          params: {shape: [3, 5], dtype: f32, tag: ab, algorithm: tanh, alpha: 0.0, beta: 0.0, propagation: training}
          inputs: [{shape: [15], dtype: f32}]
        - op: dnn_reorder
          params: {shape: [3, 5], dtypes: [f32, f32], tags: [ab, ba], transposition: [[3, 5], [1, 0]]}
          inputs: [{shape: [15], dtype: f32}]

  - <<: *tenferro
    for:
      op: [zeros]
      route: [alloc-zero-within-callback, alloc-zero-per-callback, host-zero-upload]
      inputs: [[{shape: [1]}]]
    params: {size: 16}

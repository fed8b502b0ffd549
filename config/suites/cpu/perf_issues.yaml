# yaml-language-server: $schema=../../schemas/suite.json
title: CPU workloads of tenferro's performance issues
about: >-
  Each family of cases belongs to issues in tenferro's tracker, and each case is one arm: one way to
  do that work. A reference arm names the case that it is a reference for, and its ratio is that
  case's time over its own. Shapes are tenferro's; a row-major library has every axis reversed.
backends: [tenferro, pytorch-cpu, faer-direct, host-sgemm]
timeout_s: 300

issues:
  2010: [layer_norm_*, rms_norm_*, activation_*, "*softmax_*", reduce_mean_*, take_along_axis_*]

sections:
  steady_state:
    title: Steady state
    columns: &columns [case_id, issues, arm, backend, dtype, workload, threads, ops_per_batch, op_ns,
                       op_iqr_ns, cov, reference_for, status]
  steady_state_reusing:
    title: Steady state, reusing the output
    about: These rows allocate nothing, so they get no ratio to the cases that they stand beside.
    columns: *columns
  spellings:
    title: Slower spellings
    about: >-
      These cases belong to no issue. Each sets an obvious way to write a call beside the quicker
      way that every other suite times.
    columns: [case_id, arm, backend, dtype, workload, threads, ops_per_batch, op_ns, op_iqr_ns, cov,
              reference_for, status]
  session_entry_diagnostic:
    title: "Diagnostics: entering a session in each call"
    columns: *columns
  eager_ad_workflow:
    title: "Diagnostics: eager AD workflows"
    columns: *columns
  counter_diagnostic:
    title: Allocation counts
    about: What one warm call of each step asks of the process's allocator. Nothing here is timed.
    columns: [case_id, issues, threads, allocations]

routes:
  eager-shared:
    inside: One eager call, and its new output. A chain frees its partial results.
    outside: Making the runtime and the leaves, and entering the eager session once a batch.
  eager-composed:
    inside: Simpler eager calls that make the result of one, with their partial results.
    outside: Making the runtime, the leaves and the constants, and entering the eager session once a batch.
  eager-gather-prebuilt:
    inside: One eager gather, and its new output.
    outside: Making the runtime, the leaves and the gather's indices, and entering the eager session once a batch.
  eager-counted:
    inside: Nothing is timed.
    outside: Each step's allocations are counted in a warm call.
    counts: true
  eager:
    inside: Entering the eager session, the call and its output. A backward row is the forward pass, the sum and the reverse pass.
    outside: Making the runtime and the leaves, with any unrelated ones.
  concrete-shared:
    inside: &in_a_session The direct call, or each of a loop's, and its new output.
    outside: Entering the session, once.
  concrete-fresh:
    inside: &with_its_session The direct call, or each of a loop's, its new output, and entering a session for each call where tenferro has sessions.
    outside: Making the backend.
  default-pool-fresh:
    inside: *with_its_session
    outside: Making a backend that chooses its own threads.
  default-pool-shared:
    inside: *in_a_session
    outside: Making a backend that chooses its own threads, and entering the session once.
  trace:
    inside: Running the prepared graph, and taking its output as a tensor.
    outside: Tracing, compiling and preparing the graph.
  portable-loop:
    inside: A plain Rust loop, on one thread, over the tensors' slices.
    outside: Taking the slices.
  pytorch-cpu:
    inside: The Python call, and its new output.
    outside: Making the tensors.
  faer-direct:
    inside: One product into one destination.
    outside: Allocating the destination, and filling it with NaN before each interval.
  host-sgemm:
    inside: One cblas_sgemm into one destination.
    outside: Allocating the destination, and filling it with NaN before each interval.

cases:
  - &case
    id: decode_proj_f32_${arm}_in1024_out${out}_len${len}
    issues: [1992, 2003, 1995]
    intent: A decoder's projection y = Wᵀx, beside the kernels that it could call.
    for:
      out: [1024, 4096]
      len: [8, 64, 512]
      op: [linear]
      way:
        - &eager {arm: eager-shared, route: eager-shared, who: tenferro, of: null, section: steady_state, coverage: quick}
        - {<<: *eager, arm: eager-per-call, route: eager, section: session_entry_diagnostic, coverage: full}
        - &pytorch {<<: *eager, arm: pytorch, route: null, who: pytorch-cpu, of: eager-shared}
        - &kernel {<<: *pytorch, arm: faer-direct, who: faer-direct, op: linear_into, section: steady_state_reusing}
        - {<<: *kernel, arm: host-sgemm, who: host-sgemm}
    op: $op
    inputs: [{shape: [$len, 1024], dtype: f32}, {shape: [$out, 1024], dtype: f32}]
    labels: {family: decode_proj, shape: "in 1024, out ${out}, len ${len}"}
    arm: $arm
    route: $route
    backends: $who
    reference_for: $of
    section: $section
    coverage: $coverage

  - id: decode_block_copy_volume_f32_d1024_len8
    issues: [1995]
    intent: How much each step of a decoder's block allocates, for the size of its output.
    op: decode_block
    params: {heads: 16}
    inputs: [{shape: [8, 1024], dtype: f32}, {shape: [1024, 1024], dtype: f32}]
    labels: {shape: "d 1024, len 8"}
    arm: allocation-counters
    route: eager-counted
    backends: tenferro
    section: counter_diagnostic
    coverage: full

  - id: gemm_${dtype}_mm256_t1
    issues: [1900]
    intent: A complex product beside a real one, on one thread.
    for: {dtype: [c64, f64]}
    op: matmul
    inputs: [{shape: [256, 256], dtype: $dtype}, {shape: [256, 256], dtype: $dtype}]
    labels: {shape: 256×256×256}
    arm: dot-general-shared
    route: concrete-shared
    backends: tenferro
    threads: 1

  - <<: *case
    id: conj_dot_${dtype}_${arm}_n${n}
    issues: [1615]
    intent: A conjugated dot product as a dot_general of two vectors.
    for:
      dtype: [f64, c64]
      n: [100, 10000, 1000000]
      way:
        - &direct {<<: *eager, arm: dot-general-rank1, route: concrete-shared}
        - {<<: *direct, arm: portable-loop, route: portable-loop, of: dot-general-rank1}
        - {<<: *pytorch, arm: pytorch-vdot, of: dot-general-rank1}
    op: vdot
    inputs: [{shape: [$n], dtype: $dtype}, {shape: [$n], dtype: $dtype}]
    labels: {family: conj_dot, shape: "length ${n}"}

  - <<: *case
    id: small_solve_f64_${arm}_k${k}_batch64
    issues: [2007]
    intent: Many small unit lower-triangular systems, in a loop and as one batch.
    for:
      k: [16, 64]
      way:
        - {<<: *direct, arm: solve-loop, op: solve_each}
        - {<<: *direct, arm: triangular-solve-loop, op: solve_triangular_each, of: solve-loop}
        - {<<: *direct, arm: solve-batched, op: solve, of: solve-loop}
        - {<<: *pytorch, arm: pytorch-solve-batched, op: solve, of: solve-batched}
        - {<<: *pytorch, arm: pytorch-solve-triangular-batched, op: solve_triangular, of: triangular-solve-loop}
    inputs: [{shape: [64, $k, $k], kind: unit_lower}, {shape: [64, $k, $k]}]
    labels: {family: small_solve, shape: "64 systems of ${k}×${k}, rhs=${k}"}

  - id: eager_backward_matmul2x2_f64_leaves${leaves}
    issues: [1803]
    intent: Whether a reverse pass pays for leaves that it does not reach.
    for: {leaves: [0, 2, 32, 128, 512]}
    op: backward
    params: {sum_of: matmul}
    inputs: [{shape: [2, 2]}, {shape: [2, 2]}]
    labels: {shape: "2×2, ${leaves} unrelated live leaves"}
    arm: eager-ad
    route: eager/leaves-${leaves}
    backends: tenferro
    section: eager_ad_workflow
    coverage: full

  - <<: *case
    id: tanh_chain_f32_${arm}_1024x64_depth${depth}
    issues: [1990]
    intent: A compiled chain of elementwise calls, beside the same calls made eagerly.
    for:
      depth: [10, 100, 200]
      way: [{<<: *eager, arm: compiled-prepared, route: trace}, {<<: *eager, of: compiled-prepared}]
    op: tanh_chain
    params: {length: $depth}
    inputs: [&features {shape: [64, 1024], dtype: f32}]
    labels: {family: tanh_chain, shape: "1024×64, depth ${depth}"}

  - &norm
    <<: *case
    id: ${op}_f32_${arm}_d1024_len${len}_batch${batch}
    issues: [2006]
    intent: A normalisation in one call, beside one composed of simpler calls.
    for:
      op: [layer_norm]
      len: [8, 64]
      batch: [1, 8]
      way: &norm_arms
        - &single {<<: *eager, arm: eager-single-call}
        - &composed {<<: *eager, arm: eager-composed, route: eager-composed, of: eager-single-call}
        - {<<: *pytorch, arm: pytorch-fused, of: eager-single-call}
    params: {eps: 1e-5}
    inputs: [&rows {shape: [$batch, $len, 1024], dtype: f32}, &weight {shape: [1024], dtype: f32}, *weight]
    labels: {family: norms, shape: "d 1024, len ${len}, batch ${batch}"}

  - <<: *norm
    for: {op: [rms_norm], len: [8, 64], batch: [1, 8], way: *norm_arms}
    inputs: [*rows, *weight]

  - &activation
    <<: *case
    id: activation_${op}_f32_${arm}_1024x64
    issues: [1975]
    intent: An activation in one call, beside one composed of simpler calls.
    for:
      op: [erf, gelu]
      way:
        - *single
        - &session {<<: *direct, arm: session-single-call, of: eager-single-call}
        - &library {<<: *pytorch, of: eager-single-call}
    inputs: [{<<: *features, scale: 8}]
    labels: {family: activations, shape: 1024×64}

  - <<: *activation
    for:
      op: [sigmoid, silu, softplus, gelu_tanh]
      way: &four_arms [*single, *session, *composed, *library]

  - &softmax
    <<: *case
    id: ${op}_f32_${arm}_len${len}_batch8
    issues: [1976]
    intent: A softmax or a mean in one call, beside one composed of simpler calls.
    for: {op: [softmax, log_softmax], len: [64, 512], way: *four_arms}
    inputs: [&scores {shape: [8, $len, $len], dtype: f32}]
    labels: {family: softmax, shape: "${len}×${len}×8"}

  - <<: *softmax
    for: {op: [masked_softmax], len: [64, 512], way: *four_arms}
    inputs: [*scores, {<<: *scores, dtype: bool, kind: causal}]

  - <<: *softmax
    id: reduce_mean_f32_${arm}_1024x64
    for: {op: [mean], way: *four_arms}
    inputs: [*features]
    labels: {family: reduce_mean, shape: 1024×64}

  - &contraction
    <<: *case
    id: small_contraction_abcd-dbef-acef_f64_${arm}_d4
    issues: [1885]
    intent: What a tiny contraction pays for a session, and for a pool of threads.
    for:
      way:
        - {<<: *direct, arm: shared-session-default-pool, route: default-pool-shared}
        - &per_call {<<: *direct, arm: per-call-default-pool, route: default-pool-fresh,
           section: session_entry_diagnostic, coverage: full}
    op: einsum
    params: {subscripts: "abcd,dbef->acef"}
    inputs: [{shape: [4, 4, 4, 4]}, {shape: [4, 4, 4, 4]}]
    labels: {family: small_contraction, shape: "abcd,dbef->acef, extents 4"}

  - <<: *contraction
    for: {way: [{<<: *per_call, arm: per-call-threads1, route: concrete-fresh}]}
    threads: 1

  - <<: *case
    id: take_along_axis_rows_f64_${arm}_n64_batch256
    issues: [2008]
    intent: Picking each matrix's rows in one call, beside a gather whose indices are ready.
    for:
      way: [*single, *session, {<<: *composed, arm: eager-gather-prebuilt, route: eager-gather-prebuilt}, *library]
    op: take_along_axis
    inputs: [{shape: [256, 64, 64]}, {shape: [256, 64, 1], dtype: i64, kind: indices, below: 64}]
    labels: {family: take_along_axis, shape: "64×64×256, indices 64×1×256"}

  - &spelling
    id: spelling_scatter_f64_${arm}_n262144
    intent: A scatter whose indices have the shape [N], beside one whose indices are [N, 1].
    for:
      way:
        - {arm: flat-indices, params: {spelling: flat-indices}, of: null}
        - {arm: column-indices, params: {}, of: flat-indices}
    op: scatter_add
    params: $params
    inputs: [&vector {shape: [262144]}, {shape: [262144], dtype: i64, kind: indices}, *vector]
    arm: $arm
    route: concrete-shared
    backends: tenferro
    reference_for: $of
    section: spellings

  - <<: *spelling
    id: spelling_gemm_f32_${arm}_4x64x32
    intent: A product that is then scaled and added to, beside one that accumulates into its bias.
    for:
      way:
        - {arm: separate-calls, of: null,
           params: {nodes: &gemm [{op: Gemm, alpha: 0.5, beta: 0.25}], spelling: separate-calls}}
        - {arm: accumulating, params: {nodes: *gemm}, of: separate-calls}
    op: onnx_chain
    inputs: [{shape: [4, 64], dtype: f32}, {shape: [64, 32], dtype: f32}, {shape: [32], dtype: f32}]

  - &pytorch_spelling
    <<: *spelling
    id: spelling_norm_c64_${arm}_2048x1536
    intent: PyTorch's norm of a complex matrix, beside that of its real and imaginary parts.
    for:
      way:
        - {arm: complex-elements, params: {spelling: complex-elements}, of: null}
        - {arm: view-as-real, params: {}, of: complex-elements}
    op: norm
    inputs: [{shape: [2048, 1536], dtype: c64}]
    route: null
    backends: pytorch-cpu

  - <<: *pytorch_spelling
    id: spelling_solve_vjp_f64_${arm}_n${n}
    intent: A VJP by torch.func, beside one by torch.autograd.
    for:
      n: [4, 256]
      way:
        - {arm: func, params: {sum_of: solve, spelling: torch.func}, of: null}
        - {arm: autograd, params: {sum_of: solve}, of: func}
    op: vjp
    inputs: [{shape: [$n, $n], kind: spd}, {shape: [$n, 1]}]

  - <<: *pytorch_spelling
    id: spelling_qr_jvp_f64_${arm}_n4
    intent: A JVP by torch.func, beside one by torch.autograd's dual tensors.
    for:
      way:
        - {arm: func, params: {sum_of: qr, spelling: torch.func}, of: null}
        - {arm: dual-tensors, params: {sum_of: qr}, of: func}
    op: jvp
    inputs: [&stable {shape: [4, 4], kind: well_conditioned}, *stable]

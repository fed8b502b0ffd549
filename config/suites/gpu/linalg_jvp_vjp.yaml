# yaml-language-server: $schema=../../schemas/suite.json
title: GPU linear algebra, JVP and VJP
about: >-
  Each loss sums the elements of a factorisation's results, or of a solution. Only the matrix is
  differentiated, the cotangent is 1, and the loss is returned as well. A time is the host's call and
  a wait for the device; tracing and compilation are outside it. tenferro 0.9.0 makes and destroys its
  cuSOLVER and cuBLAS handles in every call. Its users pay that, so it is inside the clock.
backends: [tenferro-cuda-trace, pytorch-cuda, jax-cuda]
threads: 1
timeout_s: 600

sections:
  derivatives:
    title: Derivatives
    columns: [group, benchmark, dtype, shape, backends]

cases:
  - &vjp
    id: linalg_ad_${group}_grad_sum_${loss}_vjp_f64_${n}
    for:
      size: &sizes
        - {group: small, n: 2}
        - {group: small, n: 4}
        - {group: small, n: 8}
        - {group: large, n: 256}
        - {group: large, n: 512}
      what:
        - {loss: svd_s, kind: well_conditioned}
        - {loss: qr, kind: well_conditioned}
        - {loss: eigh, kind: spd}
        - {loss: lu, kind: well_conditioned}
    reduced: {size: [{group: small, n: 4}]}
    op: vjp
    params: {sum_of: $loss}
    inputs: [&matrix {shape: [$n, $n], kind: $kind}]
    labels: &labels
      {group: $group, operation: "grad_sum_${loss}_vjp", phase: vjp, family: $group vjp, shape: "${n}x${n}"}

  - <<: *vjp
    for: &solves {size: *sizes, what: [{loss: solve, kind: spd}]}
    inputs: [*matrix, &rhs {shape: [$n, 1]}]

  # The last input of a JVP is its tangent, of the matrix's own kind.
  - &jvp
    <<: *vjp
    id: linalg_ad_${group}_grad_sum_${loss}_jvp_f64_${n}
    op: jvp
    inputs: [*matrix, *matrix]
    labels: {<<: *labels, operation: "grad_sum_${loss}_jvp", phase: jvp, family: $group jvp}

  - <<: *jvp
    for: *solves
    inputs: [*matrix, *rhs, *matrix]

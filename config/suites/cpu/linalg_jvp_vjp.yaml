# yaml-language-server: $schema=../../schemas/suite.json
title: CPU linear algebra, JVP and VJP
about: >-
  Each loss sums the elements of a factorisation's results, or of a solution. Only the matrix is
  differentiated, the cotangent is 1, and the loss is returned as well. Tracing and compilation
  are outside the clock. PyTorch goes through torch.autograd, and JAX is jitted.
backends: [tenferro-eager, tenferro-trace, pytorch-cpu, jax-cpu]
headings: {tenferro-eager: (AD preparation in each call)}
timeout_s: 300

sections:
  derivatives:
    title: Derivatives
    columns: [group, benchmark, dtype, threads, shape, backends]

cases:
  - &vjp
    id: ${group}_grad_sum_${loss}_vjp_${n}x${n}
    for:
      size: &sizes
        - {group: small, n: 2}
        - {group: small, n: 4}
        - {group: small, n: 8}
        - {group: small, n: 16}
        - {group: small, n: 32}
        - {group: large, n: 256}
        - {group: large, n: 512}
        - {group: large, n: 1024}
      what:
        - {loss: svd_s, kind: well_conditioned}
        - {loss: qr, kind: well_conditioned}
        - {loss: eigh, kind: spd}
        - {loss: lu, kind: well_conditioned}
    quick: {n: [2, 4, 8, 256, 512]}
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
    id: ${group}_grad_sum_${loss}_jvp_${n}x${n}
    op: jvp
    inputs: [*matrix, *matrix]
    labels: {<<: *labels, operation: "grad_sum_${loss}_jvp", phase: jvp, family: $group jvp}

  - <<: *jvp
    for: *solves
    inputs: [*matrix, *rhs, *matrix]

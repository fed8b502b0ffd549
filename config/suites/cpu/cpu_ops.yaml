# yaml-language-server: $schema=../../schemas/suite.json
title: CPU operation benchmarks
about: >-
  Products, factorisations and their gradients, in f64. A factorisation returns every factor. A
  backward row is the forward pass, the sum and the reverse pass, and returns the loss and the
  gradient of every operand. Each library has its batch axis where it prefers it. Leaves, tracing
  and compilation are outside the clock.
backends: [tenferro-eager, tenferro-trace, pytorch-cpu, jax-cpu]
timeout_s: 300

issues:
  1803: [batched_solve_*, "*_backward_*"]

sections:
  operations:
    title: Operations
    columns: [group, benchmark, dtype, threads, shape, backends]

cases:
  - &square
    id: ${group}_${name}_${n}x${n}
    for:
      group: [small]
      n: &small [2, 4, 8, 16, 32]
      what: [&matmul {name: matmul, op: matmul, params: {}, family: products, phase: primal}]
    quick: {n: [2, 4, 8, 32]}
    op: $op
    params: $params
    inputs: [{shape: [$n, $n]}, {shape: [$n, $n]}]
    labels: &labels
      {group: $group, operation: $name, phase: $phase, family: $group $family, shape: "${n}x${n}"}

  - <<: *square
    for:
      group: [small]
      n: *small
      what:
        - {name: einsum_ij_jk_ik, op: einsum, params: {subscripts: "ij,jk->ik"},
           family: products, phase: primal}
        - &matmul_backward {name: grad_sum_matmul_backward, op: backward, params: {sum_of: matmul},
           family: gradients, phase: backward}
    quick: &quick_small {n: [2, 4, 8]}

  - &factor
    <<: *square
    for:
      group: [small]
      n: *small
      what: &factorisations
        - {name: svd, op: svd, params: {}, kind: well_conditioned, family: linalg, phase: primal}
        - {name: qr, op: qr, params: {}, kind: well_conditioned, family: linalg, phase: primal}
        - {name: eigh, op: eigh, params: {}, kind: spd, family: linalg, phase: primal}
        - {name: grad_sum_svd_s_backward, op: backward, params: {sum_of: svd_s},
           kind: well_conditioned, family: gradients, phase: backward}
    quick: *quick_small
    inputs: [{shape: [$n, $n], kind: $kind}]

  - &solve
    <<: *square
    id: ${group}_${name}_${n}x${n}_rhs${rhs}
    for:
      group: [small]
      n: *small
      what:
        - &one_rhs {name: solve, rhs: 1, op: solve, params: {}, family: linalg, phase: primal}
        - {<<: *one_rhs, rhs: 4}
        - &solve_backward {name: grad_sum_solve_backward, rhs: 1, op: backward,
           params: {sum_of: solve}, family: gradients, phase: backward}
    quick: *quick_small
    inputs: [{shape: [$n, $n], kind: spd}, {shape: [$n, $rhs]}]
    labels: {<<: *labels, shape: "${n}x${n},rhs=${rhs}"}

  - <<: *square
    for: {group: [small], n: [64], what: [*matmul]}
    quick: {}

  - <<: *square
    for: {group: [large], n: [128, 256, 512, 1024], what: [*matmul]}
    quick: {n: [128, 256]}

  - id: large_matmul_rect_${m}x${k}_${k}x${m}
    for: {sizes: [{m: 256, k: 1024}, {m: 1024, k: 256}]}
    quick: {m: [256]}
    op: matmul
    inputs: [{shape: [$m, $k]}, {shape: [$k, $m]}]
    labels: {group: large, operation: matmul_rect, phase: primal, family: large products,
             shape: "${m}x${k} * ${k}x${m}"}

  - <<: *square
    for:
      group: [large]
      n: &large [64, 128, 256, 512, 1024]
      what:
        - {name: grad_sum_matmul, op: loss, params: {sum_of: matmul}, family: products, phase: primal}
        - *matmul_backward
    quick: &quick_large {n: [64]}

  - <<: *factor
    for: {group: [large], n: *large, what: *factorisations}
    quick: *quick_large

  - <<: *solve
    for:
      group: [large]
      n: *large
      what: [*one_rhs, {<<: *one_rhs, rhs: 16}, {<<: *one_rhs, rhs: 64}, *solve_backward]
    quick: *quick_large

  - &batched
    id: ${name}_${n}x${n}xbatch${batch}
    for:
      n: &orders [2, 4, 8, 16]
      batch: &batches [16, 64, 256, 1024]
      what:
        - {name: grad_sum_batched_matmul_backward, op: backward, params: {sum_of: matmul}, family: gradients}
    quick: &quick_batched {n: [2, 4], batch: [16, 64]}
    op: $op
    params: $params
    inputs: [{shape: [$batch, $n, $n]}, {shape: [$batch, $n, $n]}]
    labels: &batched_labels
      {group: batched, operation: $name, family: batched $family,
       shape: "${n}x${n}xbatch${batch} (native batch layout)"}

  - <<: *batched
    for:
      n: [2, 8, 16]
      batch: *batches
      what: &batched_matmul [{name: batched_matmul_ikb_kjb_ijb, op: matmul, params: {}, family: products}]

  - <<: *batched
    for: {n: [4], batch: *batches, what: *batched_matmul}
    quick: {batch: [16, 64, 1024]}

  - <<: *batched
    for:
      n: *orders
      batch: *batches
      what:
        - {name: batched_svd, op: svd, params: {}, kind: well_conditioned, family: linalg}
        - {name: batched_qr, op: qr, params: {}, kind: well_conditioned, family: linalg}
        - {name: batched_eigh, op: eigh, params: {}, kind: spd, family: linalg}
    inputs: [{shape: [$batch, $n, $n], kind: $kind}]

  - <<: *batched
    for:
      n: *orders
      batch: *batches
      what:
        - {name: batched_solve, op: solve, params: {}, family: linalg}
        - {name: grad_sum_batched_solve_backward, op: backward, params: {sum_of: solve}, family: gradients}
    inputs: [{shape: [$batch, $n, $n], kind: spd}, {shape: [$batch, $n, 1]}]
    labels: {<<: *batched_labels, shape: "${n}x${n}xbatch${batch} (native batch layout),rhs=1"}

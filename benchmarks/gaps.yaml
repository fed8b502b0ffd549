# The suite of gaps.py. Most of its operations have no plant, and some have real gaps that compete.
backends: [tenferro-direct, tenferro-eager, pytorch-cpu]
cases:
  - id: ${op}_$n
    for:
      n: [4, 1048576]
      op: [negative, abs, sign, sqrt, rsqrt, exp, log, sin, tanh, sum, max, min, flip]
    op: $op
    inputs: [{shape: [$n], kind: positive}]
  - id: ${op}_$n
    for:
      n: [4, 1048576]
      op: [add, subtract, multiply, divide, maximum, minimum]
    op: $op
    inputs: [{shape: [$n]}, {shape: [$n], kind: positive}]
  - id: ${op}_$n
    for:
      n: [4, 512]
      op: [tril, triu, transpose, norm]
    op: $op
    inputs: [{shape: [$n, $n]}]
  - id: ${op}_$n
    for:
      n: [4, 128]
      op: [cholesky, inv, qr, eigh]
    op: $op
    inputs: [{shape: [$n, $n], kind: spd}]
  - id: ${op}_$n
    for:
      n: [4, 256]
      op: [matmul, solve]
    op: $op
    inputs: [{shape: [$n, $n], kind: well_conditioned}, {shape: [$n, $n]}]
  - id: cos_4_t$t
    for: {t: [1, 2]}
    op: cos
    threads: $t
    inputs: [{shape: [4]}]
    backends: [tenferro-direct, tenferro-eager]

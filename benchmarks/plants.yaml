# The suite of causes.py. Each operation has several sizes, so that its plant costs 5 to 20% in one.
backends: [tenferro]
routes: {prepared-setup: {setup: true}, prepared-repeat: {}, eager-no-ad: {}}
cases:
  - id: solve_$n
    for: {n: &orders [2, 4, 8, 12, 16, 24, 32, 48]}
    op: solve
    inputs: [{shape: [$n, $n], kind: well_conditioned}, {shape: [$n, 1]}]
  - id: cholesky_$n
    for: {n: *orders}
    op: cholesky
    inputs: [{shape: [$n, $n], kind: spd}]
  - id: eigh_$n
    for: {n: [2, 3, 4, 6, 8, 12]}
    op: eigh
    inputs: [{shape: [$n, $n], kind: spd}]
  - id: plan_$n
    for: {n: [2, 4, 8, 16, 32]}
    op: einsum
    route: prepared-setup
    params: &product {subscripts: "ij,jk->ik"}
    inputs: &factors [{shape: [$n, $n]}, {shape: [$n, $n]}]
  - id: product_$n
    for: {n: [2, 8, 16, 24, 32, 48, 64, 96]}
    op: einsum
    route: prepared-repeat
    params: *product
    inputs: *factors
  - id: add_$n
    for: {n: [4, 1024, 4096, 16384]}
    op: add
    route: eager-no-ad
    inputs: [{shape: [$n]}, {shape: [$n]}]

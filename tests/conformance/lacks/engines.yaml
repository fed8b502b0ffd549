lacks:
  # No strategy hands a whole batch to the vendor.
  tenferro: ["*/forced-whole-batch-vendor"]
  tenferro-direct: [lstsq]
  tenferro-eager: ["*_into", conj_into_c64, matmul_accumulate, "*_view", batched_lu_factor,
                   batched_lu_solve, batched_svdvals]
  tenferro-trace: ["*_into", conj_into_c64, matmul_accumulate, "*_view", batched_lu_factor,
                   batched_lu_solve, batched_svdvals, matmul_conj_c64]

lacks:
  pytorch-cpu: []
  jax-cpu: ["*_view", "*_into", "*_into_c64", matmul_accumulate]

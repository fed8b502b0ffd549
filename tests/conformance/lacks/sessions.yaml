tenferro: 0.7.1
lacks:
  tenferro-direct: [lstsq]
  tenferro-eager:
    - "*_into"
    - conj_into_c64
    - matmul_accumulate
    - "*_view"
    - batched_lu_factor
    - batched_lu_solve
    - batched_svdvals
  tenferro-trace:
    - "*_into"
    - conj_into_c64
    - matmul_accumulate
    - "*_view"
    - batched_lu_factor
    - batched_lu_solve
    - batched_svdvals
    - matmul_conj_c64
  tenferro:
    # The neural operations, in one call.
    - erf/*
    - gelu/*
    - gelu_tanh/*-shared
    - layer_norm/*-shared
    - mean/*-shared
    - rms_norm/*-shared
    - sigmoid/*-shared
    - silu/*-shared
    - "*softmax/*-shared"
    - softplus/*-shared
    - take_along_axis/*-shared
    # Batch policies.
    - batched_einsum/*/*

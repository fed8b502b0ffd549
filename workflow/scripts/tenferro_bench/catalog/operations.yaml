# By family, each function of reference/families/ with its signature. One with no `inputs` takes any number.

derivatives:
  loss: {params: [sum_of]}
  backward: {params: [sum_of]}
  vjp: {params: [sum_of]}
  jvp: {params: [sum_of]}

dnn:
  dnn_eltwise: {inputs: 1, params: [algorithm, alpha, beta, dtype, propagation, shape, tag]}
  dnn_reorder: {inputs: 1, params: [dtypes, shape, tags], optional: [transposition]}
  dnn_conv: {params: [algorithm, dilations, dtypes, fpmath, padding, propagation, strides, tags], optional: [groups]}
  dnn_eltwise_into: {inputs: 1, params: [algorithm, alpha, beta, dtype, propagation, shape, tag]}
  dnn_reorder_into: {inputs: 1, params: [dtypes, shape, tags], optional: [transposition]}
  dnn_conv_into: {params: [algorithm, dilations, dtypes, fpmath, padding, propagation, strides, tags], optional: [groups]}

einsum:
  einsum: {params: [subscripts]}

elementwise:
  add: {inputs: 2}
  add_chain: {inputs: 2, params: [length]}
  subtract: {inputs: 2}
  multiply: {inputs: 2}
  divide: {inputs: 2}
  fmod: {inputs: 2}
  power: {inputs: 2}
  maximum: {inputs: 2}
  minimum: {inputs: 2}
  less: {inputs: 2}
  where: {inputs: 3}
  clip: {inputs: 3}
  negative: {inputs: 1}
  abs: {inputs: 1}
  sign: {inputs: 1}
  conj: {inputs: 1}
  sqrt: {inputs: 1}
  exp: {inputs: 1}
  expm1: {inputs: 1}
  log: {inputs: 1}
  log1p: {inputs: 1}
  sin: {inputs: 1}
  cos: {inputs: 1}
  tanh: {inputs: 1}
  rsqrt: {inputs: 1}
  log1p_exp_mul: {inputs: 2}
  tanh_chain: {inputs: 1, params: [length]}

fft:
  fft: {inputs: 1}
  ifft: {inputs: 1}
  rfft: {inputs: 1}
  irfft: {inputs: 1}

indexing:
  take: {inputs: 2}
  take_along_axis: {inputs: 2}
  scatter_add: {inputs: 3}
  slice: {inputs: 1, params: [start, step, stop]}
  dynamic_slice: {inputs: 2, params: [size]}
  dynamic_update_slice: {inputs: 3}
  pad: {inputs: 1, params: [width]}
  concatenate: {inputs: 2}
  flip: {inputs: 1}

into:
  add_into: {inputs: 2}
  subtract_into: {inputs: 2}
  multiply_into: {inputs: 2}
  divide_into: {inputs: 2}
  negative_into: {inputs: 1}
  conj_into: {inputs: 1}
  copy_into: {inputs: 1}
  matmul_into: {inputs: 2}
  matmul_accumulate: {inputs: 3}
  linear_into: {inputs: 2}

linalg:
  solve: {inputs: 2}
  solve_triangular: {inputs: 2}
  lu_solve: {inputs: 2}
  lstsq: {inputs: 2}
  inv: {inputs: 1}
  pinv: {inputs: 1, optional: [rtol]}
  det: {inputs: 1}
  slogdet: {inputs: 1}
  norm: {inputs: 1}
  cholesky: {inputs: 1}
  lu: {inputs: 1}
  lu_factor: {inputs: 1}
  qr: {inputs: 1}
  svd: {inputs: 1}
  svd_full: {inputs: 1}
  svdvals: {inputs: 1}
  eigh: {inputs: 1}
  eigvalsh: {inputs: 1}
  eig: {inputs: 1}
  eigvals: {inputs: 1}

loops:
  matmul_each: {inputs: 2}
  solve_each: {inputs: 2}
  solve_triangular_each: {inputs: 2}
  qr_each: {inputs: 1}
  svd_each: {inputs: 1}
  transpose_each: {inputs: 1, params: [columns, rows]}
  einsum_stream: {inputs: 2, params: [calls, gaps, orders]}

memory:
  upload: {inputs: 1}
  download: {inputs: 1}
  zeros: {inputs: 1, params: [size]}

network:
  contract: {params: [path, subscripts]}

neural:
  linear: {inputs: 2}
  decode_block: {inputs: 2, params: [heads]}
  mean: {inputs: 1}
  layer_norm: {inputs: 3, params: [eps]}
  rms_norm: {inputs: 2, params: [eps]}
  softmax: {inputs: 1}
  log_softmax: {inputs: 1}
  masked_softmax: {inputs: 2}
  erf: {inputs: 1}
  sigmoid: {inputs: 1}
  silu: {inputs: 1}
  softplus: {inputs: 1}
  gelu: {inputs: 1}
  gelu_tanh: {inputs: 1}

operators:
  onnx_chain: {params: [nodes], optional: [opset]}

permutation:
  permute: {inputs: 1, params: [axes, shape], optional: [strides]}
  permute_into: {inputs: 1, params: [axes, shape], optional: [strides]}

products:
  matmul: {inputs: 2}
  matmul_conj: {inputs: 2}
  tensordot: {inputs: 2}
  vdot: {inputs: 2}

reduction:
  sum: {inputs: 1, optional: [axis]}
  prod: {inputs: 1, optional: [axis]}
  max: {inputs: 1, optional: [axis]}
  min: {inputs: 1, optional: [axis]}

sparse:
  spmm: {inputs: 4}
  spmv: {inputs: 4}

structure:
  transpose: {inputs: 1}
  tril: {inputs: 1}
  triu: {inputs: 1}
  reshape: {inputs: 1, params: [shape]}
  broadcast_to: {inputs: 1, params: [shape]}
  astype: {inputs: 1, params: [dtype]}
  diagonal: {inputs: 1}
  diag: {inputs: 1}

views:
  reshape_view: {inputs: 1, params: [shape]}
  transpose_view: {inputs: 1}
  slice_view: {inputs: 1, params: [start, step, stop]}
  broadcast_view: {inputs: 1, params: [shape]}

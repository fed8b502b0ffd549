# tenferro 0.9's public operations, and the rows of cpu/public_api that stand for each.
# A row is named by its `operation` label. Methods of one name on the direct, eager and traced
# routes share an entry.

dispositions:
  measured: The rows call it.
  alias: The rows call another spelling or a special case of the same operation.
  no_direct_pytorch: No single PyTorch call does the same, and there is no row.
  measured_or_provider_unsupported: The rows call it, and say so where a route lacks it.

measured:
  # elementwise_reduction and complex
  abs: [abs]
  add: [add]
  clamp: [clamp]
  compare: [compare_lt]
  conj: [conj]
  cos: [cos]
  div: [div]
  exp: [exp, chain_log1p_exp_mul]
  expm1: [expm1]
  log: [log]
  log1p: [log1p, chain_log1p_exp_mul]
  maximum: [maximum]
  minimum: [minimum]
  mul: [mul, chain_log1p_exp_mul]
  neg: [neg]
  pow: [pow]
  rem: [rem]
  rsqrt: [rsqrt]
  sign: [sign]
  sin: [sin]
  sqrt: [sqrt]
  sub: [sub]
  tanh: [tanh]
  where_select: [select]
  reduce_max: [reduce_max_all, reduce_max_axis0, reduce_max_axis1]
  reduce_min: [reduce_min_all, reduce_min_axis0, reduce_min_axis1]
  reduce_prod: [reduce_prod_all, reduce_prod_axis0, reduce_prod_axis1]
  reduce_sum: [reduce_sum_all, reduce_sum_axis0, reduce_sum_axis1]
  # indexing_layout
  concatenate: [concatenate]
  dynamic_slice: [dynamic_slice]
  dynamic_update_slice: [dynamic_update_slice] # Eager: apply_standard_op. Traced: add_op.
  gather: [gather]
  pad: [pad]
  reverse: [reverse]
  scatter: [scatter]
  slice: [slice]
  # structural_shape
  broadcast_in_dim: [broadcast_in_dim]
  cast: [cast_f64_f32]
  embed_diag: [embed_diagonal]
  extract_diag: [extract_diagonal]
  reshape: [reshape]
  transpose: [transpose]
  tril: [tril]
  triu: [triu]
  # Contractions
  dot_general: [dot_general]
  einsum: [einsum_ij_jk_ik]
  tensordot: [tensordot]
  # Linear algebra
  cholesky: [cholesky, batched_cholesky]
  det: [det]
  eig: [eig]
  eigh: [batched_eigh]
  eigvals: [eigvals]
  eigvalsh: [eigvalsh, batched_eigvalsh]
  inv: [inv]
  lu: [lu, batched_lu]
  norm: [norm_fro]
  pinv: [pinv]
  pinv_with_rtol: [pinv_with_rtol]
  qr: [qr, batched_qr]
  slogdet: [slogdet]
  solve: [solve, batched_solve]
  svd: [svd, batched_svd]
  svd_full: [svd_full]
  triangular_solve: [triangular_solve, batched_triangular_solve]

measured_or_provider_unsupported:
  # Direct only
  add_into: [add_into]
  conj_into: [conj_into]
  copy_read_into: [copy_read_into]
  div_into: [div_into]
  dot_general_read_into: [dot_general_read_into]
  dot_general_read_into_accum: [dot_general_read_into_accum]
  mul_into: [mul_into]
  neg_into: [neg_into]
  sub_into: [sub_into]
  broadcast_in_dim_view: [broadcast_in_dim_view]
  reshape_view: [reshape_view]
  slice_view: [slice_view]
  transpose_view: [transpose_view]
  lu_factor: [batched_lu_factor]
  lu_solve_prepared: [batched_lu_solve]
  svdvals: [batched_svdvals]
  # Not traced
  dot_general_with_conj: [dot_general_with_conj]
  # Not direct
  lstsq: [lstsq]

# Besides these, each `*_read` form and each method of a typed tensor is an alias of its plain name.
alias:
  convert: [cast_f64_f32]
  eigh_with_options: [batched_eigh]
  einsum_notation: [einsum_ij_jk_ik]
  einsum_subscripts: [einsum_ij_jk_ik]
  embed_diagonal: [embed_diagonal]
  extract_diagonal: [extract_diagonal]
  index_select: [gather]
  matmul: [dot_general]
  qr_with_options: [qr, batched_qr]
  scale_complex: [mul]
  scale_real: [mul]
  select: [select]
  slice_axis: [slice]
  slice_axis_view: [slice_view]
  svd_with_options: [svd, batched_svd]
  take_axis: [gather]
  take_cols: [gather]
  take_rows: [gather]

no_direct_pytorch:
  dynamic_truncate: []
  full_piv_lu: []
  full_piv_lu_solve: []
  masked_log_softmax: []
  pad_to_match: []
  rank_revealing_qr: []
  reduce_sum_squares: []
  take_block: []

# These have no row in cpu/public_api.
in_other_suites:
  cpu/fft: [fft, ifft, irfft, rfft]
  cpu/perf_issues: [erf, gelu, gelu_tanh, layer_norm, log_softmax, masked_softmax, reduce_mean,
                    rms_norm, sigmoid, silu, softmax, softplus, take_along_axis]
  cpu/permutation: [to_contiguous_read]
  cpu/session_matrix: [einsum_read_into]
in_no_suite: [axpby_read_into_accum, householder_qr, norm_squared_read, shape_of, solve_read_into,
              stack, vdot_read]

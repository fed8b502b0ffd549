# yaml-language-server: $schema=../../schemas/suite.json
title: ONNX operators
about: >-
  Each case is one ONNX node, or a chain of two, in f32, and is checked against the onnx package's
  reference evaluator. Every tensor is an argument of the call, so a case that is named `constant`
  or `dynamic` differs from its sibling in size alone: as a constant, it would let a compiler work
  the answer out before the clock. A reshape, a slice and a split give new arrays.
backends: [tenferro-direct, tenferro-trace, pytorch-cpu, jax-cpu]

sections:
  operators:
    title: Operators
    columns: [case_id, shape, threads, backends]

# The first product with each number of inputs is the pattern of the others.
cases:
  - &two
    id: $group/$name
    op: onnx_chain
    params: {nodes: $nodes}
    labels: {operation: $group, family: $group}
    inputs: [{shape: $a, dtype: f32}, {shape: $b, dtype: f32}]
    for:
      group: [add]
      case:
        - {name: basic, a: [4, 8], b: [4, 8], nodes: [{op: Add}]}
        - {name: broadcast_row, a: [4, 8], b: [8], nodes: [{op: Add}]}
        - {name: channel_broadcast_1024, a: [1, 1024, 4, 4], b: [1, 1024, 1, 1], nodes: [{op: Add}]}
        - {name: leading_dimension_broadcast, a: [2, 3, 4], b: [3, 4], nodes: [{op: Add}]}

  - &four
    <<: *two
    inputs:
      - {shape: $a, dtype: f32}
      - {shape: $b, dtype: f32}
      - {shape: $c, dtype: f32}
      - {shape: $d, dtype: f32}
    for:
      group: [add]
      case:
        - {name: after_gemm, a: [4, 64], b: [64, 32], c: [32], d: [4, 32],
           nodes: [{op: Gemm}, {op: Add, takes: 1}]}

  - <<: *two
    for:
      group: [concat]
      case:
        - {name: channel_axis, a: [1, 2, 4, 4], b: [1, 3, 4, 4], nodes: [{op: Concat, axis: 1}]}
        - {name: negative_axis, a: [2, 3, 4], b: [2, 3, 5], nodes: [{op: Concat, axis: -1}]}

  - &three
    <<: *two
    inputs:
      - {shape: $a, dtype: f32}
      - {shape: $b, dtype: f32}
      - {shape: $c, dtype: f32}
    for:
      group: [concat]
      case:
        - {name: three_inputs_channel_axis, a: [1, 2, 4, 4], b: [1, 3, 4, 4], c: [1, 4, 4, 4],
           nodes: [{op: Concat, axis: 1}]}

  - <<: *two
    for:
      group: [conv]
      case:
        - {name: batch_2, a: [2, 3, 8, 8], b: [4, 3, 3, 3],
           nodes: [{op: Conv, kernel_shape: [3, 3]}]}
        - {name: batch_4_pointwise, a: [4, 8, 4, 4], b: [16, 8, 1, 1],
           nodes: [{op: Conv, kernel_shape: [1, 1]}]}
        - {name: depthwise_1024_channels, a: [1, 1024, 4, 4], b: [1024, 1, 3, 3],
           nodes: [{op: Conv, kernel_shape: [3, 3], group: 1024, pads: [1, 1, 1, 1]}]}
        - {name: depthwise_grouped, a: [1, 4, 8, 8], b: [8, 1, 3, 3],
           nodes: [{op: Conv, kernel_shape: [3, 3], group: 4}]}
        - {name: dilated_3x3, a: [1, 3, 12, 12], b: [4, 3, 3, 3],
           nodes: [{op: Conv, kernel_shape: [3, 3], dilations: [2, 2]}]}
        - {name: dynamic, a: [1, 2, 8, 8], b: [3, 2, 3, 3],
           nodes: [{op: Conv, kernel_shape: [3, 3]}]}
        - {name: explicit_padding, a: [1, 3, 8, 8], b: [4, 3, 3, 3],
           nodes: [{op: Conv, kernel_shape: [3, 3], pads: [1, 1, 1, 1]}]}
        - {name: grouped_many_groups, a: [1, 64, 8, 8], b: [64, 4, 3, 3],
           nodes: [{op: Conv, kernel_shape: [3, 3], group: 16}]}
        - {name: grouped_two_groups, a: [1, 8, 8, 8], b: [8, 4, 3, 3],
           nodes: [{op: Conv, kernel_shape: [3, 3], group: 2}]}
        - {name: huge_pointwise_1024, a: [1, 1024, 1, 1], b: [1024, 1024, 1, 1],
           nodes: [{op: Conv, kernel_shape: [1, 1]}]}
        - {name: huge_pointwise_1024_dynamic, a: [1, 1024, 2, 2], b: [1024, 1024, 1, 1],
           nodes: [{op: Conv, kernel_shape: [1, 1]}]}
        - {name: input_224_7x7_stride2, a: [1, 3, 224, 224], b: [64, 3, 7, 7],
           nodes: [{op: Conv, kernel_shape: [7, 7], strides: [2, 2], pads: [3, 3, 3, 3]}]}
        - {name: kernel_2x2, a: [1, 3, 8, 8], b: [4, 3, 2, 2],
           nodes: [{op: Conv, kernel_shape: [2, 2]}]}
        - {name: kernel_3x3, a: [1, 3, 8, 8], b: [4, 3, 3, 3],
           nodes: [{op: Conv, kernel_shape: [3, 3]}]}
        - {name: kernel_equals_input_spatial, a: [1, 3, 5, 5], b: [4, 3, 5, 5],
           nodes: [{op: Conv, kernel_shape: [5, 5]}]}
        - {name: large_input_channels_1x1, a: [1, 1024, 4, 4], b: [8, 1024, 1, 1],
           nodes: [{op: Conv, kernel_shape: [1, 1]}]}
        - {name: large_output_channels_1x1, a: [1, 8, 4, 4], b: [1024, 8, 1, 1],
           nodes: [{op: Conv, kernel_shape: [1, 1]}]}
        - {name: large_spatial, a: [1, 3, 64, 64], b: [4, 3, 3, 3],
           nodes: [{op: Conv, kernel_shape: [3, 3]}]}
        - {name: multi_channel, a: [1, 16, 8, 8], b: [32, 16, 3, 3],
           nodes: [{op: Conv, kernel_shape: [3, 3]}]}
        - {name: non_square_kernel_1x3, a: [1, 3, 8, 8], b: [4, 3, 1, 3],
           nodes: [{op: Conv, kernel_shape: [1, 3]}]}
        - {name: non_square_kernel_3x1, a: [1, 3, 8, 8], b: [4, 3, 3, 1],
           nodes: [{op: Conv, kernel_shape: [3, 1]}]}
        - {name: non_uniform_stride, a: [1, 3, 9, 12], b: [4, 3, 3, 3],
           nodes: [{op: Conv, kernel_shape: [3, 3], strides: [1, 2]}]}
        - {name: output_channel_grouping_minimal, a: [1, 2, 4, 4], b: [4, 1, 1, 1],
           nodes: [{op: Conv, kernel_shape: [1, 1], group: 2}]}
        - {name: pointwise_1x1, a: [1, 8, 8, 8], b: [4, 8, 1, 1],
           nodes: [{op: Conv, kernel_shape: [1, 1]}]}
        - {name: real_asymmetric_padding, a: [1, 3, 8, 8], b: [4, 3, 3, 3],
           nodes: [{op: Conv, kernel_shape: [3, 3], pads: [0, 1, 2, 0]}]}
        - {name: relu_conv_store, a: [1, 3, 16, 16], b: [8, 3, 3, 3],
           nodes: [{op: Relu}, {op: Conv, takes: 1}]}
        - {name: same_lower_3x3, a: [1, 3, 8, 8], b: [4, 3, 3, 3],
           nodes: [{op: Conv, kernel_shape: [3, 3], strides: [2, 2], auto_pad: SAME_LOWER}]}
        - {name: same_padding_3x3, a: [1, 3, 8, 8], b: [4, 3, 3, 3],
           nodes: [{op: Conv, kernel_shape: [3, 3], auto_pad: SAME_UPPER}]}
        - {name: strategy_depthwise_16, a: [1, 16, 16, 16], b: [16, 1, 3, 3],
           nodes: [{op: Conv, kernel_shape: [3, 3], group: 16, pads: [1, 1, 1, 1]}]}
        - {name: strategy_input_k_tiled, a: [1, 256, 8, 8], b: [16, 256, 3, 3],
           nodes: [{op: Conv, kernel_shape: [3, 3]}]}
        - {name: strategy_output_channel_tiled, a: [1, 8, 8, 8], b: [512, 8, 3, 3],
           nodes: [{op: Conv, kernel_shape: [3, 3]}]}
        - {name: strategy_streamed_packed, a: [1, 4, 48, 48], b: [8, 4, 3, 3],
           nodes: [{op: Conv, kernel_shape: [3, 3]}]}
        - {name: strategy_streamed_patch, a: [1, 32, 32, 32], b: [32, 32, 3, 3],
           nodes: [{op: Conv, kernel_shape: [3, 3]}]}
        - {name: strategy_tiled_2d, a: [1, 128, 8, 8], b: [256, 128, 3, 3],
           nodes: [{op: Conv, kernel_shape: [3, 3]}]}
        - {name: stride_2, a: [1, 3, 9, 9], b: [4, 3, 3, 3],
           nodes: [{op: Conv, kernel_shape: [3, 3], strides: [2, 2]}]}
        - {name: without_kernel_shape_attr, a: [1, 3, 10, 10], b: [4, 3, 3, 3], nodes: [{op: Conv}]}

  - <<: *three
    for:
      group: [conv]
      case:
        - {name: pointwise_tiled_chain, a: [1, 256, 4, 4], b: [256, 256, 1, 1], c: [256, 256, 1, 1],
           nodes: [{op: Conv}, {op: Conv, takes: 1}]}
        - {name: with_bias_3x3, a: [1, 3, 8, 8], b: [4, 3, 3, 3], c: [4],
           nodes: [{op: Conv, kernel_shape: [3, 3]}]}
        - {name: with_constant, a: [1, 3, 6, 6], b: [2, 3, 2, 2], c: [2],
           nodes: [{op: Conv, kernel_shape: [2, 2]}]}
        - {name: yolo11n_depthwise_head, a: [1, 64, 80, 80], b: [64, 1, 3, 3], c: [64],
           nodes: [{op: Conv, kernel_shape: [3, 3], group: 64, pads: [1, 1, 1, 1]}]}
        - {name: yolo11n_heavy, a: [1, 64, 160, 160], b: [64, 64, 3, 3], c: [64],
           nodes: [{op: Conv, kernel_shape: [3, 3], strides: [2, 2], pads: [1, 1, 1, 1]}]}
        - {name: yolo11n_stem, a: [1, 3, 640, 640], b: [16, 3, 3, 3], c: [16],
           nodes: [{op: Conv, kernel_shape: [3, 3], strides: [2, 2], pads: [1, 1, 1, 1]}]}

  - <<: *two
    inputs: [{shape: $a, dtype: f32}, {shape: $b, dtype: f32, kind: positive}]
    for:
      group: [div]
      case:
        - {name: basic, a: [4, 8], b: [4, 8], nodes: [{op: Div}]}
        - {name: channel_broadcast_1024, a: [1, 1024, 4, 4], b: [1, 1024, 1, 1], nodes: [{op: Div}]}
        - {name: leading_dimension_broadcast, a: [2, 3, 4], b: [3, 4], nodes: [{op: Div}]}
        - {name: runtime_scalar_rhs, a: [4, 8], b: [1, 1], nodes: [{op: Div}]}
        - {name: scalar_constant, a: [4, 8], b: [], nodes: [{op: Div}]}

  - <<: *four
    inputs:
      - {shape: $a, dtype: f32}
      - {shape: $b, dtype: f32}
      - {shape: $c, dtype: f32}
      - {shape: $d, dtype: f32, kind: positive}
    for:
      group: [div]
      case:
        - {name: after_gemm, a: [4, 64], b: [64, 32], c: [32], d: [4, 32],
           nodes: [{op: Gemm}, {op: Div, takes: 1}]}

  - <<: *two
    inputs: [{shape: $a, dtype: f32}, {shape: $b, dtype: i64, kind: indices, below: 6, offset: $offset}]
    for:
      group: [gather]
      offset: [0]
      case:
        - {name: 3d_input_axis1, a: [2, 6, 4], b: [3], nodes: [{op: Gather, axis: 1}]}
        - {name: axis0_matrix_indices, a: [6, 4], b: [2, 3], nodes: [{op: Gather, axis: 0}]}
        - {name: axis1, a: [4, 6], b: [3], nodes: [{op: Gather, axis: 1}]}
        - {name: negative_axis, a: [2, 3, 6], b: [4], nodes: [{op: Gather, axis: -1}]}
        - {name: negative_indices, a: [6, 4], b: [3], offset: -6, nodes: [{op: Gather, axis: 0}]}

  - <<: *two
    for:
      group: [gemm]
      case:
        - {name: dynamic, a: [4, 16], b: [16, 8], nodes: [{op: Gemm}]}
        - {name: dynamic_alpha, a: [4, 16], b: [16, 8], nodes: [{op: Gemm, alpha: 0.5}]}
        - {name: dynamic_transpose_b, a: [4, 16], b: [8, 16], nodes: [{op: Gemm, transB: 1}]}
        - {name: huge_1024, a: [1024, 1024], b: [1024, 1024], nodes: [{op: Gemm}]}
        - {name: large, a: [64, 256], b: [256, 128], nodes: [{op: Gemm}]}
        - {name: large_k_small_n, a: [4, 1024], b: [1024, 8], nodes: [{op: Gemm}]}
        - {name: non_square, a: [4, 128], b: [128, 64], nodes: [{op: Gemm}]}
        - {name: small, a: [2, 4], b: [4, 4], nodes: [{op: Gemm}]}
        - {name: small_k_large_n, a: [4, 8], b: [8, 1024], nodes: [{op: Gemm}]}
        - {name: square_weights, a: [8, 64], b: [64, 64], nodes: [{op: Gemm}]}
        - {name: transpose_a, a: [64, 4], b: [64, 32], nodes: [{op: Gemm, transA: 1}]}
        - {name: transpose_a_and_b, a: [64, 4], b: [32, 64],
           nodes: [{op: Gemm, transA: 1, transB: 1}]}
        - {name: transpose_b, a: [4, 64], b: [32, 64], nodes: [{op: Gemm, transB: 1}]}

  - <<: *three
    for:
      group: [gemm]
      case:
        - {name: alpha_beta, a: [4, 64], b: [64, 32], c: [32],
           nodes: [{op: Gemm, alpha: 0.5, beta: 0.25}]}
        - {name: bias_rank2_broadcast, a: [4, 64], b: [64, 32], c: [1, 32], nodes: [{op: Gemm}]}
        - {name: dynamic_beta, a: [4, 16], b: [16, 8], c: [8], nodes: [{op: Gemm, beta: 0.25}]}
        - {name: dynamic_bias, a: [4, 16], b: [16, 8], c: [4, 8], nodes: [{op: Gemm}]}
        - {name: dynamic_bias_alpha_beta, a: [4, 16], b: [16, 8], c: [4, 8],
           nodes: [{op: Gemm, alpha: 0.5, beta: 0.25}]}
        - {name: scalar_bias, a: [4, 64], b: [64, 32], c: [], nodes: [{op: Gemm}]}
        - {name: transpose_b_with_bias, a: [4, 64], b: [32, 64], c: [32],
           nodes: [{op: Gemm, transB: 1}]}
        - {name: with_bias, a: [4, 64], b: [64, 32], c: [32], nodes: [{op: Gemm}]}

  - <<: *two
    for:
      group: [gemv]
      case:
        - {name: constant_weight, a: [1, 132], b: [132, 132], nodes: [{op: Gemm}]}

  - <<: *three
    for:
      group: [gemv]
      case:
        - {name: all_constant, a: [1, 64], b: [64, 64], c: [1, 64], nodes: [{op: Gemm}]}
        - {name: non_uniform_bias, a: [1, 132], b: [132, 132], c: [132], nodes: [{op: Gemm}]}
        - {name: scalar_bias, a: [1, 132], b: [132, 132], c: [], nodes: [{op: Gemm}]}
        - {name: uniform_bias, a: [1, 132], b: [132, 132], c: [1, 1], nodes: [{op: Gemm}]}

  - <<: *two
    for:
      group: [matmul]
      case:
        - {name: basic, a: [4, 8], b: [8, 16], nodes: [{op: MatMul}]}
        - {name: batched_3d, a: [2, 4, 8], b: [2, 8, 16], nodes: [{op: MatMul}]}
        - {name: batched_3d_dynamic, a: [3, 4, 8], b: [3, 8, 4], nodes: [{op: MatMul}]}
        - {name: batched_left_constant, a: [4, 8], b: [2, 8, 16], nodes: [{op: MatMul}]}
        - {name: batched_lhs_broadcast, a: [1, 4, 8], b: [2, 8, 16], nodes: [{op: MatMul}]}
        - {name: batched_rhs_broadcast, a: [2, 4, 8], b: [1, 8, 16], nodes: [{op: MatMul}]}
        - {name: dynamic, a: [8, 16], b: [16, 4], nodes: [{op: MatMul}]}
        - {name: huge_1024, a: [1024, 1024], b: [1024, 1024], nodes: [{op: MatMul}]}
        - {name: left_constant, a: [16, 8], b: [8, 4], nodes: [{op: MatMul}]}
        - {name: matrix_vector, a: [16, 8], b: [8], nodes: [{op: MatMul}]}
        - {name: vector_matrix, a: [8], b: [8, 16], nodes: [{op: MatMul}]}
        - {name: yolo_attention, a: [1, 2, 400, 32], b: [1, 2, 32, 400], nodes: [{op: MatMul}]}

  - <<: *two
    for:
      group: [mul]
      case:
        - {name: basic, a: [4, 8], b: [4, 8], nodes: [{op: Mul}]}
        - {name: channel_broadcast_1024, a: [1, 1024, 4, 4], b: [1, 1024, 1, 1], nodes: [{op: Mul}]}
        - {name: leading_dimension_broadcast, a: [2, 3, 4], b: [3, 4], nodes: [{op: Mul}]}
        - {name: scalar_constant, a: [4, 8], b: [], nodes: [{op: Mul}]}

  - <<: *three
    for:
      group: [mul]
      case:
        - {name: after_conv, a: [1, 3, 16, 16], b: [8, 3, 3, 3], c: [1, 8, 14, 14],
           nodes: [{op: Conv}, {op: Mul, takes: 1}]}
        - {name: after_conv_scalar_constant, a: [1, 3, 16, 16], b: [8, 3, 3, 3], c: [],
           nodes: [{op: Conv}, {op: Mul, takes: 1}]}

  - &one
    <<: *two
    inputs: [{shape: $a, dtype: f32}]
    for:
      group: [pool]
      case:
        - {name: avg_basic, a: [1, 4, 8, 8], nodes: [{op: AveragePool, kernel_shape: [2, 2]}]}
        - {name: avg_ceil_mode, a: [1, 4, 8, 8],
           nodes: [{op: AveragePool, kernel_shape: [3, 3], strides: [2, 2], ceil_mode: 1}]}
        - {name: avg_explicit_padding, a: [1, 4, 8, 8],
           nodes: [{op: AveragePool, kernel_shape: [3, 3], pads: [1, 1, 1, 1]}]}
        - {name: avg_include_pad, a: [1, 4, 8, 8],
           nodes: [{op: AveragePool, kernel_shape: [3, 3], pads: [1, 1, 1, 1], count_include_pad: 1}]}
        - {name: avg_large_channels, a: [1, 1024, 4, 4],
           nodes: [{op: AveragePool, kernel_shape: [2, 2], strides: [2, 2]}]}
        - {name: avg_non_uniform_stride, a: [1, 4, 8, 8],
           nodes: [{op: AveragePool, kernel_shape: [2, 2], strides: [1, 2]}]}
        - {name: avg_real_asymmetric_padding, a: [1, 4, 8, 8],
           nodes: [{op: AveragePool, kernel_shape: [3, 3], pads: [0, 1, 2, 0]}]}
        - {name: max_basic, a: [1, 4, 8, 8], nodes: [{op: MaxPool, kernel_shape: [2, 2]}]}
        - {name: max_ceil_mode, a: [1, 4, 8, 8],
           nodes: [{op: MaxPool, kernel_shape: [3, 3], strides: [2, 2], ceil_mode: 1}]}
        - {name: max_global_style_kernel_equals_input, a: [1, 4, 8, 8],
           nodes: [{op: MaxPool, kernel_shape: [8, 8]}]}
        - {name: max_non_square_kernel, a: [1, 4, 8, 8],
           nodes: [{op: MaxPool, kernel_shape: [2, 3]}]}
        - {name: max_real_asymmetric_padding, a: [1, 4, 8, 8],
           nodes: [{op: MaxPool, kernel_shape: [3, 3], strides: [2, 2], pads: [0, 1, 2, 0]}]}
        - {name: max_same_upper, a: [1, 4, 8, 8],
           nodes: [{op: MaxPool, kernel_shape: [3, 3], strides: [2, 2], auto_pad: SAME_UPPER}]}
        - {name: max_stride2_multichannel, a: [1, 16, 16, 16],
           nodes: [{op: MaxPool, kernel_shape: [2, 2], strides: [2, 2]}]}

  - <<: *two
    for:
      group: [pool]
      case:
        - {name: max_after_conv, a: [1, 3, 16, 16], b: [8, 3, 3, 3],
           nodes: [{op: Conv}, {op: MaxPool, kernel_shape: [2, 2], strides: [2, 2]}]}

  - <<: *one
    params: {nodes: $nodes, opset: $opset}
    for:
      group: [reduce_mean]
      opset: [22]
      case:
        - {name: 4d_spatial, a: [1, 4, 8, 8], nodes: [{op: ReduceMean, axes: [2, 3]}]}
        - {name: 4d_spatial_keepdims_0, a: [1, 4, 8, 8],
           nodes: [{op: ReduceMean, axes: [2, 3], keepdims: 0}]}
        - {name: all_axes_keepdims_0, a: [2, 3, 4], nodes: [{op: ReduceMean, keepdims: 0}]}
        - {name: all_axes_keepdims_1, a: [2, 3, 4], nodes: [{op: ReduceMean}]}
        - {name: basic, a: [4, 8], nodes: [{op: ReduceMean, axes: [1]}]}
        - {name: channel_axis_nchw, a: [1, 4, 8, 8], nodes: [{op: ReduceMean, axes: [1]}]}
        - {name: keepdims_0, a: [4, 8], nodes: [{op: ReduceMean, axes: [1], keepdims: 0}]}
        - {name: large_dimension_1024, a: [4, 1024], nodes: [{op: ReduceMean, axes: [1]}]}
        - {name: legacy_axes_1_2_keepdims_1, a: [2, 3, 4], opset: 13,
           nodes: [{op: ReduceMean, axes: [1, 2]}]}
        - {name: legacy_axis1_keepdims_0, a: [2, 3, 4], opset: 13,
           nodes: [{op: ReduceMean, axes: [1], keepdims: 0}]}
        - {name: legacy_axis1_keepdims_1, a: [2, 3, 4], opset: 13,
           nodes: [{op: ReduceMean, axes: [1]}]}
        - {name: legacy_empty_axes_noop, a: [2, 3, 4], opset: 18,
           nodes: [{op: ReduceMean, noop_with_empty_axes: 1}]}
        - {name: legacy_nchw_spatial, a: [1, 4, 8, 8], opset: 13,
           nodes: [{op: ReduceMean, axes: [2, 3]}]}
        - {name: legacy_negative_axis, a: [2, 3, 4], opset: 13,
           nodes: [{op: ReduceMean, axes: [-1]}]}
        - {name: legacy_reduce_all_keepdims_1, a: [2, 3, 4], opset: 13, nodes: [{op: ReduceMean}]}
        - {name: negative_axis, a: [2, 3, 4], nodes: [{op: ReduceMean, axes: [-1]}]}

  - <<: *two
    for:
      group: [reduce_mean]
      case:
        - {name: after_conv, a: [1, 3, 16, 16], b: [8, 3, 3, 3],
           nodes: [{op: Conv}, {op: ReduceMean, axes: [2, 3]}]}

  - <<: *one
    for:
      group: [relu]
      case:
        - {name: 4d, a: [1, 4, 8, 8], nodes: [{op: Relu}]}
        - {name: basic, a: [4, 8], nodes: [{op: Relu}]}

  - <<: *two
    for:
      group: [relu]
      case:
        - {name: after_conv, a: [1, 3, 16, 16], b: [8, 3, 3, 3], nodes: [{op: Conv}, {op: Relu}]}

  - <<: *three
    for:
      group: [relu]
      case:
        - {name: after_gemm, a: [4, 64], b: [64, 32], c: [32], nodes: [{op: Gemm}, {op: Relu}]}

  - <<: *one
    for:
      group: [reshape]
      case:
        - {name: 4d_to_2d_flatten, a: [2, 3, 4, 4], nodes: [{op: Reshape, shape: [2, 48]}]}
        - {name: infer_dim_minus_one, a: [2, 3, 4], nodes: [{op: Reshape, shape: [4, -1]}]}
        - {name: same_rank, a: [4, 6], nodes: [{op: Reshape, shape: [3, 8]}]}
        - {name: zero_copies_input_dim, a: [2, 3, 4], nodes: [{op: Reshape, shape: [0, 12]}]}

  - <<: *one
    for:
      group: [resize]
      case:
        - {name: height_only, a: [1, 4, 8, 8],
           nodes: [{op: Resize, mode: nearest, nearest_mode: round_prefer_ceil, scales: [1, 1, 2, 1]}]}
        - {name: nearest_2x, a: [1, 4, 8, 8],
           nodes: [{op: Resize, mode: nearest, nearest_mode: round_prefer_ceil, scales: [1, 1, 2, 2]}]}
        - {name: nearest_downsample, a: [1, 4, 8, 8],
           nodes: [{op: Resize, mode: nearest, nearest_mode: round_prefer_ceil, scales: [1, 1, 0.5, 0.5]}]}
        - {name: non_uniform_scales, a: [1, 4, 8, 8],
           nodes: [{op: Resize, mode: nearest, nearest_mode: round_prefer_ceil, scales: [1, 1, 2, 3]}]}
        - {name: width_only, a: [1, 4, 8, 8],
           nodes: [{op: Resize, mode: nearest, nearest_mode: round_prefer_ceil, scales: [1, 1, 1, 2]}]}
        - {name: with_sizes, a: [1, 4, 8, 8],
           nodes: [{op: Resize, mode: nearest, nearest_mode: round_prefer_ceil, sizes: [1, 4, 11, 13]}]}

  - <<: *one
    for:
      group: [sigmoid]
      case:
        - {name: 4d, a: [1, 4, 8, 8], nodes: [{op: Sigmoid}]}
        - {name: basic, a: [4, 8], nodes: [{op: Sigmoid}]}

  - <<: *three
    for:
      group: [sigmoid]
      case:
        - {name: after_gemm, a: [4, 64], b: [64, 32], c: [32], nodes: [{op: Gemm}, {op: Sigmoid}]}

  - <<: *one
    for:
      group: [slice]
      case:
        - {name: 2d_basic, a: [6, 8],
           nodes: [{op: Slice, starts: [1, 2], ends: [4, 6], axes: [0, 1]}]}
        - {name: default_axes, a: [4, 6, 8], nodes: [{op: Slice, starts: [1, 2], ends: [3, 5]}]}
        - {name: large_channel_1024, a: [1, 1024, 4, 4],
           nodes: [{op: Slice, starts: [128], ends: [896], axes: [1]}]}
        - {name: nchw_spatial_crop, a: [1, 4, 8, 8],
           nodes: [{op: Slice, starts: [2, 1], ends: [6, 7], axes: [2, 3]}]}
        - {name: negative_axis, a: [2, 3, 8],
           nodes: [{op: Slice, starts: [2], ends: [6], axes: [-1]}]}
        - {name: negative_indices, a: [6, 8],
           nodes: [{op: Slice, starts: [-5], ends: [-1], axes: [1]}]}
        - {name: step2, a: [6, 8],
           nodes: [{op: Slice, starts: [0], ends: [8], axes: [1], steps: [2]}]}

  - <<: *two
    for:
      group: [slice]
      case:
        - {name: after_conv, a: [1, 3, 16, 16], b: [8, 3, 3, 3],
           nodes: [{op: Conv}, {op: Slice, starts: [2], ends: [6], axes: [1]}]}

  - <<: *one
    for:
      group: [softmax]
      case:
        - {name: 3d_last_axis, a: [2, 3, 8], nodes: [{op: Softmax, axis: 2}]}
        - {name: basic, a: [4, 8], nodes: [{op: Softmax, axis: 1}]}
        - {name: channel_axis, a: [1, 4, 8, 8], nodes: [{op: Softmax, axis: 1}]}
        - {name: large_dimension_1024, a: [4, 1024], nodes: [{op: Softmax, axis: 1}]}
        - {name: negative_axis, a: [2, 3, 8], nodes: [{op: Softmax, axis: -2}]}

  - <<: *one
    for:
      group: [split]
      case:
        - {name: basic, a: [4, 8], nodes: [{op: Split, axis: 1, split: [3, 5]}]}
        - {name: equal_three_way, a: [4, 9], nodes: [{op: Split, axis: 1, num_outputs: 3}]}
        - {name: negative_axis, a: [2, 3, 8], nodes: [{op: Split, axis: -1, split: [4, 4]}]}
        - {name: uneven_channel_axis_4d, a: [1, 8, 4, 4],
           nodes: [{op: Split, axis: 1, split: [1, 2, 5]}]}

  - <<: *two
    for:
      group: [sub]
      case:
        - {name: basic, a: [4, 8], b: [4, 8], nodes: [{op: Sub}]}
        - {name: broadcast_row, a: [4, 8], b: [8], nodes: [{op: Sub}]}
        - {name: channel_broadcast_1024, a: [1, 1024, 4, 4], b: [1, 1024, 1, 1], nodes: [{op: Sub}]}
        - {name: constant_lhs_broadcast, a: [8], b: [4, 8], nodes: [{op: Sub}]}
        - {name: leading_dimension_broadcast, a: [2, 3, 4], b: [3, 4], nodes: [{op: Sub}]}

  - <<: *four
    for:
      group: [sub]
      case:
        - {name: after_gemm, a: [4, 64], b: [64, 32], c: [32], d: [4, 32],
           nodes: [{op: Gemm}, {op: Sub, takes: 1}]}

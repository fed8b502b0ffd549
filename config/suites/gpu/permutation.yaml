# yaml-language-server: $schema=../../schemas/suite.json
title: GPU permutation benchmarks
about: >-
  Each row copies a permuted f64 view into compact column-major memory; axis k of the copy is axis
  perm[k] of the source. A time is the host's call and a wait for the device. The copy must be exact.
  Bandwidth counts each element read once and written once. A cell is the median (p25 / p75).
backends: [tenferro-cuda-transpose, tenferro-cuda-to-contiguous, jax-cuda,
           tenferro-cuda-destination-reuse, cutensor, pytorch-cuda, memcpy-d2d]
threads: 1
timeout_s: 900

sections:
  allocating:
    title: Allocating the output
    about: JAX takes part only at low rank, where XLA can compile the transpose.
    columns: &columns [pattern, label, backends, quartiles]
  reusing: {title: Reusing the destination, columns: *columns}
  ceiling:
    title: The bandwidth ceiling
    about: A plain copy on the device, into a destination that is reused.
    columns: *columns

routes:
  transpose:
    inside: The transpose of a compact tensor, its new output, and waiting for the device.
    outside: Uploading the source.
  to-contiguous:
    inside: Making a permuted view contiguous, its new output, and waiting for the device.
    outside: Uploading the source, and making the view.
  copy-into:
    inside: Copying a permuted view into the destination, and waiting for the device.
    outside: Making the view, and filling the destination with NaN before each interval.
    reuses: true
  cutensor:
    inside: cutensorPermute, and waiting for the device.
    outside: The descriptors and the plan, and filling the destination with NaN before each interval.

cases:
  - &pattern
    id: ${id}${ending}
    for:
      pattern:
        - {id: transpose_2d_32768_16384, label: 32768×16384 transposed, size: 536870912,
           shape: [32768, 16384], axes: [1, 0]}
        - &box {id: transpose_3d_1024_1024_512_201, label: "1024²×512 as 2,0,1", size: 536870912,
           shape: [1024, 1024, 512], axes: [2, 0, 1]}
        - {<<: *box, id: transpose_3d_1024_1024_512_102, label: "1024²×512 as 1,0,2", axes: [1, 0, 2]}
        - {id: rotation_6d_64_32_32_32_16_16, label: "64×32³×16² as 5,0,4,1,3,2", size: 536870912,
           shape: [64, 32, 32, 32, 16, 16], axes: [5, 0, 4, 1, 3, 2]}
      table:
        - &allocating {section: allocating, op: permute, ending: "",
           who: [tenferro-cuda-transpose, tenferro-cuda-to-contiguous, jax-cuda, pytorch-cuda]}
        - &reusing {section: reusing, op: permute_into, ending: _into,
           who: [tenferro-cuda-destination-reuse, cutensor, pytorch-cuda]}
    reduced:
      pattern:
        - {id: transpose_2d_8_4, label: 8×4 transposed, size: 32, shape: [8, 4], axes: [1, 0]}
        - {id: rotation_6d_4_3_3_3_2_2, label: "4×3³×2² as 5,0,4,1,3,2", size: 432,
           shape: [4, 3, 3, 3, 2, 2], axes: [5, 0, 4, 1, 3, 2]}
    op: $op
    params: {shape: $shape, axes: $axes}
    inputs: [{shape: [$size]}]
    backends: $who
    section: $section
    labels: {shape: $label}

  - <<: *pattern
    for:
      pattern:
        - {id: reverse_23d_128x2, label: "128 and 22 axes of 2, reversed", size: 536870912,
           shape: [128, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2],
           axes: [22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0]}
        - &ternary {id: reverse_18d_3, label: "18 axes of 3, reversed", size: 387420489,
           shape: [3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3],
           axes: [17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0]}
        - {<<: *ternary, id: cyclic_18d_3, label: "18 axes of 3, the first moved last",
           axes: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 0]}
        - &network {id: tn_light_415_24d_contiguous_same_perm_gpu,
           label: "64 and 23 axes of 2, from a tensor network", size: 536870912,
           shape: [64, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2],
           axes: [0, 1, 2, 3, 22, 4, 23, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21]}
      table:
        - {<<: *allocating, who: [tenferro-cuda-transpose, tenferro-cuda-to-contiguous, pytorch-cuda]}
        - *reusing
    reduced:
      pattern:
        - &small_network {id: tn_8d_contiguous, label: 4 and 7 axes of 2, size: 512,
           shape: [4, 2, 2, 2, 2, 2, 2, 2], axes: [0, 1, 6, 2, 7, 3, 4, 5]}

  - <<: *pattern
    for:
      pattern:
        - <<: *network
          id: tn_light_415_24d_scattered_to_colmajor_gpu
          label: The same, from a source with scattered strides
          strides: [1, 64, 128, 256, 134217728, 512, 268435456, 1024, 2048, 4096, 8192, 16384, 32768, 65536,
                    131072, 262144, 524288, 1048576, 2097152, 4194304, 8388608, 16777216, 33554432, 67108864]
      table:
        - {<<: *allocating, who: [tenferro-cuda-to-contiguous, pytorch-cuda]}
        - {<<: *reusing, who: [cutensor, pytorch-cuda]}
    reduced:
      pattern:
        - {<<: *small_network, id: tn_8d_scattered, label: "The same, scattered",
           strides: [1, 4, 128, 8, 256, 16, 32, 64]}
    params: {shape: $shape, axes: $axes, strides: $strides}

  - id: $id
    for:
      pattern:
        - <<: *network
          id: memcpy_24d_64x2
          label: 64 and 23 axes of 2, in their own order
          axes: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23]
    reduced: {pattern: [{id: memcpy_2d_8_4, label: 8×4, size: 32, shape: [8, 4], axes: [0, 1]}]}
    op: permute_into
    params: {shape: $shape, axes: $axes}
    inputs: [{shape: [$size]}]
    backends: memcpy-d2d
    section: ceiling
    labels: {shape: $label}

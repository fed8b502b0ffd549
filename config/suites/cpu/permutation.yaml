# yaml-language-server: $schema=../../schemas/suite.json
title: CPU permutation benchmarks
about: >-
  Each row copies a permuted f64 view into a new compact column-major array; axis k of the copy is
  axis perm[k] of the source. The allocation and the copy are timed, and the source and its view
  are not. The copy must be exact. Bandwidth counts each element read once and written once.
backends: [tenferro-rs, hptt, strided-rs, julia-base, strided-jl, memcpy]
timeout_s: 900

patterns: true

sections:
  patterns:
    title: Patterns
    about: >-
      A cell is the median (p25 / p75). Its share is of a memcpy of as many bytes into new memory, on
      one thread, which the same job timed straight after each round of the row.
    columns: [pattern, label, backends, quartiles]

cases:
  - id: memcpy_24d_contiguous
    op: permute
    params:
      shape: &binary24 [2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2]
      axes: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23]
    inputs: [{shape: [$(2**24)]}]
    backends: [strided-rs, memcpy]
    labels: {shape: "24 axes of 2, in their own order"}

  - id: $id
    for:
      pattern:
        - {id: transpose_2d_2048, label: 2048² transposed, size: 4194304, shape: [2048, 2048], axes: [1, 0]}
        - &cube {id: transpose_3d_256_201, label: "256³ as 2,0,1", size: 16777216, shape: [256, 256, 256], axes: [2, 0, 1]}
        - {<<: *cube, id: transpose_3d_256_102, label: "256³ as 1,0,2", axes: [1, 0, 2]}
        - {id: rotation_6d_32_32_32_32_16_16, label: "32⁴×16² as 5,0,4,1,3,2", size: 268435456,
           shape: [32, 32, 32, 32, 16, 16], axes: [5, 0, 4, 1, 3, 2]}
        - {id: reverse_23d_2, label: "23 axes of 2, reversed", size: 8388608,
           shape: [2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2],
           axes: [22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0]}
        - &ternary {id: reverse_15d_3, label: "15 axes of 3, reversed", size: 14348907,
           shape: [3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3],
           axes: [14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0]}
        - {<<: *ternary, id: cyclic_15d_3, label: "15 axes of 3, the first moved last",
           axes: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 0]}
        - {id: tn_light_415_24d_contiguous_same_perm, label: "24 axes of 2, from a tensor network",
           size: 16777216, shape: *binary24,
           axes: &network [0, 1, 2, 3, 22, 4, 23, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21]}
    op: permute
    params: {shape: $shape, axes: $axes}
    inputs: [{shape: [$size]}]
    backends: [tenferro-rs, hptt, strided-rs, julia-base, strided-jl]
    labels: {shape: $label}

  - id: tn_light_415_24d_scattered_to_colmajor
    op: permute
    params:
      shape: *binary24
      axes: *network
      strides: [1, 2, 4, 8, 4194304, 16, 8388608, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192,
                16384, 32768, 65536, 131072, 262144, 524288, 1048576, 2097152]
    inputs: [{shape: [$(2**24)]}]
    backends: [tenferro-rs, hptt, strided-rs, julia-base, strided-jl]
    labels: {shape: "The same, from a source with scattered strides"}

# yaml-language-server: $schema=../../schemas/suite.json
title: CPU FFT setup diagnostics
about: The cases of cpu/fft on tenferro's one-shot routes.
backends: [tenferro-fft-immediate, tenferro-fft-read, tenferro-fft-executor-cached, pytorch-cpu]

sections:
  transforms:
    title: Transforms
    columns: [group, benchmark, dtype, threads, shape, backends]

select: [{suite: cpu/fft}]

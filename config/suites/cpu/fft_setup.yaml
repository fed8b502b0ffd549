# yaml-language-server: $schema=../../schemas/suite.json
title: CPU FFT setup diagnostics
about: The cases of cpu/fft on the one-shot routes, which make their plan inside the clock.
backends: [tenferro-fft-immediate, tenferro-fft-read, tenferro-fft-executor-cached]

sections:
  transforms:
    title: Transforms
    columns: [group, benchmark, dtype, threads, shape, backends]

select: [{suite: cpu/fft}]

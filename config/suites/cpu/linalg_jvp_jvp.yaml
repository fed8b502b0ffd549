# yaml-language-server: $schema=../../schemas/suite.json
title: CPU linear algebra, JVP and VJP, the quick part
about: >-
  Despite its name this takes no second derivative. It is the quick part of cpu/linalg_jvp_vjp,
  meant for the profile linux-cpu, where tenferro and PyTorch both use OpenBLAS.
backends: [tenferro-eager, tenferro-trace, pytorch-cpu, jax-cpu]
headings: {tenferro-eager: (AD preparation in each call)}
timeout_s: 300

sections:
  derivatives:
    title: Derivatives
    columns: [group, benchmark, dtype, threads, shape, backends]

select: [{suite: cpu/linalg_jvp_vjp}]

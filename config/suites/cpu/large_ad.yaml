# yaml-language-server: $schema=../../schemas/suite.json
title: Large CPU operations and their derivatives
about: The large rows of cpu/cpu_ops and cpu/linalg_jvp_vjp at every size, on one thread.
backends: [tenferro-eager, tenferro-trace, pytorch-cpu]
headings: {tenferro-eager: (AD preparation in each JVP and VJP)}
threads: 1
timeout_s: 300

sections:
  operations:
    title: Operations
    columns: [operation, phase, shape, backends, ratio]

select:
  - {suite: cpu/cpu_ops, cases: [large_*], coverage: full}
  - {suite: cpu/linalg_jvp_vjp, cases: [large_*], coverage: full}

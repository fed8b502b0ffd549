# What is inside and outside each backend's clock, where a suite's `routes` do not say.
# docs/method.md gives the rule that all of them follow.

any:
  inside: The operation, and the wait for it to finish.
  allocating: Any new output is allocated inside the clock.
  reusing: The output is written into a destination that was made beforehand.
  outside: Making the inputs, thread pools and plans, one priming call, and freeing the outputs.
  extra_work: {solve_triangular_each: makes a call and an output for each matrix}

# By release of the harness and by library: the calls that got a quicker spelling. A name is an
# operation, perhaps with the type of its first input, or one of ONNX's operators.
respelt:
  0.3.0:
    tenferro: [scatter_add, Gemm]
    pytorch: [vjp, jvp, contract, cholesky, lu_factor, solve, solve_each, norm c32, norm c64, take,
              log1p_exp_mul, broadcast_view, reshape_view, Reshape, Slice, Split]

# In these families a call is one kernel, so a compiler can save it nothing but its plan.
planned: [fft]

# By tenferro's route, or by the library in a worker's hello. Two rows do different work if they
# differ in one of these:
#   compiled: it saw the whole computation before the clock.
#   plans: the families for which it makes a plan in each call on a CPU. A card's plans are kept.
#   extra_work: by operation, what else it does in each call.
backends:
  concrete-shared: &direct
    inside: The direct call. An einsum or an FFT also plans.
    outside: Making the inputs, and entering the session once.
    plans: [fft]
  concrete-fresh: {plans: [fft]}
  borrowed-fresh: {plans: [fft]}
  borrowed-shared:
    <<: *direct
    inside: The direct call on views, with any copy that tenferro makes of them. An einsum or an FFT also plans.
  executor:
    inside: The transform through a cached executor.
    outside: Making the inputs, the executor and its plan.
  eager:
    inside: The eager calls. A result that comes back as a strided view is copied.
    outside: Making the runtime and the leaves.
    of_a_derivative: Each call also records the forward pass and prepares its derivative again. Nothing is compiled beforehand.
  trace:
    inside: Running the prepared graph, and taking its outputs as tensors.
    outside: Tracing, compiling and preparing the graph.
    of_a_derivative: The derivative is part of that graph, and was derived before the clock.
    compiled: true
  # `prepared`: it parsed and planned before the clock, so `gaps` asks no plain call to match it.
  prepared-repeat: {prepared: true}
  prepared-into-repeat: {prepared: true}
  dot-general-shared: {prepared: true}
  dot-general-into-shared: {prepared: true}
  compiled-repeat: {compiled: true}
  compiled-setup: {compiled: true}
  pytorch:
    inside: The eager calls from Python. On a CPU, an FFT also plans.
    outside: Making the tensors, and choosing the path of an einsum.
    of_a_derivative: Each call also records or transforms the loss again. Nothing is compiled beforehand.
    plans: [fft]
  jax:
    inside: Calling the compiled function from Python, and waiting for its outputs.
    outside: Tracing and compiling with jit, and placing the inputs.
    of_a_derivative: The derivative was derived and compiled before the clock.
    compiled: true
  julia:
    extra_work: {matmul_conj: writes out the conjugate}
  onednn:
    inside: Running the primitive, and waiting for its stream.
    outside: Making the primitive, which generates its code, and the memory.
    compiled: true
  criterion:
    inside: The routine of the bench's own timing loop, as criterion times it.
    outside: The bench's set-up. Its outputs are not checked.

# yaml-language-server: $schema=schemas/config.json
# README.md in this folder describes every key.

# A release, a checkout's PATH, PATH@REV or GIT_URL@REV. `tenferro-bench pin` rewrites it.
tenferro: 0.9.0

# The backends that suites may name. One with no command or library is a build of tenferro.
declared_backends:
  tenferro: {}
  tenferro-rs: {}
  tenferro-native: {features: native}
  tenferro-blas: {features: blas}
  tenferro-direct: {route: concrete-shared}
  tenferro-eager: {route: eager}
  tenferro-trace: {route: trace}
  tenferro-fft-executor-cached: {route: executor}
  tenferro-fft-eager: {route: eager}
  tenferro-fft-trace: {route: trace}
  tenferro-fft-immediate: {route: concrete-shared}
  tenferro-fft-read: {route: borrowed-shared}
  pytorch-cpu: {library: pytorch}
  jax-cpu: {library: jax}
  julia-base: {library: julia}
  strided-jl: {library: strided-jl, optional: true}
  omeinsum-jl: {library: omeinsum-jl, optional: true}
  strided-rs: {library: strided-rs}
  hptt: {library: hptt, optional: true}
  faer-direct: {library: faer}
  host-sgemm: {library: sgemm}
  memcpy: {library: memcpy}
  onednn: {library: onednn}
  onednn-previous: {library: onednn-previous}
  tenferro-cuda: {device: cuda}
  tenferro-cuda-eager: {device: cuda, route: eager}
  tenferro-cuda-trace: {device: cuda, route: trace}
  tenferro-cuda-transpose: {device: cuda, route: transpose}
  tenferro-cuda-to-contiguous: {device: cuda, route: to-contiguous}
  tenferro-cuda-destination-reuse: {device: cuda, route: copy-into}
  pytorch-cuda: {device: cuda, library: pytorch}
  # JAX would take three quarters of the card, and leave the other side of a comparison too little.
  jax-cuda: {device: cuda, library: jax, env: {XLA_PYTHON_CLIENT_PREALLOCATE: false}}
  cublaslt: {device: cuda, library: cublaslt}
  cutlass: {device: cuda, library: cutlass}
  cusolver: {device: cuda, library: cusolver}
  cusparse: {device: cuda, library: cusparse}
  cutensor: {device: cuda, library: cutensor}
  memcpy-d2d: {device: cuda, library: memcpy-d2d}
  cudarc: {device: cuda, library: cudarc}

# The gm_, lm_ and str_ instances come from the Einsum Benchmark (benchmark.einsum.org).
public_instances:
  repository: https://github.com/tensor4all/tenferro-benchmark
  commit: ae0345a37e40a88e82a1aab4807b056a83960146
  folder: data/instances
  files:
    gm_queen5_5_3.wcsp: 356528b1032aea42ea9d38ad04de02faf13f20213695393770526359b3707158
    lm_batch_likelihood_brackets_4_4d: 20e727a7dbcaf96bf104e69415405e31fff49aacd9206b888b9a188f24503ed1
    lm_batch_likelihood_sentence_3_12d: 23e3459429601c5aafacbb4bb7c0f1cffc84b5d4e2e18e56394d150d016550ea
    lm_batch_likelihood_sentence_4_4d: 03df470b538e56f39c3c299836ceedcfee0f8a7c2b9580cd03272498bbeccc53
    str_matrix_chain_multiplication_100: 1290779492ac796aae8337599e757359e9426d1c8798edfab7cbd39d09924356
    str_mps_varying_inner_product_200: ec14c79aea2ff910ff1f5cd8fe9312cfc5472c2884eac8f95f3e2007574605c1
    str_nw_mera_closed_120: 2cc6c2fdaacab8374e6a1c12f4fc082bf1c5137459283d966788b95ffa9d0b28
    str_nw_mera_open_26: f88f038cdc5b704c4178ed707b3d8e03fd5e9270d58bd251a0bc4d99f0f92c4e
    tensornetwork_permutation_focus_step409_316: a7584d83bde9d41f0fec5c262879324c3651d21eb58de6d232450023a42c68db
    tensornetwork_permutation_light_415: 20e96bd82323fb0d4ba6a8222f705a476f0542a44f8ef3e3e82d309d98e5b389

public_trees:
  repository: https://github.com/TensorBFS/TensorNetworkBenchmarks
  commit: 7803b593cbbe939e94e848408be540841948fed2
  folder: data
  files:
    tensornetwork_permutation_optimized: 089528dd71d56508eb73e669c6f919521c3f5320a8ef6bcc97651e2c7d801f58

known_failures:
  - backend: julia-base
    version: 1.12.5
    cases: [reduce_prod_all_f64_8192x4096]
    reason: >-
      Julia multiplies in pairs of blocks. The blocks of a constant are all alike, so their rounding
      errors add up, to over the tolerance.

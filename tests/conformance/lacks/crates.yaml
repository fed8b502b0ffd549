lacks:
  strided-rs: []
  hptt: [permute_scattered]
  memcpy: [permute_rotation, permute_scattered, permute_f32, "permute_c*"]
  faer-direct: []
  host-sgemm: []

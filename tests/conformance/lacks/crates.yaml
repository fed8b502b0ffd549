# HPTT is so slow to compile that test_references.py has it, as a slow test.
lacks:
  strided-rs: []
  memcpy: [permute_rotation, permute_scattered, permute_f32, "permute_c*"]
  faer-direct: []
  host-sgemm: []

format: 1
timestamp: '2026-12-31T08:05:38.112Z'
side: 0.9.0
command:
- cargo
- test
- --workspace
- --lib
- --no-fail-fast
host:
  key: 9df701ccce54e7ad
  hostname: hidden-7a8a193a
  os: Linux 7.3.0-fc-v793 glibc 2.36
  arch: x86_64
  cpu: AMD EPYC
  logical_cpus: 2
  memory_bytes: 25273536512
  usable_cpus: 2
  cpu_mask:
  - 1
  - 0
  own_cores: null
  card: null
  settings:
    governor: null
    boost: null
    huge_pages: madvise
status: passed
reason: ''
sha256: 5d02bac5d0acaa2ce5fd8be3ee1d2a25b7559aa7000ff007d7ffd399a02d94ed

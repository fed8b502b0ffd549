# README.md in this folder describes every key.

# A release, a checkout's PATH, PATH@REV or GIT_URL@REV. `tenferro-bench pin` rewrites it.
tenferro: 0.9.0

# The backends that suites may name. One with no command is a build of tenferro.
declared_backends:
  tenferro: {}

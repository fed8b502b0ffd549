# snakemake --profile profiles/slurm REPORT...
# The partition, the account and the like are config keys: see docs/cluster.md.

executor: slurm
jobs: 100

# This is how a dry run, which has no executor, knows that it plans for a cluster.
set-resource-scopes: {allocations: global}

# One suite's time-out must not cost the others.
keep-going: true

slurm-init-seconds-before-status-checks: 10

# A node's files can take this long to show on the login node.
latency-wait: 60

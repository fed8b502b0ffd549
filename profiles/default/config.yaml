# Snakemake reads this profile without being told to.

# Paths are fingerprints of content, so a job runs exactly when its output is missing.
rerun-triggers: [mtime]

# Snakemake's own lock and its marks on unfinished jobs both outlive a SIGKILL. The workflow
# holds a kernel lock instead, and writes every output atomically.
nolock: true
ignore-incomplete: true

# One job runs at a time, which leaves the slower default nothing to optimise.
scheduler: greedy

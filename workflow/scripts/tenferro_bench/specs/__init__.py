"""What the plan tells a job (its spec), and what the job leaves for the next (its result).

Snakemake deletes a job's outputs before it runs. So builds stay in the cache and raw runs in the
store, and a result only points to them.
"""

"""A file for each rule of workflow/rules/*.smk: what its job is told, how it is planned, and `run`.

Snakemake deletes a job's outputs before it runs. So builds stay in the cache and raw runs in the
store, and a job's result only points to them. Planning must be quick, so `run` itself imports
what needs NumPy.
"""

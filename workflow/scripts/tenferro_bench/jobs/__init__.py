"""One entry point a rule, and what the rules ask while Snakemake plans."""

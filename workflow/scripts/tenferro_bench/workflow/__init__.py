"""The Python half of the Snakemake workflow. `rules/` has a file for each rule."""

"""Benchmarks of tenferro. docs/workflow.md shows how to use the workflow from your own."""

from .model.places import BUNDLED

__all__ = ["SNAKEFILE"]

SNAKEFILE = str(BUNDLED / "Snakefile")

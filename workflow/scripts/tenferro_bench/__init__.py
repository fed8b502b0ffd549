"""Benchmarks of tenferro. docs/results.md describes `load`, and docs/workflow.md `SNAKEFILE`."""

from typing import TYPE_CHECKING

from .model import crate
from .model.places import BUNDLED

if TYPE_CHECKING:
    import pandas as pd

    from .stored_tables import TableName

SNAKEFILE = str(BUNDLED / "Snakefile")


def load(table: "TableName" = "measurements") -> "pd.DataFrame":
    """The current folder's stored `measurements`, `samples` or `comparisons`, as a tidy table."""
    from . import stored_tables  # pandas would slow the start of every command and job.

    with crate.entered(create=False):
        return stored_tables.load(table)

"""Benchmarks of tenferro. docs/python.md describes these names, and docs/workflow.md SNAKEFILE."""

import importlib
from typing import TYPE_CHECKING

from .model.places import BUNDLED

if TYPE_CHECKING:
    from .api import Error, Result, bisect, compare, explain, gaps, load, run, watch

__all__ = [
    "SNAKEFILE",
    "Error",
    "Result",
    "bisect",
    "compare",
    "explain",
    "gaps",
    "load",
    "run",
    "watch",
]

SNAKEFILE = str(BUNDLED / "Snakefile")


def __getattr__(name: str) -> object:
    """Importing the commands at once would slow the start of every job."""
    if name in __all__:
        return getattr(importlib.import_module(f"{__name__}.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

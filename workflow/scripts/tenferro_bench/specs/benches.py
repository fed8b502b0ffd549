"""The job that builds a repository's own benches."""

from pathlib import Path
from typing import Literal

from ..model.base import Record
from ..model.gate import Gate
from ..provision.benches.build import BenchId
from ..provision.benches.recipe import BenchRecipe
from .setup import BuildResult


class BuildBenchesSpec(Record):
    recipes: tuple[BenchRecipe, ...]
    """The baseline's and the candidate's, or only one."""
    patterns: tuple[str, ...]
    timeout_s: float


class BenchResult(Record):
    """One target on each side. A side that lacks it has a failure, `unsupported`."""

    sides: tuple[BuildResult, ...]
    source: Literal["same", "candidate", "changed"] = "same"
    baseline_ids: tuple[BenchId, ...] | None = None
    """The ids in the baseline's own version of the bench, if they are known."""


class BenchesResult(Record):
    targets: dict[str, BenchResult]
    """By PACKAGE/TARGET."""


class BenchRows(Record):
    """Stands for a comparison's rows, which are known only once the benches are built."""

    key: str
    """The fingerprint of the builds, and of what was asked of them."""
    cases: tuple[str, ...]
    gate: Gate
    built: Path | None = None

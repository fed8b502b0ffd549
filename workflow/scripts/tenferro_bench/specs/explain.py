"""The job that profiles a comparison's rows."""

from pathlib import Path

from ..model.base import Record
from ..model.explanation import Explanation
from ..model.run import Host
from ..provision.benches.recipe import BenchRecipe
from ..provision.profilers import Inferno
from ..provision.recipe import Recipe


class ExplainSpec(Record):
    host: Host
    timeout_s: float
    recipes: tuple[dict[str, Recipe], ...] = ()
    """For each side, by backend. A backend that is no build of a source has none."""
    benches: tuple[BenchRecipe, ...] = ()
    inferno: Inferno | None = None
    """Set for the command `explain`, which takes one row whatever its verdict, and draws it."""


class ExplainResult(Record):
    explanations: tuple[Explanation, ...]
    files: tuple[Path, ...]
    """The files that the explanations' commands need."""
    settled: bool

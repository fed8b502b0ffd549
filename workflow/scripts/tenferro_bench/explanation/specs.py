"""The job that profiles a comparison's rows."""

from pathlib import Path

from ..build.profilers import Inferno
from ..build.recipe import Recipe
from ..criterion.specs import BenchRecipe, BuildBenchesSpec
from ..model.base import Record
from ..model.explanation import Explanation
from ..model.public import secrets_in
from ..model.run import Host


class ExplainSpec(Record):
    host: Host
    timeout_s: float
    recipes: tuple[dict[str, Recipe], ...] = ()
    """For each side, by backend. A backend that is no build of a source has none. With one side,
    its backend is compared with itself, and only the baseline is profiled."""
    benches: BuildBenchesSpec | None = None
    inferno: Inferno | None = None
    """Set for the command `explain`, which takes one row whatever its verdict, and draws it."""

    @property
    def secrets(self) -> list[str]:
        recipes: list[Recipe | BenchRecipe] = [r for side in self.recipes for r in side.values()]
        recipes += self.benches.recipes if self.benches else ()
        return [s for r in recipes for s in secrets_in("", r.env, (), r.flags)]


class ExplainResult(Record):
    explanations: tuple[Explanation, ...]
    files: tuple[Path, ...]
    """The files that the explanations' commands need."""
    settled: bool

"""Plans the profiling of a comparison's rows."""

from collections.abc import Sequence
from pathlib import Path

from ..catalog.config import TIMEOUT_S
from ..model.base import UserError
from ..model.fingerprint import fingerprint, folder_fingerprints
from ..model.places import PACKAGE
from ..model.reports import Report
from ..provision.profilers import Inferno, valgrind_to_install
from ..provision.recipe import Recipe
from ..provision.toolchain import find_toolchain
from ..selection.pairing import Pairing
from ..specs.benches import BuildBenchesSpec
from ..specs.explain import ExplainResult, ExplainSpec
from .builds import plan_setups
from .plan import Job, Plan, Work


def recipes_of(pairing: Pairing) -> tuple[dict[str, Recipe], ...]:
    matches = [match for suite in pairing.suites for match in suite.matches]
    return tuple(
        {b.name: b.recipe for b in side if b.recipe} for side in zip(*matches, strict=True)
    )


def explain_spec(
    plan: Plan,
    report: Report,
    recipes: Sequence[dict[str, Recipe]] = (),
    benches: BuildBenchesSpec | None = None,
) -> ExplainSpec | None:
    """None if no cause was asked for."""
    config, alone = plan.requests.config, report.kind == "explain"
    if not (alone or (config.explain and report.kind == "compare")):
        return None
    if alone and not all(recipes):
        raise UserError(
            "explain needs two builds of tenferro; `profile` runs any worker under a profiler"
        )
    inferno = Inferno(kind="inferno", toolchain=find_toolchain(config.rust.toolchain))
    return ExplainSpec(
        host=plan.requests.host,
        timeout_s=config.timeout_s or TIMEOUT_S,
        recipes=tuple(recipes),
        benches=benches,
        inferno=inferno if alone else None,
    )


def plan_explanation(plan: Plan, report: Report, spec: ExplainSpec, pairs: Job) -> Job:
    """The job builds for itself, since only the verdicts say whether any build is needed."""

    def holds(path: Path) -> bool:
        result = ExplainResult.read(path)
        return not pairs.pending and result.settled and all(map(Path.exists, result.files))

    code = [folder_fingerprints(PACKAGE / part) for part in ("analysis", "explanation")]
    key = fingerprint(str(pairs.output), bool(spec.inferno), code)
    wildcards = {"profile": report.profile, "sides": report.sides, "suites": report.name}
    builds = [recipe for side in spec.recipes for recipe in side.values()]
    toolchains = [each.toolchain for each in builds]
    compilers = [toolchain.environment for toolchain in toolchains]
    wanted = [*compilers, *(each.blas for each in builds), valgrind_to_install(), spec.inferno]
    setups = {job.output: job for job in plan_setups(plan, wanted)}
    which = "the row that changed most" if spec.inferno else "the largest slowdowns, if any"
    work = Work(
        f"Profile {which}, of {report.name}. Each side is built again with debug information",
        spec,
        [pairs, *setups.values()],
    )
    return plan.add(plan.attempt("explain", holds, **wildcards, key=key), work)

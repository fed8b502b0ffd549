"""Rule `explain`: profiles the largest confirmed slowdowns of a stored comparison."""

from pathlib import Path

from ...build.profilers import Inferno, valgrind_to_install
from ...build.results import failure_in
from ...build.toolchain import find_toolchain
from ...catalog.config import TIMEOUT_S
from ...criterion.request import BenchRequest
from ...explanation.specs import ExplainResult, ExplainSpec
from ...model.base import UserError
from ...model.fingerprint import fingerprint, folder_fingerprints
from ...model.places import PACKAGE, write_atomically
from ...model.reports import Report
from ...selection.pairing import Pairing
from ..graph import Job, Plan, Work
from ..results import read_results
from .setup_extern import plan_setups


def run(log: Path, output: Path, spec: Path, pairs: Path, *setups: Path) -> None:
    from ...explanation.choosing import explain_run

    (name,) = read_results(pairs)[0].checksums
    result = explain_run(ExplainSpec.read(spec), name, log)
    settled = result.settled and not failure_in(*setups)
    write_atomically(output, result.model_copy(update={"settled": settled}).model_dump_json())


def explain_spec(plan: Plan, report: Report, asked: Pairing | BenchRequest) -> ExplainSpec | None:
    """None if no cause was asked for."""
    config, alone = plan.requests.config, report.kind == "explain"
    if not (alone or (config.explain and report.kind == "compare")):
        return None
    matches = (
        [m for each in asked.suites for m in each.matches] if isinstance(asked, Pairing) else []
    )
    recipes = [{b.name: b.recipe for b in side if b.recipe} for side in zip(*matches, strict=True)]
    if isinstance(asked, Pairing) and alone:
        recipes = recipes[: len(asked.sides)]
        if not any(recipes):
            raise UserError(
                "explain needs a build of tenferro; `profile` runs any worker under a profiler"
            )
    inferno = Inferno(kind="inferno", toolchain=find_toolchain(config.rust.toolchain))
    return ExplainSpec(
        host=plan.requests.host,
        timeout_s=config.timeout_s or TIMEOUT_S,
        recipes=tuple(recipes),
        benches=asked.spec if isinstance(asked, BenchRequest) else None,
        inferno=inferno if alone else None,
    )


def plan_explanation(plan: Plan, report: Report, spec: ExplainSpec, pairs: Job) -> Job:
    """The job builds for itself, since only the verdicts say whether any build is needed."""

    def holds(path: Path) -> bool:
        result = ExplainResult.read(path)
        return not pairs.pending and result.settled and all(map(Path.exists, result.files))

    code = [folder_fingerprints(PACKAGE / part) for part in ("analysis", "explanation")]
    key = fingerprint(str(pairs.output), bool(spec.inferno), code)
    builds = [recipe for side in spec.recipes for recipe in side.values()]
    compilers = [each.toolchain.environment for each in builds]
    wanted = [*compilers, *(each.blas for each in builds), valgrind_to_install(), spec.inferno]
    which = "the row that changed most" if spec.inferno else "the largest slowdowns, if any"
    work = Work(
        f"Profile {which}, of {report.name}. Each side is built again with debug information",
        spec,
        [pairs, *plan_setups(plan, wanted)],
        uses=lambda _: (),
    )
    return plan.add(plan.attempt("explain", holds, **report.wildcards, key=key), work)

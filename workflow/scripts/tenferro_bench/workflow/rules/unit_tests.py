"""Rule `unit_tests`. The job succeeds even if the tests fail."""

from pathlib import Path

from ...build.results import failure_in
from ...model.base import UserError
from ...model.fingerprint import fingerprint
from ...unit_tests.record import read_unit_tests
from ...unit_tests.request import Tested
from ...unit_tests.running import UnitTestsSpec, run_tests
from ..graph import Job, Plan, Work
from .setup_extern import plan_setups


def run(log: Path, output: Path, spec: Path, *setups: Path) -> None:
    run_tests(UnitTestsSpec.read(spec), log, output, failure_in(*setups))


def plan_unit_tests(plan: Plan, subject: Tested) -> Job:
    side, backend, host = subject.report.name, subject.backend, plan.requests.host
    if not subject.command:
        raise UserError(f"the backend {side} has no `unit_tests` in the config")
    # Any command but cargo in an exported source may read files that the key does not cover.
    reusable = backend.recipe and subject.command[0] == "cargo" and not plan.requests.config.fresh

    def holds(log: Path) -> bool:
        found = read_unit_tests(log)
        return bool(reusable and found and found.status == "passed")

    key = fingerprint(side, backend.subject.core, subject.command, host.key)
    job = plan.attempt("unit_tests", holds, **subject.report.wildcards, key=key)
    old = None if subject.report.hidden_folder else read_unit_tests(subject.report.page)
    spec = UnitTestsSpec(
        worker_command=backend.command,
        replaces=subject.report.page if old and old.status != "unavailable" else None,
        side=side,
        command=subject.command,
        recipe=backend.recipe,
        host=host,
        salt=plan.requests.salt,
        env=backend.env,
    )
    toolchain = backend.recipe.toolchain.environment if backend.recipe else None
    setups = [each for each in plan_setups(plan, [toolchain]) if job.pending or each.forced]
    about = f"Run the unit tests of {side}, because no earlier pass can be reused"
    return plan.add(job, Work(about, spec, setups, uses=lambda _: ()))

"""Decides the job behind the log of a subject's unit tests."""

from dataclasses import dataclass
from pathlib import Path

from ..model.base import UserError
from ..model.fingerprint import fingerprint
from ..model.places import RESULT, TRIAL, UNIT_TESTS, WORK
from ..store.unit_tests import read_unit_tests
from .backends import ResolvedBackend
from .orders import UnitTestsOrder
from .plan import Job, Plan
from .request import Requests
from .sides import side_of


@dataclass(frozen=True)
class Tested:
    profile: str
    label: str
    participant: ResolvedBackend
    command: tuple[str, ...]
    """Empty if the config names none."""

    def path(self, *, trial: bool = False) -> Path:
        return (TRIAL if trial else RESULT) / self.profile / UNIT_TESTS / f"{self.label}.txt"


def tested(requests: Requests, profile: str, typed: str) -> Tested:
    config, side = requests.config, side_of(typed, requests.config)
    name = side.backend or next(filter(config.follows_pin, config.all_backends()), None)
    if name is None:
        raise UserError(f"no backend is a build of tenferro, so {typed} has no unit tests to run")
    participant = requests.backends.participant(name, requests.target(profile), side.source)
    usual = config.rust.unit_tests if participant.recipe else ()
    return Tested(profile, side.label, participant, config.all_backends()[name].unit_tests or usual)


def plan_unit_tests(plan: Plan, subject: Tested) -> Path:
    """A pass is reused only of cargo in an exported source. Another command may read anything."""
    if not subject.command:
        raise UserError(f"the backend {subject.label} has no `unit_tests` in the config")
    recipe, host = subject.participant.recipe, plan.requests.host
    key = fingerprint(subject.label, subject.participant.subject.core, subject.command, host.key)
    latest = max((WORK / "unit_tests" / key).glob("*.txt"), default=None)
    known = recipe and subject.command[0] == "cargo" and not plan.fresh
    found = read_unit_tests(latest) if latest and known else None
    if latest and found and found.status == "passed":
        plan.jobs[latest] = Job(f"The unit tests of {subject.label} have passed")
        return latest

    output = plan.new_receipt(WORK / "unit_tests" / key).with_suffix(".txt")
    toolchain = recipe.toolchain.environment if recipe else None
    setups = list(filter(None, [plan.setup(toolchain)])) if toolchain else []
    order = UnitTestsOrder(
        side=subject.label,
        command=subject.command,
        recipe=recipe,
        setups=tuple(setups),
        host=host,
        env=subject.participant.env,
    )
    plan.jobs[output] = Job(f"Run the unit tests of {subject.label}", {"needs": setups}, order)
    return output

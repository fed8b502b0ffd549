"""Rule `setup_extern`: installs what a build or a suite needs from outside."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import Field

from ... import console
from ...build.cargo import CompileError
from ...build.results import Failure, Installable, SetupResult, failure_in
from ...catalog.config import Config
from ...model.base import Record, Unavailable
from ...model.places import write_atomically
from ...sources.instances import Download
from .. import estimate
from ..graph import Job, Plan, Work
from ..results import log_exception


class SetupSpec(Record):
    wanted: Installable = Field(discriminator="kind")


def plan_setup(plan: Plan, wanted: Installable) -> Job:
    def holds(result: Path) -> bool:
        return wanted.installed and not failure_in(result)

    about = f"Set up {wanted.about}, because it is not in the cache"
    seconds, size = estimate.setup_seconds(wanted), 8 if "cuda" in wanted.key else 2
    work = Work(about, SetupSpec(wanted=wanted), (), seconds, size, uses=lambda _: ())
    return plan.add(plan.attempt("setup_extern", holds, name=wanted.key), work)


def plan_setups(plan: Plan, wanted: Iterable[Installable | None]) -> list[Job]:
    """Only for what is not installed, or was forced."""
    return [
        plan_setup(plan, each)
        for key, each in {each.key: each for each in wanted if each}.items()
        if not each.installed or plan.forcing.covers("setup_extern", {"name": key})
    ]


def downloads_of(config: Config) -> list[Download]:
    pinned = (config.public_instances, config.public_trees)
    return [Download(kind="instances", pins=pins) for pins in pinned if pins]


def run(log: Path, output: Path, spec: Path) -> None:
    wanted, failure = SetupSpec.read(spec).wanted, None
    console.say(f"Setting up {wanted.about}")
    try:
        wanted.install()
    except (Unavailable, CompileError) as error:
        failure = Failure.of(error)
        log_exception(log)
    write_atomically(output, SetupResult(failure=failure).model_dump_json())

"""`profile`"""

import shutil
import subprocess
from typing import Annotated

from typer import Argument, Option

from .. import console
from ..catalog.spelling import require_one
from ..host import locks
from ..model.base import ExitStatus, Negative, UserError
from ..model.places import as_typed
from ..store import manifests
from ..workflow import engine
from .answer import Answer
from .flags import Benches, Command, DryRun, Inputs, Text, value
from .settings import ANY, Settings

_OF_A_CASE = {"effort": "scan", "threads": "1"}


class Loop(Benches, Inputs, Command):
    """Check one case, then loop its timed calls under a profiler. Prints that command."""

    cases: Annotated[str, Argument(metavar="CASE", help="A case's id.")]
    profiler: Annotated[
        list[str] | None, Argument(metavar="-- PROFILER...", help="Such as perf record.")
    ] = None
    suite: Annotated[Text, value("By default, the first that has the case.")] = None
    backends: Annotated[Text, value("By default, the suite's first.", "NAME", "--backend")] = None
    seconds: Annotated[float, Option(min=0.001, help="About how long to loop.")] = 5
    threads: Annotated[int | None, value("The thread count. By default, 1.")] = None
    dry_run: DryRun = False

    def execute(self) -> Answer:
        if (profiler := self.profiler or []) and not shutil.which(profiler[0]):
            raise UserError(f"the profiler {profiler[0]!r} is not installed, or not on PATH")
        settings = Settings(self, [self.suite or ANY], **({} if self.bench else _OF_A_CASE))
        replay = _of_bench if settings.of_benches else _of_case
        if not (command := replay(settings, self.cases, profiler, self.seconds)):
            return Answer()
        with locks.hold_host():
            status = subprocess.run(f"exec {command}", shell=True, cwd=as_typed(".")).returncode
        console.say("To replay it without the harness:")
        return Answer(ExitStatus.UNFINISHED if status else ExitStatus.OK, lines=[command])


def _of_case(settings: Settings, case: str, profiler: list[str], seconds: float) -> str | None:
    from .replay import replay_of_case  # NumPy would slow every other command.

    request = settings.requests.select(settings.target, settings.suites)[0]
    require_one(case, [each.listing.id for each in request.cases])
    chosen = request.backends[0]

    # Afresh, since a stored row does not mean that its build is still in the cache.
    settings.update(backends=(chosen.name,), fresh=True)
    request = settings.requests.request(settings.target, request.suite.name)
    engine.make(settings.requests, [request], dry=settings.dry)
    if settings.dry:
        return None
    (entry,) = manifests.entries_of(manifests.read_manifest(request.report.manifest))
    if entry.row.status != "ok":
        raise Negative(f"{case} is {entry.row.status} on {chosen.name}: {entry.row.reason}")
    if not entry.row.timed:
        raise UserError(f"{case} counts allocations, and has no timed calls to loop")
    console.say(f"Looping {case} of {request.suite.name} on {chosen.describe()}")
    return replay_of_case(entry, chosen, profiler, seconds)


def _of_bench(settings: Settings, case: str, profiler: list[str], seconds: float) -> str | None:
    from ..criterion.replay import replay_of

    settings.update(cases=None)  # It names one id, and may hold a glob's characters.
    if not (built := settings.build_benches()):
        return None
    spec = settings.benches("compare", settings.config.tenferro).spec
    with locks.hold_host():
        replay = replay_of(case, built, spec, settings.requests.host)
    return replay.command(profiler, {"calls": replay.calls_in(seconds * 1e9), "hold": replay.hold})

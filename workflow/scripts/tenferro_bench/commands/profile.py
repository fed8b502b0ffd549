"""`profile`"""

import shutil
import subprocess
from typing import Annotated

from typer import Argument, Option

from .. import console
from ..catalog.config import TIMEOUT_S
from ..catalog.spelling import suggest
from ..host import locks
from ..measure.hellos import bench_launch
from ..model.base import ExitStatus, Negative, UserError
from ..model.listing import matches
from ..model.places import as_typed
from ..model.text import one_line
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
    _require_one(case, [each.listing.id for each in request.cases])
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
    from ..criterion.runs import restore
    from .replay import replay_of_bench

    settings.update(cases=None)  # It names one id, and may hold a glob's characters.
    if not (built := settings.build_benches()):
        return None
    sides = [result.sides[0] for result in built.targets.values()]
    known = [(s, each.listed) for s in sides if s.bench for each in s.bench.ids]
    found = [each for each in known if each[1] == case] or [e for e in known if matches(e[1], case)]
    if not found and (failure := next(filter(None, (side.failure for side in sides)), None)):
        raise Negative(failure.reason)
    if not found:
        raise UserError(
            f"no id of these benches matches {case!r}{suggest(case, [name for _, name in known])}"
        )
    _require_one(case, [f"{case_id} ({side.build.bench})" for side, case_id in found])
    side, case_id = found[0]
    assert side.bench
    restore(side.bench)
    config = settings.config
    env = settings.benches("compare", config.tenferro).spec.recipes[0].env
    launch = bench_launch(side.bench, settings.requests.host, env, config.timeout_s or TIMEOUT_S)
    console.say(one_line(f"Looping {case_id} of {side.build.bench}"))
    with locks.hold_host():
        return replay_of_bench(case_id, launch, profiler, seconds)


def _require_one(case: str, found: list[str]) -> None:
    if len(found) > 1:
        some = ", ".join(found[:3])
        raise UserError(f"{case!r} matches {len(found)} cases, such as {some}; give one")

"""`profile`"""

import shutil
import subprocess
from typing import Annotated

from typer import Argument, Exit, Option

from .. import console
from ..host import locks
from ..model.base import ExitStatus, Negative, UserError
from ..store import manifests
from . import engine, options
from .options import Flags
from .settings import Settings


@options.takes(
    *options.MEASURING, but=["cases", "backends", "threads", "issue", "coverage", "fresh", "slurm"]
)
def profile(
    flags: Flags,
    case: Annotated[str, Argument(help="A case's id.")],
    profiler: Annotated[
        list[str] | None, Argument(metavar="-- PROFILER...", help="Such as perf record.")
    ] = None,
    suite: Annotated[str, Option(help="By default, the first that has the case.")] = "all",
    backend: Annotated[str | None, Option(help="By default, the suite's first.")] = None,
    seconds: Annotated[float, Option(min=0.001, help="About how long to loop.")] = 5,
    threads: Annotated[int, Option(help="The thread count.")] = 1,
) -> None:
    """Check one case, then loop its timed calls under a profiler. Prints that command."""
    from .replay import replay_command  # NumPy would slow every other command.

    if profiler and not shutil.which(profiler[0]):
        raise UserError(f"the profiler {profiler[0]!r} is not installed, or not on PATH")
    flags |= {"cases": case, "backends": backend, "threads": threads}
    settings = Settings(flags, [suite], effort="scan")
    request = settings.requests.select(settings.target, settings.suites)[0]
    if len(request.cases) > 1:
        some = ", ".join(each.listing.id for each in request.cases[:3])
        raise UserError(f"{case!r} matches {len(request.cases)} cases, such as {some}; give one")
    chosen = request.backends[0]

    # Afresh, since a stored row does not mean that its build is still in the cache.
    settings.update(backends=(chosen.name,), fresh=True)
    engine.make(settings.requests, [request.report], dry=settings.dry)
    if settings.dry:
        return
    (entry,) = manifests.entries_of(manifests.read_manifest(request.report.manifest))
    if entry.row.status != "ok":
        raise Negative(f"{case} is {entry.row.status} on {chosen.name}: {entry.row.reason}")

    if not entry.row.timed:
        raise UserError(f"{case} counts allocations, and has no timed calls to loop")

    command = replay_command(entry, chosen, profiler or [], seconds)
    console.say(f"Looping {case} of {request.suite.name} on {chosen.describe()}")
    with locks.hold_host():
        status = subprocess.run(command, shell=True).returncode
    console.say("To replay it without the harness:")
    print(command)
    raise Exit(ExitStatus.UNFINISHED if status else ExitStatus.OK)

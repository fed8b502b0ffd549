"""`profile`"""

import shutil
import subprocess
from typing import Annotated

from typer import Argument, Exit, Option

from .. import console
from ..host import locks
from ..model.base import ExitStatus, Negative, UserError
from ..store import manifests
from . import options
from .settings import Settings


def profile(
    case: Annotated[str, Argument(help="A case's id.")],
    profiler: Annotated[
        list[str] | None, Argument(metavar="-- PROFILER...", help="Such as perf record.")
    ] = None,
    suite: Annotated[str, Option(help="By default, the first that has the case.")] = "all",
    backend: Annotated[str | None, Option(help="By default, the suite's first.")] = None,
    seconds: Annotated[float, Option(min=0.001, help="About how long to loop.")] = 5,
    threads: Annotated[int, Option(help="The thread count.")] = 1,
    target: options.Target = None,
    tenferro: options.Tenferro = None,
    features: options.Features = None,
    instances: options.Instances = None,
    config_files: options.ConfigFiles = None,
) -> None:
    """Check one case, then loop its timed calls under a profiler. Prints that command."""
    from ..jobs.replay import replay_command  # NumPy would slow every other command.

    if profiler and not shutil.which(profiler[0]):
        raise UserError(f"the profiler {profiler[0]!r} is not installed, or not on PATH")
    settings = Settings(
        config_files,
        target=target,
        cases=case,
        backends=backend,
        threads=threads,
        effort="scan",
        tenferro=tenferro,
        features=features,
        instances=instances,
    )
    request = settings.requests.select(settings.target, [suite])[0]
    if len(request.cases) > 1:
        some = ", ".join(each.listing.id for each in request.cases[:3])
        raise UserError(f"{case!r} matches {len(request.cases)} cases, such as {some}; give one")
    participant = request.participants[0]

    # Afresh, since a stored row does not mean that its build is still in the cache.
    settings.flags |= {"backends": participant.name, "fresh": "true"}
    report = request.path(trial=True)
    settings.make([report])
    (entry,) = manifests.entries_of(manifests.read_manifest(report.with_suffix(manifests.SUFFIX)))
    if entry.row.status != "ok":
        raise Negative(f"{case} is {entry.row.status} on {participant.name}: {entry.row.reason}")

    if not entry.row.timed:
        raise UserError(f"{case} counts allocations, and has no timed calls to loop")

    command = replay_command(entry, participant, profiler or [], seconds)
    console.say(f"Looping {case} of {request.suite.name} on {participant.describe()}")
    with locks.hold_host():
        status = subprocess.run(command, shell=True).returncode
    console.say("To replay it without the harness:")
    print(command)
    raise Exit(ExitStatus.UNFINISHED if status else ExitStatus.OK)

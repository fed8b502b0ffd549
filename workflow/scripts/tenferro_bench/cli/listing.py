"""`list`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from .. import console
from ..catalog.config import load_config
from ..catalog.suites import is_suite_file, load_suite, name_of_file, refuse_misnamed, suite_files
from ..model.base import ExitStatus, UserError
from ..model.places import as_typed
from ..views.text import counted, one_line
from . import options
from .options import Flags
from .repeats import LIST
from .settings import Settings


@options.takes("Config", "Benches", but=["target"])
def list_(
    flags: Flags,
    suite: Annotated[str | None, Argument(help="Such as cpu/small_work, or FILE.yaml.")] = None,
    features: Annotated[
        str | None, Option(metavar=LIST, help="With --bench, the package's.")
    ] = None,
) -> None:
    """Print the suites, or the ids of a suite or of benches, one per line."""
    if flags["bench"]:
        _list_benches(Settings(flags | {"features": features}, [suite] if suite else []))
    elif unused := options.given({"tenferro": flags["tenferro"], "features": features}):
        raise UserError(f"{options.spelt(next(iter(unused)))} would have no effect without --bench")
    else:
        for name in _names(suite, flags["config_files"] or []):
            print(one_line(name))


def _names(suite: str | None, config_files: list[Path]) -> list[str]:
    files = [as_typed(suite)] if suite and is_suite_file(as_typed(suite)) else []
    config = load_config(config_files, {"suite_files": files} if files else {})
    if not suite:
        refuse_misnamed()
        return list(suite_files(config.suite_files))
    return [
        case.listing.id
        for case in load_suite(name_of_file(files[0]) if files else suite, config).cases
    ]


def _list_benches(settings: Settings) -> None:
    """Each target's name goes to stderr, so that stdout has only what --cases takes."""
    built, statuses = settings.build_benches(), {ExitStatus.OK}
    assert built  # `list` has no dry run.
    for note in built.notes:
        console.say(one_line(f"{note}."))
    for name, result in built.targets.items():
        bench, failure = result.sides[0].bench, result.sides[0].failure
        ids = (bench and bench.ids) or ()
        console.say(f"{name}: {counted(len(ids), 'id')}")
        for each in ids:
            print(one_line(each.listed), flush=True)
        if problem := failure.reason if failure else bench and bench.stopped:
            console.error(f"{name}: {problem}")
            unavailable = failure and failure.status == "unavailable"
            statuses.add(ExitStatus.UNFINISHED if unavailable else ExitStatus.NEGATIVE)
    raise Exit(max(statuses))

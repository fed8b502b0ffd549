"""The commands, and the status with which each ends."""

import sys
import traceback
from collections.abc import Sequence
from contextlib import ExitStack
from importlib.metadata import version
from typing import Annotated

import typer

from .. import console
from ..host import locks
from ..model import crate
from ..model.base import ExitStatus, Stop
from .adapter import adapter
from .bisect import bisect
from .calibrate import calibrate
from .clean import clean
from .compare import compare
from .doctor import doctor
from .explain import explain
from .listing import list_
from .pack import pack
from .pin import pin
from .profile import profile
from .repeats import Command
from .report import report
from .run import run
from .schemas import schemas
from .site import site
from .status import status
from .watch import watch

_WITHOUT_THE_CACHE = ("list", "report", "site", "schemas", "clean")
"""These use nothing that `clean` removes."""
_NEEDS_NO_FOLDER = {"-h", "--help", "--version"}


def execute(arguments: Sequence[str]) -> None:
    """Runs a command, and raises SystemExit with its status."""
    with ExitStack() as held:
        try:
            held.enter_context(
                crate.entered(create=not _NEEDS_NO_FOLDER.intersection(arguments or ["-h"]))
            )
            make_app()(list(arguments), prog_name="tenferro-bench")
        except (Stop, OSError) as error:
            console.error(error)
            sys.exit(error.status if isinstance(error, Stop) else ExitStatus.UNFINISHED)
        except Exception:  # Python's own status for a bug, 1, would pass for a regression.
            traceback.print_exc()
            sys.exit(ExitStatus.UNFINISHED)


def make_app() -> typer.Typer:
    app = typer.Typer(
        callback=_before_a_command,
        help="Benchmarks tenferro, and checks every number that it reports.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    measuring = run, compare, status, bisect, explain, watch, calibrate, profile
    for command in (*measuring, list_, doctor, adapter, pack, pin, report, site, schemas, clean):
        app.command(command.__name__.rstrip("_"), cls=Command)(command)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        print(f"tenferro-bench {version('tenferro-bench')}")
        raise typer.Exit


def _before_a_command(
    context: typer.Context,
    _: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version."),
    ] = False,
) -> None:
    if context.invoked_subcommand not in _WITHOUT_THE_CACHE:
        context.with_resource(locks.use_cache())

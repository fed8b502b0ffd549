"""Parses the command line, and prints a command's answer."""

import sys
import traceback
from collections.abc import Sequence
from importlib.metadata import version
from typing import Annotated, NoReturn

import typer

from .. import console
from ..bisection.command import Bisect
from ..commands.adapter import Adapter
from ..commands.compare import Calibrate, Compare, Explain
from ..commands.doctor import Doctor
from ..commands.flags import Command
from ..commands.gaps import Gaps
from ..commands.listing import List
from ..commands.pack import Pack
from ..commands.pin import Pin
from ..commands.profile import Loop
from ..commands.report import Render, Site
from ..commands.results import carry_out, csv_of, is_stdout
from ..commands.run import Run
from ..commands.status import Status
from ..commands.upkeep import Clean, Schemas
from ..model import crate
from ..model.base import ExitStatus, Stop, status_of
from ..watching.command import Watch
from .repeats import JoiningRepeats

_COMMANDS = {
    "run": Run,
    "compare": Compare,
    "status": Status,
    "bisect": Bisect,
    "explain": Explain,
    "gaps": Gaps,
    "watch": Watch,
    "calibrate": Calibrate,
    "profile": Loop,
    "list": List,
    "doctor": Doctor,
    "adapter": Adapter,
    "pack": Pack,
    "pin": Pin,
    "report": Render,
    "site": Site,
    "schemas": Schemas,
    "clean": Clean,
}


def execute(arguments: Sequence[str]) -> None:
    """Runs a command, and raises SystemExit with its status."""
    try:
        make_app()(list(arguments), prog_name="tenferro-bench")
    except (Stop, OSError) as error:  # A mistake in the flags themselves.
        _end_with(error)
    except Exception:  # Python's own status for a bug, 1, would pass for a regression.
        traceback.print_exc()
        sys.exit(ExitStatus.UNFINISHED)


def make_app() -> typer.Typer:
    app = typer.Typer(
        callback=_takes_version,
        result_callback=_carry_out,
        help="Benchmarks tenferro, and checks every number that it reports.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, command in _COMMANDS.items():
        app.command(name, cls=JoiningRepeats)(command)
    return app


def _carry_out(command: Command, **_: object) -> None:
    with crate.entered(create=True):
        try:
            answer, csv = carry_out(command), csv_of(command)
            for line in (*answer.lines, *map(crate.shown, answer.paths)):
                print(line, file=sys.stderr if csv and is_stdout(csv) else sys.stdout)
        except BrokenPipeError:
            raise  # As after `| head`. Typer ends quietly.
        except (Stop, OSError) as error:  # Here its paths can still be shown from where one stands.
            _end_with(error)
    raise typer.Exit(answer.status)


def _end_with(error: Stop | OSError) -> NoReturn:
    console.error(error)
    sys.exit(status_of(error))


def _show_version(asked: bool) -> None:
    if asked:
        print(f"tenferro-bench {version('tenferro-bench')}")
        raise typer.Exit


def _takes_version(
    _: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version."),
    ] = False,
) -> None:
    pass

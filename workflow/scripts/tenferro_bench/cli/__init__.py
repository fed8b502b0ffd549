"""The `tenferro-bench` command."""

import io
import sys

import typer

from ..jobs import console
from ..model import startup
from ..model.base import Stop, UserError
from .bisect import bisect
from .calibrate import calibrate
from .clean import clean
from .compare import compare
from .doctor import doctor
from .listing import list_
from .pack import pack
from .pin import pin
from .profile import profile
from .report import report
from .run import run
from .schemas import schemas
from .site import site
from .status import status


def main() -> None:
    startup.prepare()
    app = typer.Typer(
        help="Benchmarks tenferro, and checks every number that it reports.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    measuring = run, compare, status, bisect, calibrate, profile
    for command in (*measuring, list_, doctor, pack, pin, report, site, schemas, clean):
        app.command(command.__name__.rstrip("_"))(command)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Ids may be more than a locale can show.
    try:
        app(prog_name="tenferro-bench")
    except (Stop, OSError) as error:
        console.error(error)
        sys.exit(2 if isinstance(error, UserError) else 1)

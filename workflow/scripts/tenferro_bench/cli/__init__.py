"""The `tenferro-bench` command."""

import io
import signal
import sys


def main() -> None:
    try:
        _start()
    except KeyboardInterrupt:  # Typer catches it too, but the imports come before that.
        sys.exit(128 + signal.SIGINT)


def _start() -> None:
    from ..host.children import attend_to_signals
    from ..model import startup

    startup.prepare()
    from .app import execute

    if isinstance(sys.stdout, io.TextIOWrapper):
        # An id may have characters that the locale cannot encode.
        sys.stdout.reconfigure(errors="backslashreplace")
    attend_to_signals()
    execute(sys.argv[1:])

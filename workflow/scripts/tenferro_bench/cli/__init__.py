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
    from ..host import children
    from ..model import startup

    startup.prepare()
    from .app import execute

    if isinstance(sys.stdout, io.TextIOWrapper):
        # An id may have characters that the locale cannot encode.
        sys.stdout.reconfigure(errors="backslashreplace")
    # These signals raise SystemExit, so that drafts are removed and child processes are ended.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, lambda number, _: sys.exit(128 + number))
    signal.signal(signal.SIGTSTP, children.pause_with_children)
    execute(sys.argv[1:])

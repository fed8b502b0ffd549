"""`python -m tenferro_bench.workflow.jobs RULE LOG OUTPUT INPUT...` is how every rule runs."""

import importlib
import os
import re
import signal
import sys
from pathlib import Path

from .. import console
from ..host import children, deadline, locks
from ..model import startup, stopwatch
from ..model.base import printable, status_of

PROGRAM = (sys.executable, "-P", "-m", "tenferro_bench.workflow.jobs")


def body_of(rule: str) -> str:
    """The file in rules/ whose `run` does a rule's work. A few files serve several rules."""
    return re.sub("_paired$|(?<=^render).*", "", rule).replace("calibrate", "compare")


def main(*words: str) -> int:
    startup.prepare()
    stopwatch.watch_for_pauses()
    signal.signal(signal.SIGTSTP, children.pause_with_children)
    children.end_with_the_parent(or_if=deadline.has_passed)
    # NumPy's idle BLAS threads would spin for a tenth of a second beside the worker.
    os.environ |= dict.fromkeys(["OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1")
    return run_job(*words)


def run_job(rule: str, log: str, *arguments: str) -> int:
    # Even a job's imports would disturb the timing job of another checkout.
    with locks.hold_host():
        from pydantic import validate_call

        from ..model.base import Stop
        from .results import Ending, log_exception

        try:
            validate_call(importlib.import_module(f"{__package__}.rules.{body_of(rule)}").run)(
                log, *arguments
            )
        except Exception as error:
            status = status_of(error)
            log_exception(Path(log), Ending(status=status, reason=printable(str(error))))
            if not isinstance(error, Stop | OSError):
                raise
            console.error(error)
            return status
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)

"""`python -m tenferro_bench.jobs RULE LOG OUTPUT INPUT...`, which is how every rule runs."""

import importlib
import os
import signal
import sys
import threading
import time
from pathlib import Path

from .. import console
from ..host import children, deadline, locks
from ..model import startup, stopwatch


def main(*words: str) -> int:
    startup.prepare()
    stopwatch.watch_for_pauses()
    signal.signal(signal.SIGTSTP, children.pause_with_children)
    threading.Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    # NumPy's idle BLAS threads would spin for a tenth of a second beside the worker.
    os.environ |= dict.fromkeys(["OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1")
    return run_job(*words)


def run_job(rule: str, log: str, *arguments: str) -> int:
    # Even a job's imports would disturb the timing job of another checkout.
    with locks.hold_host():
        from pydantic import validate_call

        from ..model.base import ExitStatus, Stop
        from ..specs.logs import log_exception

        try:
            validate_call(importlib.import_module(f"{__package__}.{rule}").run)(log, *arguments)
        except Exception as error:
            status = error.status if isinstance(error, Stop) else ExitStatus.UNFINISHED
            log_exception(Path(log), status)
            if not isinstance(error, Stop | OSError):
                raise
            console.error(error)
            return status
    return 0


def _end_with(parent: int) -> None:
    """A job must not go on once its Snakemake is killed or its time is up. Its children end too."""
    while os.getppid() == parent and not deadline.has_passed():
        time.sleep(0.5)
    os._exit(1)


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)

"""`python -m tenferro_bench.jobs RULE PATH...`, which is how every rule runs."""

import importlib
import os
import sys
import threading
import time
from pathlib import Path

from ..host import locks
from ..model import startup, stopwatch
from ..model.places import REFUSAL, write_atomically


def main(rule: str, *paths: str) -> int:
    startup.prepare()
    stopwatch.watch_for_pauses()
    threading.Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    # NumPy's idle BLAS threads would spin for a tenth of a second beside the worker.
    os.environ |= dict.fromkeys(["OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1")
    return run_job(rule, *paths)


def run_job(rule: str, *paths: str) -> int:
    # Even a job's imports would disturb the timing job of another checkout.
    lock = locks.hold_host()
    from ..model.base import Stop, UserError

    try:
        _run(rule, *map(Path, paths))
    except Stop as error:
        print(f"error: {error}", file=sys.stderr)
        if isinstance(error, UserError):
            write_atomically(REFUSAL, str(error))
        return 1
    except OSError as error:
        print(f"error: {error}. Mend that, and the same command resumes.", file=sys.stderr)
        return 1
    finally:
        lock.release()
    return 0


def _run(rule: str, *paths: Path) -> None:
    try:
        importlib.import_module(f"{__package__}.{rule}").run(*paths)
    except Exception:
        from .orders import log_failure

        log_failure(paths[-1])
        raise


def _end_with(parent: int) -> None:
    """A job whose Snakemake was killed must not go on writing. Its children are supervised."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)

"""Runs Snakemake in this process, which saves starting and importing twice."""

import contextlib
import errno
import io
import logging
import os
from collections.abc import Sequence
from pathlib import Path

from .. import console
from ..model.base import Stop
from ..model.places import BUNDLED
from ..model.reports import Report
from ..plan.execution import OF_THE_COMMAND, Execution
from ..plan.forecast import forecast, steps
from ..selection.requests import Requests
from ..specs.logs import last_error

_FULL_DISK = os.strerror(errno.ENOSPC)


class Ended(SystemExit):
    """The workflow stopped, and has told the user why."""

    def __init__(self, status: int | str | None, reason: str) -> None:
        super().__init__(status)
        self.reason = reason


def make(requests: Requests, targets: Sequence[Path], *, dry: bool) -> dict[Report, Path]:
    """Returns where each report was rendered. Exits if a job fails."""
    import snakemake.cli

    arguments = [*map(str, targets), "--snakefile", str(BUNDLED / "Snakefile")]
    if requests.cluster:
        arguments += ["--profile", str(BUNDLED / "profiles/slurm")]
    else:
        arguments += ["--cores", "1"]
    # Named, so that a profiles/default in the user's folder cannot stand in for ours.
    arguments += ["--workflow-profile", str(BUNDLED / "profiles/default")]
    in_our_words = dry and requests.config.baseline is not None
    if dry:
        arguments += ["--dry-run", "--quiet", "all" if in_our_words else "host"]
    else:
        # The jobs print their own progress and errors.
        arguments += ["--quiet", "rules", "progress", "host"]
        logging.getLogger("snakemake.logging").addFilter(_worth_showing)
        logging.raiseExceptions = False  # Snakemake's own log cannot be written to a full disk.

    # The user's own profile, cache and conda folder are for their other workflows.
    for name in [name for name in os.environ if name.startswith("SNAKEMAKE_")]:
        del os.environ[name]
    with contextlib.redirect_stderr(io.StringIO()):  # Snakemake announces its profile there.
        parser, parsed = snakemake.cli.parse_args(arguments)
    execution = Execution(requests)
    token = OF_THE_COMMAND.set(execution)
    try:
        finished = snakemake.cli.args_to_api(parsed, parser)
    except SystemExit as stop:
        errors = (last_error(job.log) for job in execution.jobs.values() if job.pending)
        raise Ended(stop.code, next(filter(None, errors), "a job stopped early")) from None
    finally:
        logging.getLogger("snakemake.logging").removeFilter(_worth_showing)
        OF_THE_COMMAND.reset(token)
        execution.held.close()
    if not finished:
        raise Stop("the run could not start")
    if in_our_words:
        console.say("\n".join(steps(execution.jobs.values())))
    if dry:
        console.say(forecast(execution.jobs.values()))
    return {report: job.output for report, job in execution.pages.items()}


def _worth_showing(record: logging.LogRecord) -> bool:
    """Hides Snakemake's account of a failed job, which prints its own. Planning errors show."""
    text = str(record.msg).lower()
    if "calledprocesserror" in text:
        return False
    if _FULL_DISK.lower() in text:
        console.error(f"{_FULL_DISK}. Make room, and the same command resumes.")
        return False
    if "sbatch failed" in (about_job := getattr(record, "rule_msg", None) or ""):
        console.error(about_job.partition("sbatch call:")[0].strip())
    return record.levelno >= logging.ERROR and ("exception" in text or "job" not in text)

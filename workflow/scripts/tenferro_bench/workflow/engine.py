"""Makes reports: with Snakemake in this process, or on a machine that has none by itself."""

import contextlib
import errno
import io
import logging
import os
from collections.abc import Sequence
from pathlib import Path

from .. import console
from ..model.base import ExitStatus, Stop, UserError
from ..model.places import BUNDLED
from ..selection.request import Request
from ..selection.requests import Requests
from .execution import OF_THE_COMMAND, Ended, Execution
from .forecast import forecast, steps
from .graph import Asked, Plan
from .standalone import make_alone

_FULL_DISK = os.strerror(errno.ENOSPC)


def make(
    requests: Requests, asked: Sequence[Asked], targets: Sequence[Path] = (), *, dry: bool = False
) -> None:
    """Makes the reports that were asked for, or else these files behind them."""
    if requests.config.standalone and not targets:
        if dry or requests.cluster:
            raise UserError("--standalone has no Snakemake, and so takes neither -n nor --slurm")
        make_alone(Plan(requests, asked))
        return
    targets = targets or [each.report.page for each in asked]
    import snakemake.cli

    arguments = [*map(str, targets), "--snakefile", str(BUNDLED / "Snakefile")]
    if requests.cluster:
        arguments += ["--profile", str(BUNDLED / "profiles/slurm")]
    else:
        arguments += ["--cores", "1"]
    # Named, so that a profiles/default in the user's folder cannot stand in for ours.
    arguments += ["--workflow-profile", str(BUNDLED / "profiles/default")]
    in_our_words = dry and not (asked and isinstance(asked[0], Request))
    if dry:
        arguments.append("--dry-run")
    if dry and not in_our_words:
        arguments += ["--quiet", "host"]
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
    execution = Execution(requests, asked)
    token = OF_THE_COMMAND.set(execution)
    try:
        finished = snakemake.cli.args_to_api(parsed, parser)
    except Ended as ended:
        if ended.status == ExitStatus.INTERRUPTED:
            raise KeyboardInterrupt from None
        error = (UserError if ended.status == ExitStatus.USAGE else Stop)(ended.reason)
        error.is_said = True
        raise error from None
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

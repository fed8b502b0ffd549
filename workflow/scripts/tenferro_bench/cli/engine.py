"""Runs Snakemake in this process, which saves starting and importing twice."""

import contextlib
import errno
import io
import json
import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from .. import console
from ..jobs.workflow import Bench, RowsFailed
from ..model.base import ExitStatus, Stop
from ..model.places import BUNDLED

_FULL_DISK = os.strerror(errno.ENOSPC)


def make(
    targets: Sequence[Path],
    config_files: Sequence[Path],
    flags: Mapping[str, object],
    *,
    dry: bool,
    slurm: bool = False,
) -> ExitStatus:
    """If all is not well, the workflow has announced the reports."""
    import snakemake.cli

    arguments = [*map(str, targets), "--snakefile", str(BUNDLED / "Snakefile")]
    arguments += ["--profile", str(BUNDLED / "profiles/slurm")] if slurm else ["--cores", "1"]
    # Named, so that a profiles/default in the user's folder cannot stand in for ours.
    arguments += ["--workflow-profile", str(BUNDLED / "profiles/default")]
    if config_files:
        arguments += ["--configfile", *(str(path.absolute()) for path in config_files)]
    if flags:
        # Snakemake strips a value's outer quotes, and reads the rest as a number or as YAML.
        # The spaces keep the quotes on, and the value stays the text that was typed.
        quoted = (f"{key}= {json.dumps(text, ensure_ascii=False)} " for key, text in flags.items())
        arguments += ["--config", *quoted]
    if dry:
        arguments += ["--dry-run", "--quiet", "host"]
    else:
        # The jobs tell their own progress and errors.
        arguments += ["--quiet", "rules", "progress", "host"]
        logging.getLogger("snakemake.logging").addFilter(_worth_showing)
        logging.raiseExceptions = False  # Snakemake's own log cannot be written to a full disk.

    # The user's own profile, cache and conda folder are for their other workflows.
    for name in [name for name in os.environ if name.startswith("SNAKEMAKE_")]:
        del os.environ[name]
    with contextlib.redirect_stderr(io.StringIO()):  # It announces the profile.
        parser, parsed = snakemake.cli.parse_args(arguments)
    try:
        finished = snakemake.cli.args_to_api(parsed, parser)
    except RowsFailed as failed:
        return ExitStatus(int(failed.code or 0))
    finally:
        logging.getLogger("snakemake.logging").removeFilter(_worth_showing)
        if Bench.current:
            Bench.current.close()
    if not finished:
        raise Stop("the run could not start")
    if dry and Bench.current:
        console.say(Bench.current.forecast())
    return ExitStatus.OK


def _worth_showing(record: logging.LogRecord) -> bool:
    """A job that fails has said why. An error while planning has not."""
    text = str(record.msg).lower()
    if "calledprocesserror" in text:
        return False
    if _FULL_DISK.lower() in text:
        console.error(f"{_FULL_DISK}. Make room, and the same command resumes.")
        return False
    if "sbatch failed" in (about_job := getattr(record, "rule_msg", None) or ""):
        console.error(about_job.partition("sbatch call:")[0].strip())
    return record.levelno >= logging.ERROR and ("exception" in text or "job" not in text)

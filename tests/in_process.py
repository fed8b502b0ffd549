"""Runs a command, its Snakemake and its jobs in the test's own process, which saves their starts.

Workers, git and cargo are still real processes.
"""

import importlib
import importlib.util
import io
import os
import pkgutil
import shlex
import subprocess
import sys
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, chdir, contextmanager, redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import snakemake.cli

import tenferro_bench
from fake_clock import FakeClock
from tenferro_bench import cli
from tenferro_bench.jobs.__main__ import run_job
from tenferro_bench.jobs.workflow import Bench
from tenferro_bench.measure import cards, sentinels, surroundings
from tenferro_bench.model.places import BUNDLED

PROGRAMS = {"tenferro_bench.cli": cli.execute, "snakemake": snakemake.cli.main}


def run(project, program, arguments):
    """As `python -m PROGRAM` in the project's folder."""
    out, err = io.StringIO(), io.StringIO()
    with as_a_new_process(project), redirect_stdout(out), redirect_stderr(err):
        try:
            PROGRAMS[program](arguments)
        except SystemExit as stop:
            status = stop.code or 0
    return subprocess.CompletedProcess(arguments, status, out.getvalue(), err.getvalue())


@contextmanager
def as_a_new_process(project):
    with ExitStack() as stack:

        def patch(owner, name, value):
            stack.enter_context(mock.patch.object(owner, name, value))

        stack.enter_context(chdir(project.folder))
        stack.enter_context(mock.patch.dict(os.environ, project.env, clear=True))
        clock = stack.enter_context(FakeClock.shared(project.base))
        for module, name, value in globals_of_the_harness():
            if value is time:
                patch(module, name, clock)
            elif isinstance(value, Path):  # The project has its own copy of every bundled file.
                patch(module, name, project.folder / value.relative_to(BUNDLED))
            else:
                value.cache_clear()
                stack.callback(value.cache_clear)
        patch(os, "fsync", lambda _: None)
        patch(sentinels, "_TRIES", 3)
        patch(surroundings, "_busy_s", time.process_time)  # The other tests are no busy host.
        patch(
            sys.modules["snakemake.shell"],
            "sp",
            SimpleNamespace(**vars(subprocess) | {"Popen": Job}),
        )
        if "CARDS" in project.env:
            patch(cards, "nvml", stand_in_nvml())
        stack.callback(lambda: Bench.current and Bench.current.close())
        yield


class Job:
    """Stands in for the shell that Snakemake starts for a rule."""

    stdout = None

    def __init__(self, command, **_):
        words = shlex.split(command)
        try:
            # This thread runs an event loop already, and a job may start one.
            with ThreadPoolExecutor() as pool:
                job = pool.submit(run_job, *words[words.index("tenferro_bench.jobs") + 1 :])
            self.returncode = job.result()
        except Exception:
            traceback.print_exc()
            self.returncode = 1

    def wait(self):
        return self.returncode


@cache
def globals_of_the_harness():
    """Those that a new process would have anew: the clock, bundled paths and memos."""
    found = []
    for each in pkgutil.walk_packages(tenferro_bench.__path__, "tenferro_bench."):
        if each.name != "tenferro_bench.cli.__main__":
            module = importlib.import_module(each.name)
            found += [
                (module, name, value) for name, value in vars(module).items() if _fresh(value)
            ]
    return found


def _fresh(value):
    if isinstance(value, Path):
        return value.is_relative_to(BUNDLED)
    # A memo of a file's text cannot go stale.
    is_memo = hasattr(value, "cache_clear") and not value.__module__.endswith(".code")
    return value is time or is_memo


@cache
def stand_in_nvml():
    path = Path(__file__).parent / "sites/cards/pynvml.py"
    spec = importlib.util.spec_from_file_location("stand_in", path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module

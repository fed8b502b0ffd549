"""Runs a command, its Snakemake and its jobs without starting Python again, which takes seconds.

`run` does it all in the test's own process, on a fake clock. `start` is for a test that kills a
process or runs two at once: the command and each of its jobs is then a fork of this process.
git and cargo are real programs either way, and so are workers, but see inline_worker.py.
"""

import gc
import importlib
import importlib.util
import io
import os
import pkgutil
import shlex
import signal
import subprocess
import sys
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, chdir, contextmanager, redirect_stderr, redirect_stdout
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import configargparse
import jinja2
import snakemake.cli

import tenferro_bench
from fake_clock import FakeClock
from inline_worker import started_inline
from tenferro_bench.cli import app
from tenferro_bench.criterion import steady
from tenferro_bench.host import cards, surroundings
from tenferro_bench.measure import probe, process, worker
from tenferro_bench.model.places import BUNDLED
from tenferro_bench.workflow import jobs
from tenferro_bench.workflow.execution import Execution

PROGRAMS = {"tenferro_bench.cli": app.execute, "snakemake": snakemake.cli.main}
COMPILE, TEMPLATES = jinja2.Environment.compile, {}


def run(project, program, arguments):
    """As `python -m PROGRAM` in the project's folder."""
    out, err = io.StringIO(), io.StringIO()
    with (
        FakeClock.shared(project.base) as clock,
        as_a_new_process(project, clock, Job),
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        status = status_of(PROGRAMS[program], arguments)
    return subprocess.CompletedProcess(arguments, status, out.getvalue(), err.getvalue())


def start(project, program, arguments, **options):
    def command():
        with as_a_new_process(project, time, start_job):
            return status_of(PROGRAMS[program], arguments)

    return fork(command, **options)


def start_job(command, **_):
    return fork(lambda: status_of(lambda words: sys.exit(jobs.main(*words)), job_words(command)))


class Job:
    """Stands in for the shell that Snakemake starts for a rule."""

    stdout = None

    def __init__(self, command, **_):
        # This thread runs an event loop already, and a job may start one.
        with ThreadPoolExecutor() as pool:
            job = pool.submit(jobs.run_job, *job_words(command))
        self.returncode = status_of(lambda _: sys.exit(job.result()), None)

    def wait(self):
        return self.returncode


def job_words(command):
    words = shlex.split(command)
    return words[words.index("tenferro_bench.workflow.jobs") + 1 :]


def status_of(main, arguments):
    """As Python would end with."""
    try:
        main(arguments)
    except SystemExit as stop:
        return stop.code or 0
    except KeyboardInterrupt:
        return 130
    except Exception:
        traceback.print_exc()
    return 1


def fork(function, **options):
    """A process that exits with what the function returns. It never reaches its `exec`."""

    def child():
        gc.freeze()  # The parent's objects name files that are closed here.
        os.closerange(3, 1024)
        sys.stdout, sys.stderr = (os.fdopen(n, "w", buffering=1, encoding="utf-8") for n in (1, 2))
        signal.signal(signal.SIGPIPE, signal.SIG_IGN)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            os._exit(function())
        finally:
            os._exit(1)

    return subprocess.Popen(["true"], preexec_fn=child, **options)


@contextmanager
def as_a_new_process(project, clock, popen):
    with ExitStack() as stack:

        def patch(owner, name, value):
            stack.enter_context(mock.patch.object(owner, name, value))

        stack.enter_context(chdir(project.stands_in or project.folder))
        stack.enter_context(mock.patch.dict(os.environ, project.env, clear=True))
        for module, name, value in globals_of_the_harness():
            if value is time:
                patch(module, name, clock)
            elif isinstance(value, Path):  # The project has its own copy of every bundled file.
                patch(module, name, project.folder / value.relative_to(BUNDLED))
            else:
                value.cache_clear()
                stack.callback(value.cache_clear)
        patch(steady, "LOOK_S", project.look_s)
        patch(os, "fsync", lambda _: None)
        patch(probe, "time_laps", partial(scripted_laps, project, clock))
        # Snakemake has no subcommands, and this search takes a third of a command's time.
        patch(configargparse.ArgumentParser, "_find_subcommand_index", lambda *_: None)
        patch(jinja2.Environment, "compile", compile_once)
        if popen is Job and project.inline_workers:
            for module in (process, worker):
                patch(module, "started", started_inline)
        if project.quiet_host:
            patch(surroundings, "_busy_s", time.process_time)
        starting = SimpleNamespace(**vars(subprocess) | {"Popen": popen})
        patch(sys.modules["snakemake.shell"], "sp", starting)
        if "CARDS" in project.env:
            patch(cards, "nvml", stand_in_nvml())
            patch(stand_in_nvml(), "time", clock)
        start_execution = Execution.__init__

        def end_with_the_process(execution, *request):
            start_execution(execution, *request)
            stack.callback(execution.held.close)

        patch(Execution, "__init__", end_with_the_process)
        yield


def scripted_laps(project, clock):
    """In place of the probe's loop, which would feel the other tests."""
    if (slowness := project.slowness(clock.monotonic())) > 1:
        clock.sleep(0.001)  # So that a wait ends soon.
    return [round(2500 * slowness)] * 16


def compile_once(environment, source, *more, **named):
    if (key := (source, more, *named.items())) not in TEMPLATES:
        TEMPLATES[key] = COMPILE(environment, source, *more, **named)
    return TEMPLATES[key]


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
    is_memo = hasattr(value, "cache_clear") and value.__name__ != "_fingerprint_of"
    return value is time or is_memo


@cache
def stand_in_nvml():
    path = Path(__file__).parent / "sites/cards/pynvml.py"
    spec = importlib.util.spec_from_file_location("stand_in", path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module

import gc
import json
import os
import shutil
import sys
import time

# As in a job, and before NumPy is imported: its idle threads would spin beside the workers.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import hypothesis
import pytest

from fake_clock import FakeClock
from in_process import globals_of_the_harness
from support import OWN_CPUS, ROOT, TESTS, WORKER, Project, measure_alone, write
from tenferro_bench.catalog.operations import operations
from tenferro_bench.measure.process import Launch
from tenferro_bench.model.places import cache
from tenferro_bench.model.task import Effort, Task, Timing, Workload

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


def pytest_collection_finish():
    """The collector would search all that is imported, again and again."""
    globals_of_the_harness()
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(TESTS / "real"):
            item.add_marker(pytest.mark.real, append=False)


@pytest.fixture
def fake_clock(tmp_path, monkeypatch):
    with FakeClock.shared(tmp_path) as clock:
        for module, name, value in globals_of_the_harness():
            if value is time:
                monkeypatch.setattr(module, name, clock)
        yield clock


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def real(project):
    """With the shipped config and the user's cache."""
    shutil.rmtree(project.folder / "config")
    shutil.copytree(ROOT / "config", project.folder / "config")
    project.env |= {"TENFERRO_BENCH_CACHE": str(cache()), "JULIA_PKG_OFFLINE": "true"}
    write(project.base / "unoptimised.yaml", "{rust: {optimised: false}, wait_s: 0}")
    return project


@pytest.fixture
def scripted(tmp_path, fake_clock):
    """Measures adds of some lengths on the scripted worker, with no workflow around it."""

    def run(faults, lengths=(4,), *, threads=1, pin=True, timeout_s=30, effort=None, **script):
        write(tmp_path / "script", json.dumps({"faults": faults, **script}))
        launch = Launch(
            command=(sys.executable, str(WORKER)),
            threads=threads,
            cpus=tuple(OWN_CPUS[:threads]) if pin and OWN_CPUS else None,
            env={"SCRIPT": str(tmp_path / "script"), "JOURNAL": str(tmp_path / "journal")},
            timeout_s=timeout_s,
        )
        add = operations()["add"]
        tasks = [
            Task(
                workload=Workload(op="add", inputs=[{"shape": [length]}] * 2),
                family=add.family,
                reference=add.reference,
                timing=Timing(),
                effort=effort or Effort(rounds=2, warmups=1, samples=4),
            )
            for length in lengths
        ]
        with (tmp_path / "log").open("a+b", buffering=0) as log:
            return measure_alone(tasks, launch, log, tmp_path / "scratch")

    return run

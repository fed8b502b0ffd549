"""Whatever befalls a run, the same command finishes the job, and nothing kept is harmed."""

import json
import os
import random
import re
import shutil
import subprocess
import time
from contextlib import suppress
from xml.etree import ElementTree

import psutil
import pytest

from support import ROOT, Project, add_case, is_gone, wait_until, write

RUN = ["run", "toy/one", "--target", "lab"]
ONE = "result/lab/toy/one.md"


class Trial:
    """A published report, whose suite grows by a case before each mishap."""

    def __init__(self, project):
        self.project, self.cases, self.stored = project, [], {}
        self.grow()
        self.finish()

    def grow(self):
        self.cases.append(add_case(2 + len(self.cases)))
        self.project.suite("one", self.cases)

    def start(self):
        return self.project.start("tenferro_bench.cli", *RUN)

    def processes(self):
        """All that were started from the project, whoever their parent is by now."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.cwd() == str(self.project.folder):
                    found.append(process)
        return found

    def assert_unharmed(self):
        workers = {entry["pid"] for entry in self.project.journal()}
        wait_until(lambda: not self.processes() and all(map(is_gone, workers)), seconds=20)
        (self.project.base / "journal").unlink(missing_ok=True)
        before, self.stored = self.stored, self.project.stored()
        assert before.items() <= self.stored.items()

        report, counts = self.project.folder / ONE, (len(self.cases) - 1, len(self.cases))
        assert re.search(r"cpu_time_over_wall_time: [\d.]+\n$", self.project.text(ONE))
        assert len(self.project.rows(ONE)) in counts
        assert (
            len(json.loads(report.with_suffix(".json").read_bytes())["outline"]["cases"]) in counts
        )
        ElementTree.parse(report.with_suffix(".svg"))

    def finish(self):
        done = self.project.bench(*RUN)
        self.assert_unharmed()
        passed = [row["case"] for row in self.project.rows(ONE) if row["samples"] == "15"]
        assert passed == [case["id"] for case in self.cases]
        assert f"{len(passed)} of {len(passed)} rows passed" in self.project.text(ONE)
        assert not list(self.project.folder.glob("result/**/.draft-*"))
        return done


@pytest.mark.parametrize(
    ("seed", "count"), [(5, 2), *(pytest.param(n, 10, marks=pytest.mark.slow) for n in range(5))]
)
def test_kills_at_random_moments(project, seed, count):
    project.apart = count > 2
    chance, trial, kills = random.Random(seed), Trial(project), 0
    trial.grow()
    start = time.monotonic()
    project.finish(trial.start())
    whole_s = time.monotonic() - start
    while kills < count:
        trial.grow()
        front = trial.start()
        with suppress(subprocess.TimeoutExpired):
            front.wait(whole_s * chance.random())
        everything = chance.random() < 0.5
        if front.poll() is None:
            kills += 1
            for victim in [front, *(trial.processes() if everything else [])]:
                with suppress(psutil.Error):
                    victim.kill()
        else:
            whole_s *= 0.9
        front.communicate()
        trial.assert_unharmed()
        trial.finish()


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs to mount a small file system")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.mark.slow
def test_a_disk_that_fills_at_any_point(small_disk, tmp_path):
    trial, filler = Trial(Project(tmp_path, "disk/project")), small_disk / "filler"
    trial.project.apart = True
    failures = 0
    for pages in (0, 4, 10, 16, 22, 30):
        trial.grow()
        filler.write_bytes(bytes(shutil.disk_usage(small_disk).free - pages * 4096))
        front = trial.start()
        said = front.communicate()[1]
        if front.returncode:
            failures += 1
            assert "No space left on device" in said, said
            assert "Traceback" not in said, said
        trial.assert_unharmed()
        filler.unlink()
        trial.finish()
    assert failures >= 3


@pytest.mark.parametrize("name", ["rows.jsonl.gz", "run.yaml"])
def test_a_truncated_run_is_named_skipped_and_left_as_it_is(project, name):
    trial = Trial(project)
    (victim,) = (path for path in trial.stored if path.name == name)
    victim.write_bytes(trial.stored[victim][: len(trial.stored[victim]) // 2])
    trial.stored = project.stored()
    assert f"{victim.parent.name} is missing or damaged" in trial.finish().stderr
    assert victim.parent.name not in project.text(ONE.replace(".md", ".csv"))


@pytest.mark.parametrize("midway", [False, True])
def test_work_and_snakemakes_folder_may_be_removed(project, midway):
    trial = Trial(project)
    trial.grow()
    front = trial.start()
    wait_until(project.journal if midway else lambda: front.poll() is not None)
    for name in ("work", ".snakemake"):
        shutil.rmtree(project.folder / name, ignore_errors=True)
    front.communicate()
    trial.assert_unharmed()
    trial.finish()
    assert len(trial.stored) == 2 * 2


def test_two_runs_at_once_measure_each_row_once(project):
    trial = Trial(project)
    trial.grow()
    for front in [trial.start(), trial.start()]:
        project.finish(front)
    trial.finish()
    assert len(trial.stored) == 2 * 2


def test_sigterm_does_not_wait_for_the_job(project):
    project.script("alpha", faults={4: "hang"})
    front = project.start("tenferro_bench.cli", *RUN)
    workers = {entry["pid"] for entry in wait_until(project.journal)}
    front.terminate()
    front.communicate(timeout=20)
    wait_until(lambda: all(map(is_gone, workers)), seconds=20)
    assert not project.stored()


def test_a_damaged_run_keeps_no_other_report_from_being_rendered(project):
    project.suite("two", [add_case(16)])
    project.bench("run", "all", "--target", "lab")
    two, pages = ONE.replace("one", "two"), project.text(ONE)
    (victim,) = project.folder.glob("data/results/lab/toy/one/*/run.yaml")
    write(victim, "")
    (project.folder / two).unlink()
    done = project.bench("report", status=2)
    assert f"{victim.parent.name} is missing or damaged" in done.stderr
    assert done.stdout == f"{two}\n"
    assert project.text(ONE) == pages and "1 of 1 rows passed" in project.text(two)


def test_two_first_commands_at_once_make_one_venv_whatever_a_killed_one_left(tmp_path):
    for name in ("bench", "pyproject.toml", "envs/harness.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    making = "sleep 1; mkdir -p .venv/bin; ln -sf /bin/echo .venv/bin/python; echo >>made"
    write(tmp_path / "bin/uv", f'#!/bin/sh\nif [ "$1" = venv ]; then {making}; fi\n')
    (tmp_path / "bin/uv").chmod(0o755)
    with subprocess.Popen(["true"]) as dead:
        (tmp_path / ".venv.lock").symlink_to(str(dead.pid))
    env = os.environ | {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    fronts = [subprocess.Popen(["./bench", "list"], cwd=tmp_path, env=env) for _ in range(2)]
    assert [front.wait(60) for front in fronts] == [0, 0]
    assert (tmp_path / "made").read_text() == "\n"
    assert not (tmp_path / ".venv.lock").is_symlink()

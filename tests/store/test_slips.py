"""What says nothing about a library never replaces its published times."""

import shutil
from types import SimpleNamespace

import pytest

from support import add_case, write

ONE = "result/lab/toy/one.md"
RUN = ("run", "toy/one", "--target", "lab")
COMPARE = ("compare", "alpha", "beta", "--suite", "toy/one", "--target", "lab", "--budget", 1e-9)


def published(project):
    return {path: path.read_bytes() for path in project.folder.glob("result/lab/**/one.*")}


def test_a_gpu_page_is_not_replaced_from_a_host_with_no_card(project):
    project.use_cards()
    project.suite("one", [add_case(4)], device="gpu")
    write(page := project.folder / "result/lab/gpu/one.md", "The published times.")
    assert "--slurm" in project.snakemake("-j1", "result/lab/gpu/one.md", status=2).stderr
    assert page.read_text() == "The published times." and not project.stored()
    project.bench("run", "gpu/one", "--target", "lab", "--effort", "scan", status=1)


@pytest.mark.parametrize("command", [RUN, COMPARE], ids=["run", "compare"])
def test_a_row_that_this_host_cannot_run_now_keeps_its_time(project, command):
    project.bench(*command)
    before = published(project)
    project.script("alpha", faults={8: "too large"})
    assert "stays as it is" in project.bench(*command, "--fresh", status=3).stderr
    project.measured()
    project.bench(*command)
    assert not project.measured()
    if command == RUN:  # Its other row was measured again.
        assert {row["status"] for row in project.rows(ONE)} <= {"ok", "NOISY"}
    else:
        assert published(project) == before


def test_a_worker_that_fails_on_a_full_disk_is_not_blamed(project, monkeypatch):
    project.bench(*RUN)
    before = published(project)
    project.script("alpha", faults={8: "crash"})
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=4096))
    assert "No space left" in project.bench(*RUN, "--fresh", status=3).stderr
    assert published(project) == before


@pytest.mark.parametrize("flag", ["-Copt-levle=3", "-Clink-arg=--no-such", "-Clinker=no-such"])
def test_a_mistyped_flag_leaves_the_page_even_beside_a_new_commit(project, flag):
    repository = project.use_native_standin()
    project.bench(*RUN)
    before = published(project)
    repository.commit("second")
    project.configure(rust=project.config["rust"] | {"flags": [flag]})
    assert "rust.flags" in project.bench(*RUN, status=2).stderr
    assert published(project) == before


def test_a_mistyped_command_or_time_limit_leaves_the_page(project):
    project.inline_workers = False
    project.bench(*RUN)
    before, command = published(project), project.config["declared_backends"]["alpha"]["command"]
    project.configure(timeout_s=1e-9)
    assert "timeout_s" in project.bench(*RUN, "--fresh", status=2).stderr
    command[-1] = "no_such.py"
    project.configure(timeout_s=None)
    assert "its command" in project.bench(*RUN, status=2).stderr
    assert published(project) == before


@pytest.mark.parametrize("fault", ["wrong", "crash"])
def test_a_library_that_really_fails_is_published_as_failing(project, fault):
    project.bench(*RUN)
    project.script("alpha", faults={8: fault})
    project.bench(*RUN, "--fresh", status=1)
    assert project.rows(ONE)[1]["status"] == "failed"


@pytest.mark.parametrize("setting", ["env", "route"])
def test_a_setting_that_breaks_a_worker_after_its_start_leaves_the_page(project, setting):
    project.script("alpha", hello=(hello := {"routes": ["prepared"]}))
    project.bench(*RUN)
    before, backend = published(project), project.config["declared_backends"]["alpha"]
    project.script("alpha", hello=hello, faults={8: "crash"} if setting == "env" else {})
    backend |= {"env": backend["env"] | {"LAYER": "ILP64"}} if setting == "env" else {"route": "x"}
    project.configure()
    assert f"{setting} is not as it was" in project.bench(*RUN, status=2).stderr
    assert published(project) == before


def test_a_host_that_builds_nothing_does_not_blame_a_new_commit(project):
    repository = project.use_native_standin()
    project.bench(*RUN)
    before = published(project)
    repository.commit("second", more='fn full() -> u8 { "No space left on device" }')
    write(project.base / "bin/cc", "#!/bin/sh\nexit 1\n")
    (project.base / "bin/cc").chmod(0o755)
    project.env["PATH"] = f"{project.base}/bin:{project.env['PATH']}"
    assert "not even an empty program" in project.bench(*RUN, status=3).stderr
    assert published(project) == before
    (project.base / "bin/cc").unlink()
    project.bench(*RUN, status=1)


def test_unit_tests_that_cannot_start_leave_the_published_outcome(project):
    log, backend = "result/lab/unit-tests/alpha.txt", project.config["declared_backends"]["alpha"]
    for command, status in (("true", 0), ("no such program", 3)):
        backend["unit_tests"] = [command]
        project.configure()
        project.snakemake("-j1", log, status=status)
        assert "status: passed" in project.text(log.replace(".txt", ".yaml"))


def test_stored_pairs_of_a_build_and_an_outside_worker_are_listed_without_work(project):
    project.use_standin()
    project.suite("one", [add_case(4)], ["tenferro", "beta"])
    project.bench(*RUN, "--paired", "--budget", 1e-9)
    before = project.stored()
    shutil.rmtree(project.folder / "work")
    project.bench(*RUN, "--paired", "--budget", 1e-9)
    assert project.stored() == before

"""Nothing is reused, built or read on trust, whatever the clock or the user's settings say."""

import json
import os
import shutil
import signal
import sys
import time

import psutil
import pytest
import yaml

from support import (
    ROOT,
    SHORT_BATCHES,
    TESTS,
    WORKER,
    add_case,
    git,
    is_gone,
    needs_masks,
    needs_two_cpus,
    wait_until,
    write,
)
from tenferro_bench.measure.process import Launch, WorkerProcess
from tenferro_bench.model import stopwatch
from tenferro_bench.store.comparisons import read_pairs

RUN = ("run", "toy/one", "--target", "lab")
ONE = "result/lab/toy/one.md"
COMPARE = ("compare", "alpha", "beta", "--suite", "toy/one")
BOTH = {("alpha", 4), ("alpha", 8)}


def test_an_outside_worker_that_watches_nothing_is_measured_by_every_command(project):
    del project.config["declared_backends"]["alpha"]["watch"]
    project.configure(effort="scan")
    project.suite("two", [add_case(4)])
    for _ in range(2):
        project.bench("run", "all")
        assert project.newly_stored() == [("alpha", 4), ("alpha", 8)]
    assert "no `watch`" in project.planned("result/trial/local/toy/one.md")[1]


def test_a_script_behind_a_wrapper_counts(project):
    script = shutil.copy(WORKER, project.folder)
    shutil.copy(TESTS / "fake_clock.py", project.folder)
    project.config["declared_backends"]["alpha"]["command"] = ["nice", sys.executable, script]
    project.configure()
    project.bench(*RUN)
    project.measured()
    project.edit(script, "TICK_NS = 15", "TICK_NS = 16")
    project.bench(*RUN)
    assert project.measured() == BOTH


@pytest.mark.parametrize("command", [RUN, (*COMPARE, "--budget", 1e-9)], ids=["run", "compare"])
def test_a_new_hello_is_measured_again_and_a_worker_that_is_gone_has_no_rows(project, command):
    report = project.bench(*command).stdout.strip()
    project.measured()
    project.script("alpha", hello={"version": "2"})
    project.bench(*command)
    assert project.measured() >= BOTH and "scripted 2" in project.text(report)

    project.script("alpha", hello={"unavailable": "uninstalled"})
    (project.folder / report).with_suffix(".json").unlink()  # A published page keeps its times.
    assert project.run("tenferro_bench.cli", *command).returncode
    assert "uninstalled" in project.text(report)


def test_unit_tests_that_may_read_anything_are_run_again(project):
    project.config["declared_backends"]["beta"]["unit_tests"] = ["sh", "tests.sh"]
    project.configure()
    for status in ("passed", "failed"):
        write(project.folder / "tests.sh", f"exit {int(status == 'failed')}")
        project.snakemake("-j1", "result/lab/unit-tests/beta.txt")
        assert f"status: {status}" in project.text("result/lab/unit-tests/beta.yaml")


@pytest.fixture
def repository(project):
    """With a worker that gives the name in the library's source as its provider."""
    project.suite("one", [add_case(4)], ["tenferro"])
    project.configure(effort="scan")
    return project.use_standin()


def provider(project):
    return project.rows(project.bench(*RUN).stdout.strip())[0]["provider"]


@pytest.mark.parametrize("mark", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_was_told_to_overlook_is_built(project, repository, mark):
    git(repository.folder, "update-index", mark, "crates/cpu/src/lib.rs")
    repository.edit("overlooked")
    assert provider(project) == "overlooked"


def put_the_clock_back(*folders):
    later = time.time() + 3600
    for path in (path for folder in folders for path in folder.rglob("*")):
        os.utime(path, (later, later), follow_symlinks=False)


def test_a_commit_is_compiled_though_the_cache_is_from_the_future_or_was_edited(
    project, repository
):
    assert provider(project) == "first"
    put_the_clock_back(project.base / "cache")
    repository.commit("second")
    assert provider(project) == "second"

    (export,) = project.base.glob("cache/cargo/*/source/crates/cpu/src/lib.rs")
    write(export, export.read_text().replace("second", "edited"))
    write(repository.folder / "README.md", "Docs.")
    repository.commit("second")
    assert provider(project) == "second"


def test_a_patch_is_compiled_again_whatever_its_files_times(project, repository):
    helper = project.base / "helper"
    manifest = '[package]\nname = "helper"\nversion = "1.0.0"\n'
    write(helper / "Cargo.toml", manifest)
    cpu = repository.folder / "crates/cpu"
    write(cpu / "Cargo.toml", (cpu / "Cargo.toml").read_text() + 'helper = "1"\n')
    write(cpu / "src/lib.rs", "pub use helper::NAME;")
    project.configure(rust=project.config["rust"] | {"patches": {"helper": str(helper)}})
    for name in ("one", "two"):
        write(helper / "src/lib.rs", f'pub const NAME: &str = "{name}";')
        os.utime(helper / "src/lib.rs", (0, 0))
        assert provider(project) == name

    write(project.base / "unseen/Cargo.toml", manifest.replace("helper", "unseen"))
    write(project.base / "unseen/src/lib.rs", "")
    write(helper / "Cargo.toml", manifest + '[dependencies]\nunseen.path = "../unseen"\n')
    assert "would go unseen" in project.bench(*RUN, status=2).stderr


@pytest.mark.parametrize("where", ["HOME", "CARGO_HOME"])
def test_of_the_users_cargo_settings_only_the_linker_reaches_a_build(project, repository, where):
    """The cache is below this HOME, so cargo would also find the file on its own."""
    seen = project.base / "seen"
    script = f'std::fs::write("{seen}", format!("{{:?}}", Vec::from_iter(std::env::vars())))'
    write(repository.folder / "crates/cpu/build.rs", f"fn main() {{ {script}.unwrap() }}")
    write(project.base / "my-cc", '#!/bin/sh\nexec cc "$@"\n')
    (project.base / "my-cc").chmod(0o755)
    settings = """
        profile.release.package."*".opt-level = 1
        env.FROM_THE_CONFIG = "1"
        build.rustc-wrapper = "false"
        target.'cfg(unix)' = {linker = "./my-cc", rustflags = ["-Copt-level=0"]}
    """
    write(project.base / ".cargo/config.toml", settings)
    project.env.pop("CARGO_HOME", None)
    project.env[where] = str(project.base if where == "HOME" else project.base / ".cargo")
    project.env["FROM_THE_SHELL"] = "1"
    report = project.bench(*RUN).stdout.strip()
    assert '("OPT_LEVEL", "3")' in seen.read_text() and "FROM_THE" not in seen.read_text()
    assert "my-cc" in seen.read_text() and "linker: my-cc" in project.text(report)


def test_a_pinned_worker_gets_only_the_driver_from_the_users_library_path(tmp_path, monkeypatch):
    for name in ("module/libcublas.so.12", "module/stubs/libcuda.so", "driver/libcuda.so.1"):
        write(tmp_path / name, "")
    theirs = os.pathsep.join(str(tmp_path / name) for name in ("module", "module/stubs", "driver"))
    monkeypatch.setenv("LD_LIBRARY_PATH", theirs)
    monkeypatch.setenv("TENFERRO_BENCH_CACHE", str(tmp_path / "cache"))

    def searched(**more):
        return Launch((), 1, None, {}, 1, **more).environment().get("LD_LIBRARY_PATH")

    assert (searched(), searched(pinned=True)) == (theirs, None)
    on_card = searched(pinned=True, card="GPU-0", paths={"LD_LIBRARY_PATH": "ours"})
    ours, driver = on_card.split(os.pathsep)
    assert (ours, os.listdir(driver)) == ("ours", ["libcuda.so.1"])  # noqa: PTH208


def test_the_users_snakemake_profile_has_no_effect(project):
    write(project.base / "theirs/config.yaml", "executor: cluster-generic\n")
    project.env["SNAKEMAKE_PROFILE"] = str(project.base / "theirs")
    project.bench(*RUN, "--effort", "check")


def test_files_and_runs_from_the_future_change_nothing(project, monkeypatch):
    check = (*RUN, "--effort", "check")
    with monkeypatch.context() as patch:
        patch.setattr("tenferro_bench.measure.lanes.timestamp", lambda: "2099-01-01T00:00:00.000Z")
        project.bench(*check, "--cases", "add_4")
        report = project.bench(*check).stdout.strip()
    put_the_clock_back(project.folder)
    project.measured()
    project.bench(*check, "--cases", "add_4")
    assert [row["case"] for row in project.rows(report)] == ["add_4"] and not project.measured()

    project.bench(*check, "--fresh")
    assert project.measured() == BOTH
    newest = project.rows(report)
    project.bench(*check)
    assert project.rows(report) == newest
    shutil.rmtree(project.folder / "work")
    project.bench(*check)
    assert project.rows(report) == newest


def test_a_pause_uses_neither_the_budget_nor_a_workers_time_limit(project, monkeypatch):
    def time_with_a_pause(worker, *arguments):
        if not next(requests) % 100:
            stopwatch.time.sleep(600)
            stopwatch.note_pause()
        return usual(worker, *arguments)

    requests, usual = iter(range(10**6)), WorkerProcess.time
    monkeypatch.setattr(WorkerProcess, "time", time_with_a_pause)
    project.suite("one", [add_case(4)], sections=SHORT_BATCHES)
    project.script("alpha", faults={4: "steady"})
    project.script("beta", faults={4: "a third slower"})
    assert "ran out of time" not in project.bench(*COMPARE, status=1).stderr


def test_a_job_that_is_stopped_for_longer_than_the_time_limit_loses_no_row(project):

    project.configure(timeout_s=2, effort="scan")
    project.suite("one", [add_case(4)])
    project.script("alpha", faults={4: "slow"})
    command_process = project.start("tenferro_bench.cli", *RUN)
    worker = psutil.Process(wait_until(lambda: project.journal()[1:])[0]["pid"])
    for each in (stopped := [worker.parent(), worker]):
        each.suspend()
    time.sleep(2.2)
    for each in stopped:
        each.resume()
    project.finish(command_process)


def test_a_comparison_that_ran_out_of_time_goes_on_from_its_pairs(project):
    def stored(report):
        return read_pairs(project.rows(report)[0]["run"], project.folder / "data/results")

    project.suite("one", [add_case(4), add_case(8)], sections=SHORT_BATCHES)
    project.script("alpha", faults={4: "steady", 8: "steady"})
    project.script("beta", faults={4: "a third slower", 8: "steady"})
    done = project.bench(*COMPARE, "--budget", 1e-9, status=3)
    first = stored(report := done.stdout.strip())
    for text in (done.stderr, project.text(report.replace(".md", ".comment.md"))):
        assert "ran out of time" in text
    assert "ran out of time" in project.rows(report)[0]["caveats"]

    assert "Screening" not in project.bench(*COMPARE, status=1).stderr
    assert project.verdicts(report)["add_4"] == "slower"
    for before, after in zip(first.rows, stored(report).rows, strict=True):
        assert after.rows[1].rounds[:6] == before.rows[1].rounds
        assert (after.rows[1].calls, after.firsts[:6]) == (before.rows[1].calls, before.firsts)
    assert "Nothing to be done" in project.planned(report)[1]


def helpers(journal):
    return [entry["pid"] for entry in journal if entry["do"] == "helper"]


@needs_masks
@needs_two_cpus
def test_a_helper_that_starts_late_and_leaves_its_session_is_watched_and_ended(project):
    project.script("alpha", faults={4: "starts a stray helper"})
    report = project.bench(*RUN, "--effort", "scan", status=1).stdout.strip()
    assert "the worker left CPUs" in project.rows(report)[0]["reason"]
    (helper,) = helpers(project.journal())
    wait_until(lambda: is_gone(helper), 5)


@needs_masks
def test_a_helper_that_the_harness_has_yet_to_see_ends_with_a_killed_run(project):
    project.script("alpha", faults={4: "starts a helper and hangs"})
    command_process = project.start("tenferro_bench.cli", *RUN)
    (helper,) = wait_until(lambda: helpers(project.journal()))
    command_process.send_signal(signal.SIGKILL)
    command_process.communicate()
    wait_until(lambda: is_gone(helper), 10)


def test_a_helper_is_stopped_in_the_other_sides_turn_and_ends_with_a_killed_run(project):
    project.suite("one", [add_case(4)])
    project.script("alpha", faults={4: "starts a helper"})
    project.script("beta", faults={4: "looks around"})
    command_process = project.start("tenferro_bench.cli", *COMPARE)
    seen = wait_until(lambda: [e["others"] for e in project.journal() if "others" in e][20:])
    seen += [e["others"] for e in project.journal() if "others" in e][:20]
    command_process.send_signal(signal.SIGKILL)
    command_process.communicate()
    alive = [[state for state in states if state != "zombie"] for states in seen]
    assert ["stopped"] * 2 in alive and {state for each in alive for state in each} == {"stopped"}
    wait_until(lambda: all(map(is_gone, helpers(project.journal()))), 10)


def test_an_edited_run_or_manifest_is_named_as_damaged(project):
    project.bench(*RUN)
    report = project.bench(*COMPARE, "--budget", 1e-9).stdout.strip()
    (about,) = project.folder.glob("data/results/*/compare/*/*/run.yaml")
    (suites,) = project.folder.glob("data/results/lab/toy/one/*/run.yaml")
    for path, old, new in [
        (about, "least_change: 0.015", "least_change: 9"),
        (suites, "cpu: ", "cpu: Faster "),
        (ONE.replace(".md", ".json"), '"add_4"', '"add_5"'),
        (report.replace(".md", ".json"), '"add_4"', '"add_5"'),
    ]:
        before = project.text(path)
        project.edit(path, old, new)
        assert "damaged" in project.bench("report", status=2).stderr
        write(project.folder / path, before)


@pytest.mark.parametrize("sample", ["comparison1", "format1"])
def test_damage_is_named_in_the_first_format_too(project, sample):
    shutil.copytree(TESTS / "samples" / sample, project.folder, dirs_exist_ok=True)
    (path,) = project.folder.glob("result/**/*.json")
    manifest = json.loads(before := path.read_text())
    if sample == "format1":
        next(iter(manifest["lanes"][0]["rows"].values()))["row"] = "0" * 16
    else:
        manifest["outline"]["questions"].pop()
    write(path, json.dumps(manifest))
    assert "damaged" in project.bench("report", status=2).stderr

    write(path, before)
    (about,) = project.folder.glob("data/results/**/run.yaml")
    change = (
        ("least_change: 0.015", "least_change: 9")
        if sample != "format1"
        else ("\nthreads: 1", "\nthreads: 2")
    )
    project.edit(about, *change)
    assert "damaged" in project.bench("report", status=2).stderr


def test_a_profile_that_gives_tenferro_a_blas_gives_pytorch_the_same():
    targets = yaml.safe_load((ROOT / "config/targets.yaml").read_bytes())["targets"]
    own = [each for each in targets.values() if each.get("features", "").startswith("blas-")]
    assert len(own) == 2
    assert [each["features"] for each in own] == [f"blas-{each['pytorch_blas']}" for each in own]

"""Threads, CPU masks, locks and kills, through the whole workflow."""

import errno
import itertools
import os
import re
import signal
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import psutil
import pytest

from support import (
    HOST,
    Project,
    add_case,
    is_gone,
    needs_masks,
    needs_two_cpus,
    wait_until,
    write,
)
from tenferro_bench.host.system import confined_to
from tenferro_bench.model.places import write_atomically
from tenferro_bench.model.run import Surroundings
from tenferro_bench.pages.views.conditions import remarks, was_busy
from tenferro_bench.store import folders
from tenferro_bench.store.comparisons import comparison_of, plain_manifest, read_pairs
from tenferro_bench.store.runs import read_run

ONE = "result/lab/toy/one.md"


def stored_run(project, row):
    return read_run(row["run"], project.folder / "data/results")


def ask_for_threads(project, threads):
    project.inline_workers = False
    project.configure(targets={"lab": {"suites": ["toy/*"], "threads": threads}})


@needs_two_cpus
def test_fault_05_a_lane_has_its_threads_under_j1_and_no_label_above_the_cpus(project):
    usable = HOST.usable_cpus
    ask_for_threads(project, [usable + 2])
    project.snakemake("-j1", ONE)
    assert {row["threads"] for row in project.rows(ONE)} == {str(usable)}
    assert f"asks for {usable + 2} threads, but this host has {usable} usable" in project.text(ONE)
    assert project.journal()[0]["env"]["OMP_NUM_THREADS"] == str(usable)
    for row in stored_run(project, project.rows(ONE)[0]).rows.values():
        assert HOST.cpu_mask is None or len(row.rounds[0].thread_masks[0]) == usable

    refusal = project.bench("run", "toy/one", "--target", "lab", "--threads", usable + 2, status=2)
    assert f"this host has {usable} usable CPUs" in refusal.stderr


@needs_masks
@needs_two_cpus
def test_fault_06_workers_stay_inside_the_cpus_that_we_were_given(project):
    ask_for_threads(project, [1, 4])
    project.configure(cpus=None)
    for cpu in HOST.cpu_mask[:2]:
        with confined_to([cpu]):
            project.bench("run", "toy/one", "--target", "lab")
        assert "1 usable CPU of" in project.text(ONE)
        assert [row["threads"] for row in project.rows(ONE)] == ["1", "1"]
        rows = stored_run(project, project.rows(ONE)[0]).rows.values()
        assert {mask for r in rows for each in r.rounds for mask in each.thread_masks} == {(cpu,)}


def test_no_timing_job_overlaps_another_or_a_build_under_j8_in_two_checkouts(project, tmp_path):
    repository = project.use_standin()
    spans = tmp_path / "build spans"
    write(
        repository.folder / "crates/cpu/build.rs",
        "fn now() -> f64 { std::time::UNIX_EPOCH.elapsed().unwrap().as_secs_f64() }\n"
        "fn main() { let start = now(); std::thread::sleep(std::time::Duration::from_secs(1));\n"
        f'std::fs::write("{spans}", format!("{{start}} {{}}", now())).unwrap(); }}',
    )
    repository.commit("slow to build")
    other = Project(tmp_path, "other")
    for checkout, backends in ((project, ["tenferro", "alpha"]), (other, ["alpha", "beta"])):
        checkout.suite("one", [add_case(4)], backends)
        checkout.suite("two", [add_case(8)], backends)
    running = [p.start("snakemake", "-j8", ONE, "result/lab/toy/two.md") for p in (project, other)]
    for process in running:
        project.finish(process)

    times = {}
    for entry in project.journal():
        times.setdefault(entry["pid"], []).append(entry["at"])
    busy = sorted([*times.values(), [float(time) for time in spans.read_text().split()]])
    # Five rounds of eight lanes, the hellos of three workers that have rows already, and the build.
    assert len(busy) == 8 * 5 + 3 + 1
    assert all(earlier[-1] < later[0] for earlier, later in itertools.pairwise(busy))


@pytest.mark.parametrize("victim", ["snakemake", "job"])
def test_fault_14_a_kill_in_job_3_of_5_resumes(project, victim):
    names = [f"worker{index}" for index in range(5)]
    project.configure(declared_backends={name: project.scripted(name) for name in names})
    project.suite("one", [add_case(4)], names)
    # Snakemake picks the order, so the third job to start is the one that is made to hang.
    process = project.start("snakemake", "-j1", ONE)
    wait_until(lambda: len(started := {e["name"] for e in project.journal()}) == 2 and started)
    done = {entry["name"] for entry in project.journal()}
    for name in set(names) - done:
        project.script(name, faults={4: "hang"})
    hang = wait_until(lambda: next((e for e in project.journal() if e["do"] == "hang"), None))
    stored = project.stored()
    assert len(stored) == 2 * 2

    job = psutil.Process(hang["pid"]).ppid()
    os.kill(job if victim == "job" else process.pid, signal.SIGKILL)
    wait_until(lambda: all(map(is_gone, (job, hang["pid"], hang["child"]))), seconds=10)
    process.communicate()
    assert not (project.folder / ONE).exists()

    for name in names:
        project.script(name)
    project.measured()
    project.snakemake("-j1", ONE)
    assert project.measured() == {(name, 4) for name in set(names) - done}
    assert stored.items() < project.stored().items()


def fill_the_disk(path, content):
    """Between the two files of a raw run."""
    if path.name == "run.yaml":
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    write_atomically(path, content)


def test_fault_14_a_write_that_fails_leaves_no_half_run_and_the_old_report(project, monkeypatch):
    project.snakemake("-j1", ONE)
    page, stored = project.text(ONE), project.stored()
    project.suite("one", [add_case(4), add_case(16)])
    with monkeypatch.context() as patch:
        patch.setattr(folders, "write_atomically", fill_the_disk)
        for _ in range(2):
            stopped = project.bench("run", "toy/one", "--target", "lab", status=3)
            assert "No space left on device" in stopped.stderr
    assert (project.text(ONE), project.stored()) == (page, stored)
    assert not list(project.folder.glob("data/results/*/*/*/.draft*"))

    project.bench("run", "toy/one", "--target", "lab")
    assert [row["case"] for row in project.rows(ONE)] == ["add_4", "add_16"]


def test_the_pipeline_runs_with_nothing_that_only_linux_has(project):
    project.use_standin()
    project.suite("one", [add_case(4), add_case(8)], ["tenferro", "alpha"])
    project.script("alpha", faults={8: "hang"})
    project.configure(timeout_s=2, cpus=None)
    project.use_site("not_linux")
    project.bench("run", "toy/one", "--target", "lab", status=1)
    assert [row["median_ns"] != "" for row in project.rows(ONE)] == [True, True, True, False]
    assert "this system cannot pin" in project.text(ONE)
    stored = stored_run(project, project.rows(ONE)[0])
    assert (stored.run.host.cpu_mask, stored.run.blas) == (None, None)
    hang = next(entry for entry in project.journal() if entry["do"] == "hang")
    wait_until(lambda: is_gone(hang["child"]))


def test_a_busy_host_and_a_battery_are_warned_of_first_and_shown_in_the_report(
    project, monkeypatch
):
    monkeypatch.setattr(psutil, "sensors_battery", lambda: SimpleNamespace(power_plugged=False))
    project.quiet_host = False
    spin = [sys.executable, "-c", "while True: pass"]
    others = [subprocess.Popen(spin) for _ in range(HOST.logical_cpus // 5 + 2)]
    try:
        said = project.finish(
            project.start("tenferro_bench.cli", "run", "toy/one", "--target", "lab")
        ).stderr
    finally:
        for other in others:
            other.kill()
            other.wait()
    before = said.partition("toy/one, alpha, t1")[0]
    assert "CPUs busy; close them" in before and "on its battery" in before
    assert "BUSY HOST: other programs kept up to" in project.text(ONE)
    assert "ON BATTERY: the machine was unplugged around 2 of the rows" in project.text(ONE)
    assert "warning" not in project.bench("run", "toy/one", "--target", "lab").stderr

    run = stored_run(project, project.rows(ONE)[0]).run
    calm = [Surroundings(other_cpus=n, on_battery=False) for n in (0, 0.2, HOST.logical_cpus)]
    assert not was_busy(run.model_copy(update={"surroundings": calm}))


@needs_masks
@needs_two_cpus
def test_a_lane_whose_threads_share_a_core_says_so(project, monkeypatch):
    monkeypatch.setattr("tenferro_bench.host.system.place_of", lambda _: ("node", "one core"))
    for threads in (1, 2):
        report = project.bench("run", "toy/one", "--threads", threads).stdout.strip()
        assert ("SHARED CORES" in project.text(report)) == (threads == 2)


def test_a_remark_counts_a_comparisons_rows_and_not_their_sides(project):
    project.suite("one", [add_case(4), add_case(8)])
    report = project.bench("compare", "alpha", "beta", "--suite", "toy/one").stdout.strip()
    (run,) = project.folder.glob("data/results/*/compare/*/2*")
    root = project.folder / "data/results"
    rows = comparison_of(plain_manifest(read_pairs(str(run.relative_to(root)), root)), root).rows
    seen = {"surroundings": [Surroundings(other_cpus=HOST.logical_cpus, on_battery=True)]}
    busy = [[replace(side, run=side.run.model_copy(update=seen)) for side in row] for row in rows]
    counts = re.findall(r"around (\d+) of the rows", " ".join(remarks(busy)))
    assert counts == [str(len(project.rows(report)))] * 2

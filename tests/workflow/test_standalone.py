"""Runs with no Snakemake: what they find on the machine, their budget and their archive."""

import gzip
import io
import json
import shutil
import subprocess
import sys
import tarfile
import time
from pathlib import Path

import pytest

from support import add_case, write
from tenferro_bench.build import cuda
from tenferro_bench.commands import pack
from tenferro_bench.model.base import Stop
from tenferro_bench.model.public import secrets_in
from tenferro_bench.workflow import budget, jobs, standalone

RUN = ("run", "gpu/*", "--target", "lab", "--standalone")
WITHIN = (*RUN, "--effort", "scan", "--budget", "300")
ARCHIVE = "kit-results.tar.gz"
ONE, TWO = (f"result/trial/lab/gpu/{name}.md" for name in ("one", "two"))


def sized(*lengths, small):
    return add_case("$n", "add_${n}", reduced={"n": [small]}, **{"for": {"n": list(lengths)}})


@pytest.fixture
def node(project, monkeypatch):
    """Its jobs run in this process, and the time is up after `jobs_left` of them."""
    project.use_cards({})
    project.configure(machine="a kit")
    project.suite("one", [sized(90, 5, small=2)], ["alpha", "beta"], device="gpu")
    project.suite("two", [sized(40, small=3)], device="gpu")
    project.jobs_left = 99

    def run(name, paths, until=None):
        if (left := project.jobs_left) == 0:
            raise TimeoutError
        project.jobs_left = left - 1
        assert not jobs.run_job(name, *map(str, paths))

    monkeypatch.setattr(standalone, "_run", run)
    monkeypatch.setattr(
        "tenferro_bench.workflow.estimate.Estimator.seconds",
        lambda _, task: task.workload.inputs[0].shape[0],
    )
    return project


def loads(project):
    found = [(e["name"], e["size"]) for e in project.journal() if e["do"] == "load"]
    found = [each for each in found if each[1] > 1]  # Not the least call, which gives the floor.
    (project.base / "journal").unlink(missing_ok=True)
    return list(dict.fromkeys(found))


def move_to_a_new_node(project):
    for name in ("data/results", "result", "work"):
        shutil.rmtree(project.folder / name)
    shutil.rmtree(project.base / "cache")
    write(project.base / "cards.json", json.dumps([{"uuid": "GPU-another"}]))


def test_it_needs_no_snakemake_downloads_nothing_and_first_names_what_is_missing(project):
    write(project.base / "blocked/snakemake.py", "raise ImportError('not on this machine')")
    project.apart = True
    project.use_cards({})
    project.env["PYTHONPATH"] += f":{project.base / 'blocked'}"
    project.config["declared_backends"]["tenferro-cuda"] = {"device": "cuda"}
    project.configure()
    project.suite("one", [add_case(4)], ["alpha", "tenferro-cuda"], device="gpu")

    done = project.bench(*RUN, status=1)
    assert done.stdout == f"{ONE}\n"
    timed, absent = project.rows(ONE)
    assert float(timed["median_ns"]) > 0 and timed["card"] == "Stand-in 9000"
    assert absent["status"] == "unavailable" and "`pack`" in absent["reason"]
    assert done.stderr.index("Missing for tenferro-cuda") < done.stderr.index("gpu/one, alpha")
    assert not (project.base / "cache/envs").exists()


def test_a_missing_library_is_named_before_any_row_and_costs_only_its_own(node):
    node.config["declared_backends"]["beta"] = {"device": "cuda", "library": "cusolver"}
    node.inline_workers = False
    node.configure()
    said = node.bench(*WITHIN, status=1).stderr
    assert said.index("Missing for beta: this Python cannot import") < said.index("Checking")
    statuses = {(row["backend"], row["status"] == "unavailable") for row in node.rows(ONE)}
    assert statuses == {("alpha", False), ("beta", True)}


def test_every_suite_is_checked_at_small_sizes_and_then_the_cheapest_cases_are_timed(node):
    paths = node.bench(*WITHIN).stdout.split()
    assert list(dict.fromkeys(size for _, size in loads(node))) == [2, 3, 5, 40, 90]
    assert paths == [*(page.replace("lab", "lab+check") for page in (ONE, TWO)), ONE, TWO]
    assert [row["case"] for row in node.rows(ONE)] == ["add_90"] * 2 + ["add_5"] * 2
    assert all(float(row["median_ns"]) and float(row["floor_ns"]) for row in node.rows(ONE))


def test_a_run_out_of_time_reports_its_whole_cases_and_another_node_goes_on(node):
    node.jobs_left = 7  # All but the last, which is beta's of the dearest case.
    assert "1 case not timed" in node.bench(*WITHIN, status=3).stderr
    assert {row["case"] for row in node.rows(ONE)} == {"add_5"}
    assert "The budget ended with 1 case to go" in node.text(ONE)

    move_to_a_new_node(node)
    node.jobs_left, _ = 99, loads(node)
    node.bench(*WITHIN)
    assert loads(node) == [("beta", 90)]
    assert len(node.rows(ONE)) == 4 and "The budget ended" not in node.text(ONE)


def test_rows_that_failed_in_an_earlier_run_are_tried_again_last(node):
    node.script("alpha", faults={"5": "wrong"})
    node.jobs_left = 5
    node.bench(*WITHIN, status=1)
    node.script("alpha")
    node.jobs_left, _ = 99, loads(node)
    node.bench(*WITHIN)
    assert [size for _, size in loads(node)] == [40, 90, 90, 5]


def test_rows_are_measured_again_once_the_interpreter_has_other_packages(node, monkeypatch):
    node.bench(*WITHIN)
    first = loads(node)
    write(node.base / "site/torch-9.dist-info/METADATA", "Name: torch\nVersion: 9\n")
    monkeypatch.syspath_prepend(node.base / "site")
    node.bench(*WITHIN)
    assert loads(node) == first


def test_report_reads_the_archive_in_a_folder_that_has_nothing_else(node):
    paths = node.bench(*WITHIN).stdout.split()
    pages = list(map(node.text, paths))
    move_to_a_new_node(node)
    assert sorted(node.bench("report", ARCHIVE).stdout.split()) == sorted(paths)
    assert list(map(node.text, paths)) == pages


@pytest.mark.parametrize("name", ["../outside", "result/lab/gpu/one.md", "kit/__main__.py", None])
def test_an_archive_of_anything_else_is_refused_and_left_as_it_is(node, name):
    with tarfile.open(archive := node.folder / ARCHIVE, "w:gz") as tar:
        tar.addfile(tarfile.TarInfo(name or "cut"), io.BytesIO())
    archive.write_bytes(content := archive.read_bytes()[: None if name else 30])
    for command in (("report", ARCHIVE), WITHIN):
        said = node.bench(*command, status=2).stderr
        assert (name or "cannot be read") in said
    assert archive.read_bytes() == content and not (node.folder / "result").exists()


def test_an_archive_that_fails_its_checksum_is_refused_before_any_run_is_stored(node):
    node.bench(*WITHIN)
    move_to_a_new_node(node)
    whole = (archive := node.folder / ARCHIVE).read_bytes()
    changed = gzip.compress(gzip.decompress(whole).replace(b"suite: gpu/one", b"suite: gpu/won"))
    archive.write_bytes(changed[:-8] + whole[-8:])
    assert "cannot be read" in node.bench("report", ARCHIVE, status=2).stderr
    assert not (node.folder / "data/results").exists()


def test_the_archive_does_not_name_its_user(node):
    node.jobs_left = 1
    node.bench(*WITHIN, status=3)
    with tarfile.open(node.folder / ARCHIVE) as tar:
        assert {member.uname + member.gname for member in tar} == {""}


def test_report_tells_small_sizes_from_full_ones_and_counts_the_cases_left(node):
    node.jobs_left = 5  # The checks, and the cheapest case of gpu/one.
    node.bench(*WITHIN, status=3)
    said = node.bench("report", ARCHIVE, status=3).stderr
    assert f"1 case of {ONE} to go" in said and f"1 case of {TWO} to go" in said
    small = [line.split()[0] for line in said.splitlines() if "sizes are reduced" in line]
    assert small == [page.replace("lab", "lab+check") for page in (ONE, TWO)]


def test_reports_that_a_run_does_not_go_on_from_are_set_aside_and_not_passed_on(node):
    assert "Full sizes" not in node.bench(*WITHIN, "--reduced").stderr
    reduced, node.jobs_left = (node.folder / ARCHIVE).read_bytes(), 0
    said = node.bench(*WITHIN, status=3).stderr
    (copy,) = node.folder.glob("kit-results-*")
    assert copy.name in said and copy.read_bytes() == reduced
    assert ONE not in node.bench("report", ARCHIVE, status=3).stdout
    assert not (node.folder / ONE).exists()

    node.jobs_left = 99
    node.bench(*WITHIN)
    assert "warning" not in node.bench(*WITHIN).stderr


@pytest.mark.parametrize(("error", "seconds"), [(TimeoutError, 0.6), (Stop("it crashed"), 0)])
def test_a_case_that_hangs_or_crashes_its_job_holds_up_no_other_for_ever(
    node, monkeypatch, error, seconds
):
    node.suite("one", [sized(90, 5, 6, small=2)], device="gpu")
    measure = budget._Suite.measure

    def stalling(suite, cases, until):
        if "add_5" in (case.listing.id for case in cases):
            time.sleep(seconds)
            raise error
        measure(suite, cases, until)

    monkeypatch.setattr(budget._Suite, "measure", stalling)
    for _ in range(3):
        assert "take it last: add_5" in node.bench(*WITHIN[:-1], "1", status=3).stderr
    timed = [row["case"] for row in (*node.rows(ONE), *node.rows(TWO))]
    assert timed == ["add_90", "add_6", "add_40"]


def test_a_paired_run_warns_that_its_budget_is_no_limit(node):
    said = node.bench(*WITHIN[:-1], "1", "--paired", "--cases", "add_5").stderr
    assert "The run may take longer, and writes no archive" in said


@pytest.mark.parametrize(("named", "pages"), [([], [ONE, TWO]), (["gpu/two"], [TWO])])
def test_a_kit_takes_its_suites_after_its_options_too(node, tmp_path, named, pages):
    main = pack._MAIN.format(python="{}.{}".format(*sys.version_info), left_out=[])
    write(tmp_path / "kit/__main__.py", main.replace("os.execv", "(lambda _, a: print(*a[4:]))"))
    write(tmp_path / "kit/kit.yaml", "{}")
    kit = [sys.executable, tmp_path / "kit", "--target", "lab", "--effort", "check", *named]
    command = subprocess.run(kit, capture_output=True, text=True).stdout.split()
    assert node.bench(*command).stdout.split() == pages


def test_a_job_that_outlasts_the_budget_is_ended(monkeypatch):
    monkeypatch.setattr(standalone, "PROGRAM", ["sh", "-c", "sleep 60"])
    with pytest.raises(TimeoutError):
        standalone._run("measure", [], until=(start := time.monotonic()) + 0.1)
    assert time.monotonic() - start < 10


def test_the_name_of_the_interpreters_library_is_no_secret():
    assert secrets_in("pytorch-cuda", {}, ["python", "worker.py", "pytorch", "a-token"], []) == [
        "a-token"
    ]


WHEELS = {
    12: [
        "nvidia/cuda_nvrtc/lib/libnvrtc.so.12",
        "nvidia/cublas/lib/libcublas.so.12",
        "nvidia/cusolver/lib/libcusolver.so.11",
    ],
    13: [f"nvidia/cu13/lib/lib{end}" for end in ("nvrtc.so.13", "cublas.so.13", "cusolver.so.12")],
}


@pytest.mark.parametrize("major", WHEELS)
def test_tenferro_gets_the_interpreters_cuda_before_a_toolkits(tmp_path, monkeypatch, major):
    own = [tmp_path / "site" / name for name in WHEELS[major]]
    others = [tmp_path / "toolkit" / Path(name).name for each in WHEELS.values() for name in each]
    for path in (*own, *others):
        write(path, "")
    monkeypatch.setattr(sys, "path", [str(tmp_path / "site")])
    monkeypatch.setattr(cuda, "_TOOLKITS", ())
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path / "toolkit"))
    monkeypatch.setenv("TENFERRO_BENCH_CACHE", str(tmp_path / "cache"))

    paths = cuda.worker_paths(None)
    links, *folders = map(Path, paths["LD_LIBRARY_PATH"].split(":"))
    named = (Path(paths[f"TENFERRO_{name}_PATH"]) for name in ("CUBLAS", "CUSOLVER"))
    assert [(links / "libnvrtc.so").readlink(), *named] == own
    assert set(folders) == {path.parent for path in own}
    assert cuda.missing_libraries() == ["cuTENSOR"]
    write(tmp_path / "site/cutensor/lib/libcutensor.so.2", "")
    assert not cuda.missing_libraries()


def test_a_kit_names_at_once_what_was_left_out_and_is_missing_or_too_old(tmp_path):
    python = "{}.{}".format(*sys.version_info)
    left_out = list(pack._left_out("NumPy, scipy,pandas").items())
    write(tmp_path / "__main__.py", pack._MAIN.format(python=python, left_out=left_out))
    for name, version in (("numpy", "1.26.4"), ("pandas", "2.10.0")):
        write(tmp_path / f"{name}-{version}.dist-info/METADATA", f"Version: {version}\n")
    done = subprocess.run([sys.executable, "-S", tmp_path], capture_output=True, text=True)
    assert done.returncode == 2
    assert "has numpy 1.26.4, which is older than 2, and has no scipy. " in done.stderr


def test_only_a_package_that_the_kit_would_bring_can_be_left_out(project):
    said = project.bench("pack", "kit.tar.gz", "--without", "nunpy", status=2).stderr
    assert "'nunpy'" in said and "numpy" in said

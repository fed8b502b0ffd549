"""The shipped GPU suites on the real libraries, as far as a machine with no GPU can take them."""

import shutil
import subprocess

import pytest

from support import ROOT, TESTS, run_unoptimised, write
from tenferro_bench.build.libraries import python_worker

SUITES = sorted(f"gpu/{path.stem}" for path in ROOT.glob("config/suites/gpu/*.yaml"))


def test_every_suite_passes_on_the_cpu_device_in_a_trial_that_says_so(real):
    done = run_unoptimised(real, "gpu/*", "--device", "cpu", "--reduced", "--effort", "check")
    reports = done.stdout.split()
    assert reports == [f"result/trial/local/{suite}.md" for suite in SUITES]
    for report in reports:
        assert "it ran on the CPU device, so none of its times is a GPU's" in real.text(report)
    rows = [row for report in reports for row in real.rows(report)]
    assert {row["device"] for row in rows} == {"cpu"}
    assert {row["route"] for row in rows if row["status"] != "ok"} == {"alloc-fill-per-callback"}


def test_the_cuda_build_runs_and_with_no_driver_is_unavailable(real):
    """The card is NVML's stand-in, so the worker is built and started, and finds no CUDA."""
    if shutil.which("nvidia-smi"):
        pytest.skip("this host has a driver")
    write(real.base / "cards.json", "[{}]")
    real.env["CARDS"] = str(real.base / "cards.json")
    real.env["PYTHONPATH"] += f":{TESTS / 'sites/cards'}"
    settings = ["--backends", "tenferro-cuda-trace", "--reduced", "--standalone"]
    report = run_unoptimised(real, "gpu/einsum", *settings, status=1).stdout.strip()
    (row,) = real.rows(report)
    assert row["status"] == "unavailable" and "no NVIDIA driver" in row["reason"]
    assert "tenferro 0.9.0 (commit" in real.text(report) and ", cuda, native" in real.text(report)


def test_a_packed_kit_runs_on_an_interpreter_that_has_only_the_library(real):
    environment = python_worker("pytorch", "cpu", None, None).needs
    environment.install()
    write(offline := real.base / "offline.yaml", f"public_trees: {{repository: {real.base}}}")
    packing = ["--no-rust", "--without", "numpy", "--config-file", offline]
    real.bench("pack", real.base / "kit.tar.gz", *packing)
    shutil.unpack_archive(real.base / "kit.tar.gz", elsewhere := real.base / "elsewhere")
    assert not list(elsewhere.glob("kit/packages/snakemake*"))
    assert not list(elsewhere.glob("kit/packages/numpy*"))

    flags = ["--backends", "pytorch-cuda", "--device", "cpu", "--reduced", "--effort", "scan"]
    command = [environment.python, "kit", "gpu/sparse", *flags, "--budget", "600"]
    env = {"PATH": "/usr/bin:/bin", "TENFERRO_BENCH_LOCK": str(real.base / "lock")}
    done = subprocess.run(command, cwd=elsewhere, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    reports = real.bench("report", elsewhere / "kit-results.tar.gz").stdout.split()
    assert len(reports) == 2 and all("2 of 2 rows passed" in real.text(each) for each in reports)

"""The shipped GPU suites, as far as a machine with no GPU can take them."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from support import ROOT, TESTS, run_unoptimised, write

SUITES = sorted(f"gpu/{path.stem}" for path in ROOT.glob("config/suites/gpu/*.yaml"))
REPORTS = [f"result/nvidia-gpu/{suite}.md" for suite in SUITES]


@pytest.fixture
def no_gpu(real):
    write(real.base / "cards.json", "null")
    real.env["CARDS"] = str(real.base / "cards.json")
    real.env["PYTHONPATH"] += f":{TESTS / 'sites/cards'}"
    return real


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


@pytest.mark.parametrize("profile", [(), ("--profile", "profiles/slurm")], ids=["here", "slurm"])
def test_a_dry_run_plans_every_report_with_no_gpu_and_installs_nothing(no_gpu, profile):
    no_gpu.env["TENFERRO_BENCH_CACHE"] = str(cache := no_gpu.base / "empty")
    counts, text = no_gpu.planned(*profile, *REPORTS)
    assert counts["publish"] == len(SUITES) == 7
    if profile:
        assert (counts["allocate"], counts["build"], counts.get("measure")) == (7, 1, None)
        wanted = {
            "cuda-cutlass",
            "cuda-libraries",
            "cuda-vendors",
            "jax-cuda",
            "pytorch-cuda",
            "rust",
        }
        assert set(re.findall(r"Set up the pinned (\S+) environment", text)) == wanted
    else:
        assert "no working NVIDIA driver" in text
    assert [path.name for path in cache.iterdir()] == ["host-token"]


def test_the_standalone_run_needs_no_snakemake_and_downloads_nothing(project):
    write(project.base / "blocked/snakemake.py", "raise ImportError('not on this machine')")
    project.use_cards({})
    project.env["PYTHONPATH"] += f":{project.base / 'blocked'}"
    project.config["declared_backends"]["tenferro-cuda"] = {"device": "cuda"}
    project.configure()
    case = {"id": "add", "op": "add", "inputs": [{"shape": [4]}] * 2}
    project.suite("one", [case], ["alpha", "tenferro-cuda"], device="gpu")

    done = project.bench("run", "gpu/one", "--target", "lab", "--standalone", status=1)
    assert done.stdout == "result/trial/lab/gpu/one.md\n"
    timed, absent = project.rows(done.stdout.strip())
    assert float(timed["median_ns"]) > 0 and timed["card"] == "Stand-in 9000"
    assert absent["status"] == "unavailable" and "`pack`" in absent["reason"]
    assert not (project.base / "cache/envs").exists()


def test_a_packed_kit_runs_on_an_interpreter_that_has_only_the_library(real):
    pytorch = json.loads(
        subprocess.check_output([sys.executable, "-c", FIND_PYTORCH], env=real.env)
    )
    write(offline := real.base / "offline.yaml", f"public_trees: {{repository: {real.base}}}")
    real.bench("pack", real.base / "kit", "--no-rust", "--config-file", offline)
    (elsewhere := real.base / "elsewhere").mkdir()
    flags = ["--backends", "pytorch-cuda", "--device", "cpu", "--reduced", "--effort", "scan"]
    command = [pytorch, real.base / "kit", "gpu/sparse", *flags]
    env = {"PATH": "/usr/bin:/bin", "TENFERRO_BENCH_LOCK": str(real.base / "lock")}
    done = subprocess.run(command, cwd=elsewhere, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "2 of 2 rows passed" in (elsewhere / done.stdout.strip()).read_text("utf-8")
    assert not list((real.base / "kit").glob("packages/snakemake*"))


FIND_PYTORCH = """
import json
from tenferro_bench.jobs.locks import hold_host
from tenferro_bench.provision.libraries import python_worker
environment = python_worker("pytorch", "cpu", None, None).needs
with hold_host():
    environment.install()
print(json.dumps(str(environment.python)))
"""

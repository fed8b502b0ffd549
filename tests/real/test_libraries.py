"""Real PyTorch and JAX beside real tenferro. These share the user's cache."""

import json
import re
import shutil

import pytest

from support import HOST, ODD_INSTANCES, run_unoptimised, write

TRIAL = "result/trial/local/cpu/{}.md"


def assert_all_pass(project, suite, count):
    rows = project.rows(TRIAL.format(suite))
    assert [row for row in rows if row["status"] != "ok"] == []
    assert len(rows) == count


def test_fault_20_every_backend_returns_exactly_each_cases_outputs(real):
    cases = "small_*_4x4*,*_4x4xbatch16,large_grad_sum_matmul_64x64,*_n1024"
    suites = ["cpu/cpu_ops", "cpu/linalg_jvp_vjp", "cpu/fft", "cpu/fft_setup"]
    threads = ["--threads", min(2, HOST.usable_cpus)]
    run_unoptimised(real, *suites, "--cases", cases, "--effort", "check", *threads)
    assert_all_pass(real, "cpu_ops", 18 * 4)
    assert_all_pass(real, "linalg_jvp_vjp", 10 * 4)
    assert_all_pass(real, "fft", 8 * 5)
    assert_all_pass(real, "fft_setup", 8 * 4)


def test_every_backend_contracts_the_odd_instances(real):
    for name, instance in ODD_INSTANCES.items():
        write(real.folder / f"mine/odd_{name}.json", json.dumps(instance, ensure_ascii=False))
    cases = ["--instances", "mine", "--cases", "odd_*,bin_omeinsum_*,*_noncompact_*"]
    cases += ["--backends", "tenferro-trace,tenferro-eager,pytorch-cpu,jax-cpu"]
    run_unoptimised(real, "cpu/einsum", *cases, "--effort", "check", "--threads", 1)
    assert_all_pass(real, "einsum", (len(ODD_INSTANCES) + 4) * 2 * 4)


def test_the_references_need_no_rust_and_a_new_library_reruns_only_itself(real):
    write(real.base / "no_rust.yaml", "{rust: {toolchain: /nowhere}, tenferro: /nowhere}")
    settings = ["cpu/cpu_ops", "--cases", "small_svd_8x8", "--effort", "scan", "--threads", 1]
    references = ["--backends", "pytorch-cpu,jax-cpu", "--config-file", real.base / "no_rust.yaml"]
    real.bench("run", *settings, *references)
    assert "1 ratio: eager and compiled calls are not ranked" in real.text(TRIAL.format("cpu_ops"))
    assert HOST.cpu_mask is None or re.search(
        r"BLAS and OpenMP loaded: .*(?i:mkl|blas) \d+\.\d+", real.text(TRIAL.format("cpu_ops"))
    )

    def to_measure():
        plan = run_unoptimised(real, "-n", *settings)
        lines = (plan.stdout + plan.stderr).splitlines()
        return {
            line.split(" on ")[1].split()[0].strip(",")
            for line in lines
            if "rows to measure" in line
        }

    assert to_measure() == {"tenferro-eager", "tenferro-trace"}
    run_unoptimised(real, *settings)
    families = real.folder / "workflow/workers/python/on_pytorch/families"
    write(families / "fft.py", real.text(families / "fft.py") + "ANOTHER_FAMILY = True\n")
    assert to_measure() == set()
    for pins in real.folder.glob("envs/pytorch-*.yaml"):
        shutil.copy(real.folder / "envs/jax.yaml", pins)
    assert to_measure() == {"pytorch-cpu"}


@pytest.mark.slow
@pytest.mark.parametrize(("blas", "library"), [("openblas", "libopenblas"), ("mkl", "libmkl")])
def test_both_sides_can_share_one_blas(real, blas, library):
    write(real.base / "blas.yaml", f"{{pytorch_blas: {blas}, rust: {{optimised: true}}}}")
    settings = ["--features", f"blas-{blas}", "--config-file", real.base / "blas.yaml"]
    backends = ["--backends", "tenferro-eager,tenferro-trace,pytorch-cpu"]
    real.bench("run", "cpu/cpu_ops", *settings, *backends, "--effort", "check")
    loaded = [
        line
        for line in real.text(TRIAL.format("cpu_ops")).splitlines()
        if "BLAS and OpenMP loaded" in line
    ]
    assert [library in line for line in loaded] == [True, True]

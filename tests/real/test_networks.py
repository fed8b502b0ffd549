"""cpu/operators and benchdnn's problems, on the real libraries."""

import re
import shutil

from support import HOST, TESTS, run_unoptimised


def lacking(rows):
    assert {row["status"] for row in rows} <= {"ok", "unsupported"}
    return {(row["backend"], row["case"]) for row in rows if row["status"] != "ok"}


def test_every_operator_passes_but_for_the_layers_that_tenferro_lacks(real):
    run_unoptimised(real, "cpu/operators", "--effort", "check", "--threads", 1)
    rows = real.rows("result/trial/local/cpu/operators.md")
    assert len(rows) == 177 * 4
    assert {backend for backend, _ in lacking(rows)} == {"tenferro-direct", "tenferro-trace"}
    reasons = {row["reason"] for row in rows if row["reason"]}
    assert reasons == {
        f"tenferro has no {op}" for op in ("Conv", "AveragePool", "MaxPool", "Resize")
    }


def test_the_older_adapter_leaves_out_only_what_its_tenferro_lacks(real):
    shutil.copy(TESTS / "conformance/dnn.yaml", real.folder / "config/suites/cpu/mine.yaml")
    settings = ["--tenferro", "0.7.1", "--backends", "tenferro-direct,tenferro-trace"]
    settings += ["--effort", "check", "--threads", 1, "--csv", "all.csv"]
    run_unoptimised(real, "cpu/operators", "cpu/mine", *settings, status=1)
    failed = [row for row in real.rows("all.csv") if row["status"] == "failed"]
    # 0.7.1 compares the symbols of two traced tensors' extents, and not their values.
    assert {(row["backend"], row["case"][:7]) for row in failed} == {("tenferro-trace", "concat/")}
    rows = [row for row in real.rows("all.csv") if row not in failed]
    assert lacking(rows)
    assert all(re.match("(this )?tenferro has no ", row["reason"]) for row in rows if row["reason"])
    passed = {re.split("[/_]", row["case"])[0] for row in rows if not row["reason"]}
    assert passed >= {"gemm", "matmul", "gather", "split", "relu", "reorder"}


def test_both_onednn_releases_pass_every_kind_of_problem(real):
    shutil.copy(TESTS / "conformance/dnn.yaml", real.folder / "config/suites/cpu/mine.yaml")
    run_unoptimised(real, "cpu/mine", "--effort", "check", "--threads", min(2, HOST.usable_cpus))
    rows = real.rows("result/trial/local/cpu/mine.md")
    lacks = lacking(rows)
    assert not [case for backend, case in lacks if backend.startswith("onednn")]
    assert {case for backend, case in lacks if backend == "jax-cpu" and "allocated" in case} == {
        "relu_f32_aBx8b_2x3x5_allocated",
        "reorder_f32_abx_to_f32_aBx8b_2x3x5_allocated",
    }
    passed = {(row["backend"], row["case"].partition("_")[0]) for row in rows if not row["reason"]}
    assert passed >= {("pytorch-cpu", "conv"), ("tenferro-direct", "reorder")}
    releases = re.findall(r"onednn (\d[\d.]+)", real.text("result/trial/local/cpu/mine.md"))
    assert len(set(releases)) == 2

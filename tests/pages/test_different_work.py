"""Which rows do different work, on the published rows."""

from dataclasses import replace
from functools import cache

import pytest

from support import ROOT
from tenferro_bench.model.listing import Route
from tenferro_bench.pages.reports.columns import status
from tenferro_bench.pages.site.history import Point, SuspectedStep
from tenferro_bench.pages.views.lines import lines_of
from tenferro_bench.pages.views.marks import marks_of
from tenferro_bench.pages.views.timed import different_work
from tenferro_bench.store import manifests

PLANS = "makes its plan in each call"
REPLACED = "timed with a call that tenferro-bench 0.3.0 replaced"
FFT, ADD = "fft_c64_1d_n1024", "add_f64_33554432"


@cache
def published(suite):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(ROOT)
        manifest = manifests.read_manifest(ROOT / f"result/small-vm/cpu/{suite}.json")
        lines = lines_of(manifest.spec, manifests.entries_of(manifest))
    return {(line.entry.case.id, line.entry.backend): line for line in lines}


def fft(backend):
    return (published("fft_setup") | published("fft"))[FFT, backend]


@pytest.mark.parametrize("cached", ["executor-cached", "eager", "trace"])
def test_a_cached_fft_is_set_against_cached_ones_only(cached):
    ours = fft(f"tenferro-fft-{cached}")
    assert different_work(ours, fft("jax-cpu")) == ""
    assert different_work(ours, fft("pytorch-cpu")) == f"pytorch-cpu: {PLANS}"


@pytest.mark.parametrize("backend", ["tenferro-fft-immediate", "tenferro-fft-read"])
def test_an_fft_that_plans_is_set_against_those_that_plan(backend):
    assert different_work(fft(backend), fft("pytorch-cpu")) == ""
    assert different_work(fft(backend), fft("jax-cpu")) == f"{backend}: {PLANS}"
    assert ("NOTE", PLANS) in marks_of(fft(backend))


def test_a_card_keeps_its_plans():
    line = fft("pytorch-cpu")
    run = line.entry.run.model_copy(update={"device": "cuda"})
    assert not different_work(replace(line, entry=replace(line.entry, run=run)), fft("jax-cpu"))


@pytest.mark.parametrize(
    ("case", "ours", "theirs", "reason"),
    [
        (ADD, "direct", "pytorch-cpu", ""),
        (ADD, "trace", "jax-cpu", ""),
        (ADD, "trace", "pytorch-cpu", "eager and compiled calls are not ranked"),
        ("eigvalsh_f64_512x512", "trace", "jax-cpu", "jax-cpu: computes the eigenvectors too"),
    ],
)
def test_stored_rows_give_their_reason_in_either_order(case, ours, theirs, reason):
    lines = published("public_api")
    one, other = lines[case, f"tenferro-{ours}"], lines[case, theirs]
    assert different_work(one, other) == different_work(other, one) == reason


def test_a_routes_extra_work_differs_unless_both_declare_it():
    one, other = (published("public_api")[ADD, each] for each in ("tenferro-direct", "pytorch-cpu"))
    route = Route(extra_work="sorts its input")
    assert different_work(replace(one, route=route), other) == "tenferro-direct: sorts its input"
    assert different_work(replace(one, route=route), replace(other, route=route)) == ""


def measured_by(release, suite, case, backend):
    line = published(suite)[case, backend]
    run = line.entry.run.model_copy(update={"harness": release})
    return replace(line, entry=replace(line.entry, run=run))


@pytest.mark.parametrize(
    ("suite", "case", "respelt"),
    [
        ("public_api", "scatter_f64_262144", "tenferro-direct"),
        ("public_api", "norm_fro_c64_2048x1536", "pytorch-cpu"),
        ("operators", "gemm/alpha_beta", "tenferro-direct"),
        ("operators", "split/basic", "pytorch-cpu"),
        ("public_api", "norm_fro_f64_2048x2048", None),
        ("operators", "add/basic", None),
    ],
)
def test_a_row_of_a_replaced_spelling_is_no_gap_until_it_is_measured_again(suite, case, respelt):
    def rows(release):
        return [measured_by(release, suite, case, b) for b in ("tenferro-direct", "pytorch-cpu")]

    old = rows("0.2.0")
    assert different_work(*old) == (f"{respelt}: {REPLACED}" if respelt else "")
    for line in old:
        is_outdated = line.entry.backend == respelt
        assert ("OUTDATED" in dict(marks_of(line))) == (REPLACED in status(line)) == is_outdated
    assert not any(different_work(*rows(release)) for release in ("0.3.0", "0.10.0"))


def test_a_history_blames_no_library_for_a_new_spelling():
    def point(release):
        line = measured_by(release, "public_api", "scatter_f64_262144", "tenferro-direct")
        return Point(line.entry.run, "ok", "", line.summary, marks_of(line))

    assert not SuspectedStep(point("0.2.0"), point("0.3.0"), 0.1).is_the_librarys
    assert SuspectedStep(point("0.1.0"), point("0.2.0"), 0.1).is_the_librarys


def test_a_loop_and_a_batch_do_different_work():
    lines = published("perf_issues")
    loop = lines["small_solve_f64_triangular-solve-loop_k16_batch64", "tenferro"]
    batch = lines["small_solve_f64_pytorch-solve-triangular-batched_k16_batch64", "pytorch-cpu"]
    assert different_work(loop, batch).endswith("makes a call and an output for each matrix")


def test_onednns_generated_code_is_not_ranked_against_a_direct_call():
    case, lines = "reorder_f32_aBx4b_to_f32_axb_8x256x15x15", published("dnn")
    assert "compiled" in different_work(lines[case, "tenferro-direct"], lines[case, "onednn"])
    assert not different_work(lines[case, "onednn-previous"], lines[case, "onednn"])

"""Which rows do different work, on the published rows."""

from dataclasses import replace
from functools import cache

import pytest

from support import ROOT
from tenferro_bench.model.listing import Route
from tenferro_bench.pages.views.lines import lines_of
from tenferro_bench.pages.views.marks import marks_of
from tenferro_bench.pages.views.timed import different_work
from tenferro_bench.store import manifests

PLANS = "makes its plan in each call"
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

"""Each cause of a misleading ratio is planted in a scripted worker, and must be named."""

import sys
from dataclasses import replace

import pytest

from scripted_worker import FRESH_PAGES
from support import ROOT, SHORT_BATCHES, add_case, unpadded
from tenferro_bench import load
from tenferro_bench.pages.reports.files import gaps_files, report_files
from tenferro_bench.pages.views.suite import SuiteView
from tenferro_bench.ranking.view import GapsView

PAGE = "result/lab/toy/one.md"


def run(project, cases, **more):
    project.suite("one", cases, ["alpha", "beta"], sections=SHORT_BATCHES, **more)
    project.bench("run", "toy/one", "--target", "lab")
    return {(row["case"], row["backend"]): row for row in project.rows(PAGE)}


def page_of_gaps():
    return gaps_files(GapsView.read("lab"))[".md"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux gives another process's faults")
def test_a_gap_of_fresh_memory_says_so(project):
    project.inline_workers = False
    project.script("alpha", faults={"200": "fresh pages"})
    rows = run(project, [add_case(200)])
    ours, theirs = rows["add_200", "alpha"], rows["add_200", "beta"]
    assert float(ours["page_faults"]) == pytest.approx(FRESH_PAGES, rel=0.1)
    assert float(ours["fault_share"]) > 0.2 > float(theirs["fault_share"])
    assert float(theirs["page_faults"]) < 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux gives another process's faults")
def test_a_planted_lead_and_gap_of_page_faults_are_named(project, monkeypatch):
    project.inline_workers = False
    project.script("alpha", faults={"200": "only fresh pages"})
    project.script("beta", faults={"300": "only fresh pages"})
    rows = run(project, [add_case(200), add_case(300)])
    found = [rows[f"add_{n}", "alpha"] for n in (200, 300)]
    assert [(row["lead"], row["ratio_note"]) for row in found] == [
        ("behind", "mostly page faults"),
        ("ahead", "mostly page faults"),
    ]
    assert "mostly page faults" in project.text(PAGE)
    monkeypatch.chdir(project.folder)
    assert page_of_gaps().count("| fresh pages") == 2


def test_a_slow_kernel_is_named_by_its_share_of_the_peak(project, monkeypatch):
    project.script("alpha", faults={"99": "slow"})
    project.script("beta", faults={"99": "steady"})
    rows = run(project, [add_case(99)])
    ours, theirs = rows["add_99", "alpha"], rows["add_99", "beta"]
    assert ours["peak_bound"] == "bandwidth"
    monkeypatch.chdir(project.folder)
    shares = load().query("case == 'add_99'").set_index("backend").peak_share
    assert shares["beta"] / shares["alpha"] == pytest.approx(0.11 / 40e-6, rel=0.01)
    assert float(theirs["peak_share"]) == pytest.approx(shares["beta"]) and shares["beta"] < 0.5
    reason = "a kernel far from the hardware's limit; it reaches 0% of peak bandwidth"
    assert reason in page_of_gaps()


@pytest.mark.parametrize(("fault_ns", "named"), [(2_250, True), (500, False)])
def test_a_ratio_is_mostly_faults_if_they_make_over_half_of_it(fault_ns, named, monkeypatch):
    """PyTorch takes 24.7 ms and 8,193 faults, where tenferro takes 3.8 ms and none."""
    monkeypatch.chdir(ROOT)
    view = SuiteView.read(ROOT / "result/small-vm/cpu/einsum.json")
    entries = [
        replace(each, run=each.run.model_copy(update={"peaks": peaks}))
        for each in view.entries
        if each.case.id == "bin_elementwise_mul_2048x2048/opt_flops" and each.run.peaks
        for peaks in [each.run.peaks.model_copy(update={"fault_ns": fault_ns})]
    ]
    files = report_files(SuiteView(view.spec, entries))
    assert ("mostly page faults" in files[".md"]) == named
    assert ("mostly page faults" in files[".csv"]) == named


def test_a_cost_per_call_is_told_from_work_by_a_floor_that_the_run_adds(project, monkeypatch):
    project.script("alpha", faults={"1": "steady", "20": "a third slower", "30": "slow"})
    project.script("beta", faults={"30": "steady"})
    rows = run(project, [add_case(20), add_case(30)])
    assert sorted(case for case, _ in rows) == ["add_20"] * 2 + ["add_30"] * 2
    assert float(rows["add_20", "alpha"]["floor_ns"]) == pytest.approx(40_000, rel=0.01)
    assert [rows[f"add_{n}", "alpha"]["regime"] for n in (20, 30)] == ["latency", "throughput"]
    page = unpadded(project.text(PAGE))
    assert "| latency | elementwise | 1 | 27.0" in page
    assert "2 cases |" not in page
    monkeypatch.chdir(project.folder)
    loaded = load().set_index(["case", "backend"])
    assert loaded.regime["add_20", "alpha"] == "latency"
    assert loaded.floor_ns["add_30", "beta"] == pytest.approx(2_000, rel=0.01)


def test_different_work_is_in_no_list_or_mean_and_says_why(project):
    project.script("alpha", faults={"4": "steady"})
    rows = run(project, [add_case(4)], routes={"alpha": {"extra_work": "sorts its input"}})
    ours, page = rows["add_4", "alpha"], project.text(PAGE)
    assert (ours["lead"], ours["ratio_note"]) == ("", "different work (alpha: sorts its input)")
    assert "- 1 ratio: alpha: sorts its input" in page
    assert "geometric mean" not in page


def test_no_published_row_is_above_the_peak(monkeypatch):
    monkeypatch.chdir(ROOT)
    rows = load("published")
    counted = rows[(rows.flops_per_s.notna() | rows.bytes_per_s.notna()) & (rows.flag == "")]
    assert counted.peak_share.between(0, 1 + 1e-9).all()
    products = counted[counted.case == "bin_matmul_256/opt_flops"]
    assert set(products.peak_bound) == {"arithmetic"}
    assert products.peak_share.max() > 0.7

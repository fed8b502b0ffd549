"""Thresholds, accepted slowdowns and allocations."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from bench_workspace import Workspace, bench_of
from support import SHORT_BATCHES, add_case, unpadded, write

COMPARE = ["compare", "alpha", "beta", "--suite", "toy/one"]
REPORT = Path("result/local/compare/alpha..beta/toy/one.md")


@pytest.fixture
def slower(project):
    """By 35% in add_8."""
    project.suite("one", [add_case(4), add_case(8)], sections=SHORT_BATCHES)
    project.script("alpha", faults={4: "steady", 8: "steady"})
    project.script("beta", faults={4: "steady", 8: "a third slower"})
    return project


def forms(project):
    return [project.text(REPORT.with_suffix(suffix)) for suffix in (".md", ".comment.md")]


def test_a_threshold_is_tested_and_stated_and_a_large_one_stops_sooner(slower):
    slower.bench(*COMPARE, "--threshold", "20%", status=1)
    assert [row["gate"] for row in slower.rows(REPORT)] == ["passed", "failed"]
    said = slower.bench(*COMPARE, "--threshold", 60).stderr
    for text in (said, *forms(slower)):
        assert "confirmed to be over 60% in any case" in text
    assert [(r["verdict"], r["threshold"], r["pairs"]) for r in slower.rows(REPORT)] == [
        ("same", "0.6", "6")
    ] * 2


def test_the_most_specific_threshold_counts_and_a_flag_replaces_them_all(slower):
    slower.configure(threshold=5, threshold_of={"add_?": 60, "a*": 10, "secret": 1})
    assert "no row here matches secret" in slower.bench(*COMPARE).stderr
    assert "secret" not in slower.text(REPORT.with_suffix(".json"))
    slower.bench(*COMPARE, "--threshold", 5, status=1)
    for bad in ("0", "-3", "five", "nan"):
        assert "threshold" in slower.bench(*COMPARE, f"--threshold={bad}", status=2).stderr


def test_an_accepted_slowdown_passes_up_to_its_bound_and_is_not_measured_again(slower):
    slower.bench(*COMPARE, status=1)
    stored = slower.stored()
    slower.configure(
        accepted_slowdowns=[{"cases": "add_8", "up_to": 50, "reason": "It checks more."}]
    )
    assert "1 slower (1 accepted)" in slower.bench(*COMPARE).stderr
    assert all("accepted: It checks more." in text for text in forms(slower))
    assert slower.rows(REPORT)[1]["gate"] == "accepted"
    slower.configure(
        accepted_slowdowns=[{"cases": "add_*", "up_to": 20, "reason": "It checks more."}]
    )
    assert "beyond the accepted 20%" in slower.bench(*COMPARE, status=1).stderr
    assert slower.stored() == stored
    slower.configure(accepted_slowdowns=[{"cases": "add_8", "up_to": 50}])
    assert "reason: this key is required" in slower.bench(*COMPARE, status=2).stderr


def test_the_terminal_has_the_answer_in_few_lines_at_any_width(slower):
    done = slower.bench(*COMPARE, status=1)
    assert done.stdout == f"{REPORT}\n"
    assert len(done.stderr.splitlines()) < 15
    assert "\x1b" not in done.stderr
    (line,) = (line for line in done.stderr.splitlines() if line.startswith("add_8"))
    change, low, _, high = line.split()[-4:]
    assert float(change.strip("%")) == pytest.approx(35, abs=3)
    assert f"| {change} | {low} to {high} |" in unpadded(slower.text(REPORT))
    slower.env["COLUMNS"] = "36"
    narrow = slower.bench(*COMPARE, status=1).stderr.splitlines()
    assert f"    95% interval: {low} to {high}" in narrow


@pytest.mark.parametrize(("variables", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_only_a_terminal_that_wants_colour_gets_it(variables, coloured):
    ours, theirs = os.openpty()
    code = "from tenferro_bench import console; console.say('1 slower', 'bold red')"
    subprocess.run([sys.executable, "-c", code], stderr=theirs, env={"TERM": "xterm", **variables})
    assert (b"31m" in os.read(ours, 1000)) is coloured


def test_a_run_ends_with_its_ratios_and_its_largest_gaps(slower):
    slower.suite("one", [add_case(4), add_case(8)], ["beta", "alpha"])
    for _ in ("measured", "stored"):
        lines = slower.bench("run", "toy/one").stderr.splitlines()
        assert any(" elementwise " in line and " 1.1" in line for line in lines)
        gaps = lines[[line.startswith("Largest gaps") for line in lines].index(True) + 1]
        assert gaps.split()[:6] == ["add_8", "latency", "1", "beta", "/", "alpha"]


LIBRARY = """
use std::{hint::black_box, sync::atomic::{AtomicUsize, Ordering::Relaxed}};

pub fn steady() {
    drop(black_box(vec![0_u8; 1000]));
    let _kept = black_box(vec![0_u8; 300]);
    MORE
}

pub fn varying() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    for _ in 0..=CALLS.fetch_add(1, Relaxed) % 3 {
        black_box(Box::new(0_u64));
    }
}
"""
OWN_ALLOCATOR = "#[global_allocator]\nstatic OWN: std::alloc::System = std::alloc::System;\n"


def test_one_more_allocation_is_counted_as_one_and_a_limit_fails_it(project):
    workspace = Workspace(project)
    workspace.write_bench(
        "counted", bench_of(steady="spinner::steady()", varying="spinner::varying()")
    )
    workspace.write_bench("own", OWN_ALLOCATOR + bench_of(own="spinner::steady()"))
    for more in ("", "black_box(vec![0_u8; 800]);"):
        write(workspace.package / "src/lib.rs", LIBRARY.replace("MORE", more))
        workspace.commit()
    project.configure(threshold=10_000)
    page, rows = workspace.compare("HEAD~1", "HEAD")
    figures = [
        rows["steady"][f"{side}_{name}{end}"]
        for name in ("allocations", "allocated_bytes", "peak_bytes")
        for side in ("baseline", "candidate")
        for end in ("", "_max")
    ]
    assert figures == [
        "2",
        "2",
        "3",
        "3",
        "1300",
        "1300",
        "2100",
        "2100",
        "1000",
        "1000",
        "1100",
        "1100",
    ]
    assert "| 1–3 → 1–3 | 8–24 → 8–24 | 8 → 8 |" in unpadded(page)
    assert rows["own"]["baseline_allocations"] == ""
    assert "not counted in spinner/own, which has an allocator of its own" in page

    project.configure(allocation_limit=0)
    report = Path(workspace.run("compare", "HEAD~1", "HEAD", status=1).stdout.strip())
    short = unpadded(project.text(report.with_suffix(".comment.md")))
    assert "(over the limit) | 2 → 3 | 1,300 → 2,100 | 1,000 → 1,100 |" in short
    assert "could not be checked in 1 row" in short
    assert "varying" not in short
    project.configure(allocation_limit_of={"steady": 1})
    workspace.run("compare", "HEAD~1", "HEAD")
    workspace.run("compare", "HEAD~1", "HEAD", "--strict", status=1)

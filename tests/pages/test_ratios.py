"""Ratios and the mark of the fastest, on made-up rows."""

import re

import pytest

from support import SHIPPED, unpadded
from tenferro_bench.catalog.config import EFFORTS
from tenferro_bench.catalog.suites import load_suite
from tenferro_bench.host.identity import this_host
from tenferro_bench.model.manifest import Entry, ReportSpec
from tenferro_bench.model.run import Round, Row, Run
from tenferro_bench.model.task import Lane, Subject
from tenferro_bench.pages.reports.files import report_files
from tenferro_bench.pages.views import ratios
from tenferro_bench.pages.views.lines import Line
from tenferro_bench.pages.views.suite import SuiteView

SUITE = load_suite("cpu/large_ad", SHIPPED)


def page(times_ns, probes_ns=(100, 100), spread=(1, 1.001, 0.999)):
    """`times_ns` has a pair of times, for backends `one` and `two`, for each case."""
    cases, entries = SUITE.cases[: len(times_ns)], []
    for case, times in zip(cases, times_ns, strict=True):
        task = case.task(EFFORTS["standard"])
        for backend, ns, probe in zip(["one", "two"], times, probes_ns, strict=True):
            key = Lane(subject=Subject(core=backend), host="", threads=1).row_key(task)
            rounds = [
                Round(batch_ns=[round(ns * s)], wall_ns=1, cpu_ns=1, probes_ns=[(probe, probe)])
                for s in spread
            ]
            row = Row(
                key=key,
                task=task,
                status="ok",
                calls=1,
                rounds=rounds,
                flops=2_000_000,
                best_probe_ns=100,
            )
            run = Run(
                **dict.fromkeys(["timestamp", "harness", "profile", "suite"], "x"),
                format=1,
                backend=backend,
                threads=1,
                host=this_host(),
                pinned_to=None,
            )
            entries.append(Entry(case.listing, backend, 1, row, run, backend))
    spec = ReportSpec(
        **dict.fromkeys(["path", "profile", "suite", "title", "about"], "x"),
        sections=SUITE.sections,
        routes={},
        cases=[case.listing for case in cases],
    )
    return unpadded(report_files(SuiteView(spec, entries))[".md"])


def test_the_summary_has_the_geometric_mean_and_the_worst_cases_first():
    text = page([(1e6, 2e6), (8e6, 1e6)])
    assert "| large products | 1 | 2.00 (1.99–2.01), 2 cases |" in text
    assert re.findall(r"\| \[(\w+)\]", text) == ["large_matmul_256x256", "large_matmul_128x128"]
    assert "2.00 GFLOP/s" in text


def test_only_ten_cases_are_listed():
    assert len(re.findall(r"(?m)^\| \[\w+\]", page([(1e6, 1e6)] * 12))) == 10


@pytest.mark.parametrize(
    ("options", "bold"),
    [
        ({}, ["1.000"]),
        ({"probes_ns": (100, 115)}, []),
        ({"probes_ns": (115, 100)}, ["1.000"]),
        ({"probes_ns": (200, 200)}, []),
        ({"spread": (1, 1.1, 0.9)}, []),
        ({"spread": (1,)}, []),
    ],
)
def test_a_lead_of_ten_percent_is_marked_only_beyond_the_cores_speeds_and_noise(options, bold):
    text = page([(1e6, 1.1e6)], **options)
    assert re.findall(r"\*\*([\d.]+)(?: ± [\d.]+)?\*\*", text) == bold


def lead_of(times):
    return re.search(r"(?m)^\| \[.*\b(ahead|behind|unclear)\b", page([times]))[1]


@pytest.mark.parametrize(("times", "lead"), [((1e6, 2e6), "ahead"), ((2e6, 1e6), "behind")])
def test_a_row_beyond_the_peak_beats_no_other_on_either_side(monkeypatch, times, lead):
    assert lead_of(times) == lead
    monkeypatch.setattr(Line, "flag", property(lambda line: "odd" * (line.op_ns < 1.5e6)))
    assert lead_of(times) == "unclear"


@pytest.mark.parametrize(("factor", "lead"), [(1.5, "behind"), (2.5, "unclear")])
def test_a_reference_must_lead_by_more_than_its_rare_cost(monkeypatch, factor, lead):
    monkeypatch.setattr(ratios, "mean_over_median", lambda _: factor)
    assert lead_of((2e6, 1e6)) == lead

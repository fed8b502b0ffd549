"""Items, their order and their reasons, on made-up rows."""

from dataclasses import replace

import pytest

from support import HOST
from tenferro_bench.model.comparison import Confirmation, Memory
from tenferro_bench.model.explanation import Explanation
from tenferro_bench.model.listing import Labels, Listing
from tenferro_bench.model.manifest import Entry, ReportSpec
from tenferro_bench.model.run import Row, Run
from tenferro_bench.model.task import Effort, Lane, Subject, Task, Timing, Workload
from tenferro_bench.pages.reports.files import gaps_files
from tenferro_bench.pages.views.suite import SuiteView
from tenferro_bench.ranking import reasons
from tenferro_bench.ranking.view import GapsView

ROUTES = {"direct": "concrete-shared", "eager": "eager", "trace": "trace"}
ROUTES["prepared"] = "prepared-repeat"
LARGE, MS = 1 << 20, 1_000_000
BUILD = {
    "key": "k",
    "source": {"origin": "x", "release": "0.9.0"},
    "features": [],
    "optimised": True,
}
PEAKS = {"flops_per_ns": 40, "bytes_per_ns": {1 << 20: 20}, "fault_ns": 2000}


def entry(backend, op, size, ns, threads=1, faults=0, issues=(), case=None, **row):
    route, workload = ROUTES.get(backend), Workload(op=op, inputs=[{"shape": [size]}])
    effort = Effort(rounds=3, warmups=0, samples=3)
    task = Task(
        workload=workload, family=op, reference="", timing=Timing(), effort=effort, route=route
    )
    seen = {
        "wall_ns": 1,
        "cpu_ns": 1,
        "probes_ns": [(1, 1)],
        "calls_made": 1,
        "page_faults": faults,
    }
    stored = Row(
        key=Lane(subject=Subject(core=backend), host="", threads=threads).row_key(task),
        task=task,
        status="ok",
        calls=1,
        best_probe_ns=1,
        least_bytes=16 * size,
        rounds=[{"batch_ns": [round(ns * share)], **seen} for share in (0.999, 1, 1.001)],
        **row,
    )
    words = dict.fromkeys(["timestamp", "harness", "profile", "suite"], "9")
    own = {"backend": backend, "threads": threads, "build": route and BUILD, "peaks": PEAKS}
    run = Run(**words, **own, format=2, host=HOST, pinned_to=None)
    labels = Labels(operation=op, dtype="f64", shape="", layout="")
    listing = Listing(
        id=case or f"{op}_{size}", section="all", route=None, labels=labels, issues=issues
    )
    return Entry(listing, backend, threads, stored, run, f"{backend}{threads}")


def view(*entries):
    words = dict.fromkeys(["path", "profile", "title", "about"], "x")
    spec = ReportSpec(**words, suite="toy/one", sections={}, routes={}, cases=[])
    return GapsView("lab", [SuiteView(spec, entries)], Confirmation())


def large(op, **times_ms):
    return [entry(backend, op, LARGE, ms * MS) for backend, ms in times_ms.items()]


def listed(found, regime):
    return [(each.title, each.head.evidence) for each in found.lists[regime]]


def test_a_route_is_set_against_our_own_quicker_one_and_routes_share_an_item():
    found = view(
        *large("norm", direct=3, eager=55, trace=50, torch=2.9), *large("erf", direct=8, torch=2)
    )
    assert listed(found, "throughput") == [
        ("norm, on eager, trace", "direct"),
        ("erf, on concrete-shared", "torch"),
    ]
    assert list(found.frame.reachable_ns) == [3 * MS, 3 * MS, 2 * MS]


def test_a_library_is_the_evidence_where_our_own_route_closes_little_of_the_gap():
    found = view(*large("erf", direct=14, eager=20, torch=2))
    assert listed(found, "throughput") == [("erf, on eager, concrete-shared", "torch")]


@pytest.mark.parametrize("quick", ["trace", "prepared"])
def test_what_was_done_before_the_clock_proves_nothing_for_a_plain_call(quick):
    assert not view(*large("add", eager=9, **{quick: 1})).is_worth_showing


def test_different_work_small_ratios_and_short_rows_are_no_items():
    extra = entry("torch", "svd", LARGE, MS, note="computes the vectors too")
    short = [entry(b, "abs", n, ns) for b, n, ns in [("eager", 99, 9e4), ("torch", 99, 2e4)]]
    floors = [entry(backend, "add", 1, 1000) for backend in ("eager", "torch")]
    rows = [*large("svd", eager=9), extra, *large("exp", eager=1.2, torch=1), *short, *floors]
    assert not view(*rows).is_worth_showing


def test_a_common_cost_is_one_item_and_counts_for_each_operation_that_pays_it():
    costs = dict.fromkeys("abcdefgh", 2000) | {"rare": 10_000, "dear": 30_000}
    rows = [entry("eager", op, 4, 500 + ns, issues=[ns]) for op, ns in costs.items()]
    found = view(*rows, *(entry("direct", op, 4, 500) for op in costs))
    titles = ["dear, on eager", "small calls of 8 operations, on eager", "rare, on eager"]
    assert [each.title for each in found.lists["latency"]] == titles
    assert found.lists["latency"][1].issues == [2000]
    assert set(found.frame.reason) == {reasons.PER_CALL}


def test_two_slow_operations_among_many_are_no_common_cost():
    rows = [entry("eager", op, 4, 9000 if op in "ab" else 500) for op in "abcde"]
    found = view(*rows, *(entry("direct", op, 4, 500) for op in "abcde"))
    assert sorted(title for title, _ in listed(found, "latency")) == ["a, on eager", "b, on eager"]


def test_fewer_threads_are_evidence():
    found = view(*(entry("direct", op, 4, 500 * t * t, t) for op in "abc" for t in (1, 2)))
    assert listed(found, "latency") == [("small calls of 3 operations, at 2 threads", "1 thread")]
    assert set(found.frame.reason) == {reasons.THREADS}
    assert "--threads 1" in found.lists["latency"][0].commands["reproduce"]


def test_what_one_route_loses_to_threads_is_not_also_its_cost_per_call():
    times = [("direct", 1, 500), ("direct", 2, 500), ("eager", 1, 500), ("eager", 2, 9000)]
    found = view(*(entry(backend, "cos", 4, ns, threads) for backend, threads, ns in times))
    assert listed(found, "latency") == [("cos, at 2 threads", "1 thread")]


@pytest.mark.parametrize(
    ("row", "clues", "reason"),
    [
        ({}, {}, reasons.UNKNOWN),
        ({"faults": 4000}, {}, reasons.PAGES),
        ({"faults": 400}, {}, reasons.UNKNOWN),
        ({"traffic_bytes": 16 * LARGE}, {}, reasons.KERNEL),
        ({}, {"bytes": 64 << 20}, reasons.COPY),
        ({}, {"bytes": 17 << 20}, reasons.UNKNOWN),
        ({"faults": 1200}, {"bytes": 21 << 20}, reasons.COPY),
        ({}, {"in_libc": 0.8}, reasons.COPY),
    ],
)
def test_a_reason_must_account_for_the_gap(row, clues, reason):
    (item,) = view(entry("eager", "abs", LARGE, 10 * MS, **row), *large("abs", torch=1)).lists[
        "throughput"
    ]
    size = (clues.get("bytes", 0),) * 2
    memory = None, Memory(calls=1, count=(1, 1), bytes=size, peak_bytes=size)
    profile = Explanation(asked="", totals=(0, 1), in_libc=(0, clues.get("in_libc", 0)))
    assert replace(item.found.clues, memory=memory, profile=profile).reason.name == reason


def test_a_lead_of_page_faults_says_so():
    found = view(*large("mul", eager=4), entry("torch", "mul", LARGE, 24 * MS, faults=8193))
    assert not any(found.lists.values())
    assert "fresh pages (8,193 page faults per call against 0" in gaps_files(found)[".md"]


def test_a_cases_id_stays_text():
    name = "<b>x</b> | `rm` $(x)"
    rows = (entry(b, "abs", LARGE, ms * MS, case=name) for b, ms in [("eager", 9), ("torch", 1)])
    page = gaps_files(view(*rows))[".md"]
    assert all(line.startswith("    ") for line in page.splitlines() if "<b>" in line)
    assert f"--cases '{name}'" in page


def test_a_compiled_call_has_no_lead_where_a_plain_call_of_a_library_is_as_quick():
    def leads(torch_ms):
        ours, plain, jax = large("solve", trace=40, torch=torch_ms, jax=170)
        compiled = jax.row.model_copy(update={"task": ours.row.task})
        return view(ours, plain, replace(jax, row=compiled)).leads

    assert leads(90) and not leads(33)


def test_rows_of_a_replaced_call_are_no_item_of_threads():
    rows = [entry("direct", "scatter_add", LARGE, t * t * MS, t) for t in (1, 2)]
    assert view(*rows).is_worth_showing
    old = (replace(e, run=e.run.model_copy(update={"harness": "0.2.0"})) for e in rows)
    assert not view(*old).is_worth_showing


def test_a_dear_least_call_of_another_operation_does_not_make_work_a_cost_per_call():
    times = [("chain", 4, 27_000, 27_000), ("solve", 32, 900, 900), ("solve", 999, 22_000, 15_000)]
    rows = [entry("eager", op, size, ns) for op, size, ns, _ in times]
    rows += [entry("direct", op, size, ns) for op, size, _, ns in times]
    assert not view(*rows).is_worth_showing


def test_an_item_names_the_case_that_its_figures_are_of():
    rows = [
        entry(b, "norm", LARGE, ms * MS, case="norm_c64") for b, ms in (("eager", 9), ("torch", 1))
    ]
    assert "norm, on eager (norm_c64)" in gaps_files(view(*rows))[".md"]


def test_the_evidence_is_of_the_same_case_where_one_row_stands_under_two():
    times = [("eager", 9), ("direct", 1)]
    rows = (entry(b, "abs", LARGE, ms * MS, case=case) for case in "ab" for b, ms in times)
    own = (replace(e, run=e.run.model_copy(update={"suite": "toy/one"})) for e in rows)
    (item,) = view(*own).lists["throughput"]
    assert " explain direct eager " in item.commands["explain"]


def test_faults_of_an_unknown_share_are_set_beside_the_other_rows():
    rows = (
        entry(b, "abs", LARGE, 9 * MS // n, faults=4000) for b, n in [("eager", 1), ("torch", 2)]
    )
    unpriced = (replace(e, run=e.run.model_copy(update={"peaks": None})) for e in rows)
    (item,) = view(*unpriced).lists["throughput"]
    assert item.found.reason.figures.endswith("the other row 4,000 page faults per call")

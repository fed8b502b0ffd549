"""The shipped GPU suites, and their plans."""

import re

import pytest

from support import ROOT, SHIPPED, TESTS, write
from tenferro_bench.catalog.config import EFFORTS
from tenferro_bench.catalog.suites import load_suite
from tenferro_bench.selection.filters import unknown_routes
from tenferro_bench.selection.requests import Requests
from tenferro_bench.workflow import budget

SUITES = sorted(f"gpu/{path.stem}" for path in ROOT.glob("config/suites/gpu/*.yaml"))
REPORTS = [f"result/nvidia-gpu/{suite}.md" for suite in SUITES]


@pytest.fixture
def no_gpu(real):
    write(real.base / "cards.json", "null")
    real.env["CARDS"] = str(real.base / "cards.json")
    real.env["PYTHONPATH"] += f":{TESTS / 'sites/cards'}"
    return real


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
    assert all(path.name.startswith(("host-", ".tenferro-bench.lock")) for path in cache.iterdir())


def test_the_rows_that_compile_from_cold_take_at_most_two_rounds():
    cases = [case for name in SUITES for case in load_suite(name, SHIPPED).cases]
    tasks = [case.task(EFFORTS["standard"]) for case in cases if case.route.nth_call]
    assert {task.effort.rounds for task in tasks} == {2}


@pytest.mark.parametrize(
    ("suite", "cost"),
    [("dense", "handles"), ("linalg_jvp_vjp", "handles"), ("tensornetwork", "plans")],
)
def test_a_suite_names_the_set_up_that_tenferro_repeats_in_each_call(suite, cost):
    assert re.search(rf"{cost}.* inside the clock", load_suite(f"gpu/{suite}", SHIPPED).about)


def test_the_manual_gives_room_for_a_source_two_copies_and_a_context():
    cases = load_suite("gpu/permutation", SHIPPED).cases
    gib = 3 * max(case.workload.inputs[0].bytes for case in cases) // 2**30 + 1
    manual = (ROOT / "docs/gpu.md").read_text("utf-8")
    assert f"the card {gib}, or {2 * gib} in a comparison" in manual


def test_each_of_tenferros_permutations_has_an_eager_reference_that_does_the_same_work():
    for case in load_suite("gpu/permutation", SHIPPED).cases:
        assert ("pytorch-cuda" in case.absent) == (case.listing.section == "ceiling")


def test_every_route_of_a_gpu_suite_is_known_to_be_a_shipped_workers():
    cases = [case for name in SUITES for case in load_suite(name, SHIPPED).cases]
    assert not unknown_routes(cases, [])


def test_within_a_budget_the_slow_cases_with_small_inputs_come_after_the_products(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    requests = Requests(SHIPPED.model_copy(update={"device": "cpu"}))
    suites = [budget._Suite(requests, each) for each in requests.select("local", SUITES)]
    order = [case.listing.id for _, cases in budget._steps([], suites, {}) for case in cases]
    slow = [at for at, name in enumerate(order) if name.startswith(("first_", "tensornetwork"))]
    assert len(slow) == 5 and min(slow) > order.index("dense_matmul_f64_3072")

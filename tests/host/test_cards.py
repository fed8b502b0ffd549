"""The harness on a GPU, with a stand-in for NVML and scripted workers."""

import importlib.util
import inspect
import re
import sys

import pynvml
import pytest
import yaml

from in_process import stand_in_nvml
from support import HOST, ROOT, TESTS, add_case
from tenferro_bench.build.libraries import python_worker
from tenferro_bench.host import system
from tenferro_bench.selection.machines import this_machine

REPORT = "result/lab/gpu/one.md"
RUN = ("run", "gpu/one", "--target", "lab")


@pytest.fixture
def gpu(project):
    project.use_cards({}, {"name": "Stand-in 4000"})
    project.suite("one", [add_case(4)], device="gpu")
    return project


def product(n, **more):
    inputs = [{"shape": [n, n], "dtype": "f32"}] * 2
    return {"id": f"product_{n}", "op": "matmul", "inputs": inputs, **more}


def outcomes(project, report=REPORT):
    return {(r["case"], r["backend"]): (r["status"], r["reason"]) for r in project.rows(report)}


def cards_given(project):
    hellos = [entry for entry in project.journal() if entry["do"] == "hello"]
    return {(hello["device"], hello["env"]["CUDA_VISIBLE_DEVICES"]) for hello in hellos}


def test_a_report_names_the_card_and_says_how_it_was_doing(gpu):
    gpu.use_cards({"reasons": 0x04 | 0x20, "processes": 2, "mhz": 1200})
    gpu.bench(*RUN)
    page, (row,) = gpu.text(REPORT), gpu.rows(REPORT)
    assert "Stand-in 9000 (80 GiB, driver 600.1, for CUDA 12.8)" in page
    assert "ran at 1,200 MHz" in page
    assert "THROTTLED: 1 of the rows were slowed by heat or the power cap" in page
    assert "SHARED: other processes were on the card during 1 of the rows" in page
    assert (row["device"], row["card"], row["other_processes"]) == ("cuda", "Stand-in 9000", "1")
    assert row["throttled"] == "heat, the power cap"


@pytest.mark.parametrize(
    ("variables", "uuid"),
    [
        ({"GPU_BENCH_DEVICE": "1"}, "GPU-1abc"),
        ({"GPU_BENCH_DEVICE": "GPU-1"}, "GPU-1abc"),
        ({"CUDA_VISIBLE_DEVICES": "1"}, "GPU-1abc"),
        ({"CUDA_VISIBLE_DEVICES": "1,0", "GPU_BENCH_DEVICE": "1"}, "GPU-0abc"),
    ],
)
def test_the_worker_sees_only_the_chosen_card(gpu, variables, uuid):
    gpu.env |= variables
    assert uuid in gpu.bench(*RUN, "--effort", "check").stderr
    assert cards_given(gpu) == {("cuda", uuid)}


def test_a_card_outside_the_assignment_is_never_used(gpu):
    gpu.env |= {"CUDA_VISIBLE_DEVICES": "0", "GPU_BENCH_DEVICE": "GPU-1abc"}
    assert "the cards to choose from are 0 (GPU-0abc)" in gpu.bench(*RUN, status=1).stderr
    assert not gpu.journal()


def test_rows_of_one_card_are_not_reused_for_another(gpu):
    gpu.bench(*RUN)
    assert "THROTTLED" not in gpu.text(REPORT) and "SHARED" not in gpu.text(REPORT)
    assert gpu.measured()
    gpu.bench(*RUN)
    assert not gpu.measured()
    gpu.env["GPU_BENCH_DEVICE"] = "1"
    gpu.bench(*RUN)
    assert gpu.measured()
    assert "Stand-in 4000" in gpu.text(REPORT) and "Stand-in 9000" not in gpu.text(REPORT)


def test_a_profile_refuses_a_card_that_is_not_its_own(gpu):
    gpu.config["targets"]["lab"]["hardware"] = {"gpu": "4000"}
    gpu.configure()
    assert "is for 4000, and this machine is" in gpu.bench(*RUN, status=2).stderr


def test_fault_03_tf32_is_off_alike_and_recorded_unless_a_case_asks_for_it(gpu):
    cases = [product(32), product(33), product(34, tf32=True)]
    gpu.suite("one", cases, ["alpha", "beta"], device="gpu")
    gpu.script("beta", faults={32**2: "tf32", 33**2: "tf32 in secret"})
    gpu.bench(*RUN, status=1)

    found = outcomes(gpu)
    assert "TF32 is on" in found.pop(("product_32", "beta"))[1]
    assert "above 0.0001" in found.pop(("product_33", "beta"))[1]
    assert {status for status, _ in found.values()} <= {"ok", "NOISY"}
    asked = {(e["size"], e.get("tf32", False)) for e in gpu.journal() if e["do"] == "load"}
    floor = 1, False
    assert asked == {floor, (32**2, False), (33**2, False), (34**2, True)}
    assert "TF32 was on in 2 of the rows" in gpu.text(REPORT)
    assert re.search(r"tf32:\s+- 'off'\s+- 'on'", gpu.text(REPORT))


def test_a_fall_back_to_the_cpu_fails_the_row_whether_or_not_the_worker_owns_up(gpu):
    gpu.script("alpha", faults={4: "falls back"})
    gpu.bench(*RUN, status=1)
    assert outcomes(gpu)["add_4", "alpha"] == (
        "failed",
        "an output is on the device cpu, not on cuda",
    )

    gpu.script("alpha")
    gpu.use_cards({"processes": 0, "used": 0})
    gpu.bench(*RUN, status=1)
    assert "fell back to the CPU" in outcomes(gpu)["add_4", "alpha"][1]


def test_a_container_that_hides_processes_is_no_fall_back(gpu):
    gpu.use_cards({"processes": 0})
    gpu.bench(*RUN)
    assert "other processes were on the card could not be seen" in gpu.text(REPORT)


def test_fault_21_missing_wheels_keep_their_column_and_fail_the_run(gpu):
    if importlib.util.find_spec("torch"):
        pytest.skip("this interpreter has PyTorch")
    theirs = {"library": "pytorch", "device": "cuda", "python": sys.executable}
    gpu.configure(declared_backends=gpu.config["declared_backends"] | {"theirs": theirs})
    gpu.suite("one", [add_case(4)], ["alpha", "theirs"], device="gpu")
    gpu.bench(*RUN, status=1)
    status, reason = outcomes(gpu)["add_4", "theirs"]
    assert status == "unavailable" and "torch" in reason
    assert outcomes(gpu)["add_4", "alpha"][0] in ("ok", "NOISY")


def test_fault_21_with_no_gpu_every_row_is_unavailable_and_nothing_is_installed(gpu):
    gpu.config["declared_backends"]["theirs"] = {"library": "pytorch", "device": "cuda"}
    gpu.use_cards()
    gpu.suite("one", [add_case(4)], ["alpha", "theirs"], device="gpu")
    gpu.bench(*RUN, status=1)
    assert [status for status, _ in outcomes(gpu).values()] == ["unavailable"] * 2
    assert "no working NVIDIA driver" in gpu.text(REPORT)
    assert not gpu.journal() and not (gpu.base / "cache/envs").exists()


def test_a_case_too_large_for_the_card_is_unavailable_and_costs_no_other(gpu):
    gpu.suite("one", [add_case(4), add_case(8)], device="gpu")
    gpu.script("alpha", faults={4: "too large"})
    gpu.bench(*RUN)
    assert outcomes(gpu)["add_4", "alpha"] == ("unavailable", "the card is out of memory")
    assert outcomes(gpu)["add_8", "alpha"][0] in ("ok", "NOISY")


def test_a_row_faster_than_the_cards_rating_is_flagged(gpu, monkeypatch):
    monkeypatch.setattr("tenferro_bench.measure.limits.IMPOSSIBLE", 1e9)
    gpu.use_cards({"cores": 1, "mhz": 5})
    gpu.suite("one", [product(64)], device="gpu")
    gpu.bench(*RUN)
    assert "beyond this card's arithmetic peak" in gpu.rows(REPORT)[0]["flag"]


def test_a_first_call_is_timed_in_a_new_process_and_a_queued_batch_says_so(gpu):
    routes = {"first": {"nth_call": 1}, "second": {"nth_call": 2}}
    sections = {
        "cold": {"title": "Cold"},
        "queued": {"title": "Q", "timing": {"mode": "throughput"}},
    }
    cases = [*(add_case(4, name, route=name) for name in routes), add_case(8, section="queued")]
    gpu.suite("one", cases, device="gpu", routes=routes, sections=sections)
    faults = {4: "slow at first", 8: "tells its mode"}
    gpu.script("alpha", hello={"routes": [*routes]}, faults=faults)
    gpu.bench(*RUN)

    first, second, _ = gpu.rows(REPORT)
    assert float(first["median_ns"]) >= 0.2e9 > float(second["median_ns"])
    assert first["samples"] == second["samples"] == "5"
    loads = [entry for entry in gpu.journal() if entry["do"] == "load"]
    opening = {entry["pid"]: entry for entry in reversed(loads)}.values()
    assert all(entry in opening for entry in loads if entry["route"])
    assert {entry["mode"] for entry in gpu.journal() if entry["do"] == "time"} == {"throughput"}


def test_a_backend_of_one_device_cannot_stand_in_a_report_of_the_other(gpu):
    gpu.config["declared_backends"]["beta"]["device"] = "cpu"
    gpu.configure()
    done = gpu.bench("compare", "alpha", "beta", "--suite", "gpu/one", "--target", "lab", status=2)
    assert "beta is not a backend for cuda" in done.stderr


def test_the_cpu_device_is_never_published_as_a_gpu(gpu):
    refused = gpu.snakemake("-j1", REPORT, "--config", "device=cpu", status=2)
    assert "it ran on the CPU device" in refused.stderr
    assert not (gpu.folder / REPORT).exists()


def test_a_stored_run_holds_the_card(gpu):
    gpu.bench(*RUN)
    (about,) = gpu.folder.glob("data/results/lab/gpu/one/*/run.yaml")
    run = yaml.safe_load(about.read_bytes())
    assert (run["device"], run["host"]["card"]["uuid"]) == ("cuda", "GPU-0abc")


def test_the_stand_in_and_the_harness_use_only_what_nvml_has():
    spec = importlib.util.spec_from_file_location("stand_in", TESTS / "sites/cards/pynvml.py")
    spec.loader.exec_module(stand_in := importlib.util.module_from_spec(spec))
    source = (ROOT / "workflow/scripts/tenferro_bench/host/cards.py").read_text("utf-8")
    for name in set(re.findall(r"\bnvml\.(\w+)", source)) - {"NVMLError"}:
        real, ours = getattr(pynvml, name), getattr(stand_in, name)
        if not callable(real):
            assert real == ours, name
        elif ours is not stand_in.unknown:
            inspect.signature(real).bind(*inspect.signature(ours).parameters)


@pytest.mark.parametrize(
    ("cards", "visible", "expected"),
    [
        ([{"forbidden": True}, {}], None, "GPU-1abc"),
        ([{}, {}], "1,7,0", "the cards to choose from are 0 (GPU-1abc)"),
        ([{}, {}], "-1,0", "no GPU to use"),
        ([{}], "MIG-1abc", "split by MIG"),
        ([{"mig": True}], None, "split by MIG"),
    ],
)
def test_the_cards_are_those_that_cuda_would_see_and_never_a_slice(gpu, cards, visible, expected):
    gpu.use_cards(*cards)
    gpu.env |= {"CUDA_VISIBLE_DEVICES": visible, "GPU_BENCH_DEVICE": "1"} if visible else {}
    assert expected in gpu.run("tenferro_bench.cli", *RUN, "--effort", "check").stderr


def test_a_throttle_query_that_fails_is_unknown(gpu):
    gpu.use_cards({"reasons": None})
    gpu.bench(*RUN)
    assert gpu.rows(REPORT)[0]["throttled"] == "unknown"
    assert "Whether the card was throttled is unknown" in gpu.text(REPORT)


def test_a_dry_run_for_a_cluster_shows_what_it_will_ask_for_and_can_be_forced(gpu):
    gpu.configure(slurm={"partition": "cards", "gpu_type": "h100", "time": 90})
    said = gpu.planned("--profile", "profiles/slurm", REPORT)[1]
    assert "the partition cards, gpu:h100:1, 4 CPU(s), 49152 MiB, 90 minutes" in said


@pytest.mark.parametrize(
    ("nodes", "own_cpus", "first"),
    [(0b10, False, (4, 5, 6, 7)), (0b10, True, (0, 1, 2, 3)), (0b11, False, (0, 1, 2, 3))],
)
def test_a_worker_gets_the_cpus_of_its_cards_node_unless_the_user_chose(
    gpu, monkeypatch, nodes, own_cpus, first
):
    gpu.use_cards({"nodes": nodes})
    monkeypatch.setenv("CARDS", gpu.env["CARDS"])
    monkeypatch.setattr("tenferro_bench.host.cards.nvml", stand_in_nvml())
    monkeypatch.setattr(system, "place_of", lambda cpu: (f"node{cpu // 4}", str(cpu)))
    two_sockets = HOST.model_copy(update={"cpu_mask": tuple(range(8))})
    host = this_machine(two_sockets, "cuda", own_cpus=own_cpus).host
    assert host.cpu_mask[:4] == first and len(set(host.cpu_mask)) == 8
    assert host.card.numa_node == {0b10: 1, 0b11: None}[nodes]


@pytest.mark.parametrize("python", [None, sys.executable])
def test_xla_may_not_bind_its_threads_to_the_cards_whole_node(python):
    assert python_worker("jax", "cuda", None, python).env == {"HWLOC_THISSYSTEM": "0"}


def test_workers_never_take_turns_on_a_card_that_admits_one_process(gpu):
    gpu.use_cards({"mode": 3})
    gpu.suite("one", [add_case(4)], ["alpha", "beta"], device="gpu")
    for command in ((*RUN, "--paired"), ("compare", "alpha", "beta", "--suite", *RUN[1:])):
        assert "EXCLUSIVE_PROCESS" in gpu.bench(*command, status=2).stderr
    gpu.bench(*RUN)


def test_a_first_call_finds_no_kernel_in_the_drivers_cache_and_takes_few_rounds(gpu):
    cases = [add_case(4, route="first"), add_case(8)]
    gpu.suite("one", cases, device="gpu", routes={"first": {"nth_call": 1, "most_rounds": 2}})
    gpu.script("alpha", hello={"routes": ["first"]})
    gpu.bench(*RUN)
    assert gpu.rows(REPORT)[0]["samples"] == "2"
    envs = {entry["pid"]: entry["env"] for entry in gpu.journal() if entry["do"] == "hello"}
    loads = [entry for entry in gpu.journal() if entry["do"] == "load"]
    found = {(load["size"], envs[load["pid"]].get("CUDA_CACHE_DISABLE")) for load in loads}
    assert found == {(4, "1"), (8, None)}


def test_a_check_of_a_first_call_compiles_nothing_again(gpu):
    gpu.suite("one", [add_case(4, route="first")], device="gpu", routes={"first": {"nth_call": 1}})
    gpu.script("alpha", hello={"routes": ["first"]})
    gpu.bench(*RUN, "--effort", "check")
    (hello,) = (entry for entry in gpu.journal() if entry["do"] == "hello")
    assert "CUDA_CACHE_DISABLE" not in hello["env"]

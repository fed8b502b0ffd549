"""The workers of NVIDIA's libraries with no card, on the stand-ins of tests/vendors."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack

import numpy as np
import pytest

from support import ROOT, TESTS
from tenferro_bench.build.environments import pinned, this_platform
from tenferro_bench.catalog.operations import operations
from tenferro_bench.measure.scratch import is_dense
from tenferro_bench.model.task import Effort, Task, Timing, Workload
from tenferro_bench.reference.check import Mismatch, pose
from vendors.card import KERNEL_NS, ROUTINE_NS, WAIT_NS

WORKER = ROOT / "workflow/workers/python/worker.py"
STANDIN = TESTS / "vendors/on_standin.py"
VERSIONS = {
    "cublaslt": "12.9.2",
    "cusolver": "11.7.5",
    "cusparse": "12.5.10",
    "cutensor": "2.6.0",
    "memcpy-d2d": "12.9",
}


class WorkerProcess:
    def __init__(self, process, folder):
        self._process, self.folder = process, folder

    def ask(self, do, **fields):
        print(json.dumps({"do": do, **fields}), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def load(self, op, arrays, params=None, **fields):
        inputs = [{"path": str(self.folder / f"{index}.npy")} for index in range(len(arrays))]
        for given, array in zip(inputs, arrays, strict=True):
            np.save(given["path"], array)
        case = {"op": op, "inputs": inputs, "params": params or {}, "threads": 1, "device": "cuda"}
        return self.ask("load", **case | fields)

    def outputs(self):
        return self.ask("outputs", dir=str(self.folder))

    def judge(self, op, inputs, params, *, tf32=False, device="cuda"):
        """By the harness's reference, after several calls: one must not spoil the next."""
        known = operations()[op]
        task = Task(
            workload=Workload(op=op, inputs=inputs, params=params),
            family=known.family,
            reference=known.reference,
            timing=Timing(),
            effort=Effort(rounds=1, warmups=0, samples=0),
        )
        problem = pose(task)
        loaded = self.load(op, problem.inputs, params, tf32=tf32, device=device)
        assert loaded.items() >= {"ok": True, "tf32": tf32}.items()
        assert self.ask("time", calls=3, hold=2, mode="throughput").keys() == {"ns"}
        outputs = self.outputs()["outputs"]
        arrays = [np.load(output["path"]) for output in outputs]
        for output, array in zip(outputs, arrays, strict=True):
            assert (output["device"], output["aliases_input"]) == (device, False)
            if "strides" in output:
                assert is_dense(array.shape, output["strides"], problem.any_axis_order)
        return problem.judge(arrays, [])


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    """Workers are shared, so each also shows that one case leaves nothing behind for the next."""
    running = {}
    with ExitStack() as stack:

        def worker(library, fault="", command=(sys.executable, STANDIN)):
            if (key := (library, fault, command)) not in running:
                folder = tmp_path_factory.mktemp(library)
                process = subprocess.Popen(
                    [*command, library],
                    env=os.environ | {"FAULT": fault, "CUDA_VISIBLE_DEVICES": ""},
                    cwd=folder,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    text=True,
                )
                running[key] = WorkerProcess(stack.enter_context(process), folder)
            return running[key]

        yield worker


def dense(*shapes, kind="normal"):
    return [{"shape": shape, "kind": kind} for shape in shapes]


def sparse(*operand):
    """With more entries than positions, some of them share one."""
    indices = {"shape": [60], "dtype": "i64", "kind": "indices", "below": 7}
    return [indices, indices, *dense([60], operand)]


def permutation(size, shape, axes, **more):
    return "permute_into", dense([size]), {"shape": shape, "axes": axes, **more}


CASES = {
    "matmul": ("cublaslt", "matmul", dense([5, 3], [3, 7]), {}),
    "batched": ("cublaslt", "matmul", dense([2, 4, 5, 3], [2, 4, 3, 7]), {}),
    "einsum": ("cublaslt", "einsum", dense([5, 3], [3, 7]), {"subscripts": "ij,jk->ik"}),
    "qr_tall": ("cusolver", "qr", dense([7, 4]), {}),
    "qr_wide": ("cusolver", "qr", dense([2, 7]), {}),
    "svd_tall": ("cusolver", "svd", dense([7, 4]), {}),
    "svd_wide": ("cusolver", "svd", dense([4, 7]), {}),
    "solve": ("cusolver", "solve", dense([5, 5], [5, 3]), {}),
    "solve_vector": ("cusolver", "solve", dense([5, 5], [5]), {}),
    "eigh": ("cusolver", "eigh", dense([6, 6], kind="spd"), {}),
    "spmv": ("cusparse", "spmv", sparse(7), {}),
    "spmm": ("cusparse", "spmm", sparse(7, 3), {}),
    "rotation": ("cutensor", *permutation(24, [2, 3, 4], [2, 0, 1])),
    "scattered": ("cutensor", *permutation(40, [2, 3, 4], [1, 2, 0], strides=[20, 1, 4])),
    "identity": ("memcpy-d2d", *permutation(24, [2, 3, 4], [0, 1, 2])),
}


@pytest.mark.parametrize("dtype", ["f64", "f32"])
@pytest.mark.parametrize("case", CASES)
def test_a_vendors_worker_passes_the_reference(start, case, dtype):
    library, op, inputs, params = CASES[case]
    start(library).judge(op, [{"dtype": dtype} | given for given in inputs], params)


@pytest.mark.parametrize(("library", "version"), VERSIONS.items())
def test_a_worker_gives_its_vendors_version(start, library, version):
    hello = start(library).ask("hello", device="cuda")
    assert (hello["library"], hello["version"]) == (library, version)


@pytest.mark.parametrize(("mode", "waits"), [(None, 5), ("latency", 5), ("throughput", 3)])
def test_fault_01_the_clock_holds_the_cards_work_and_none_of_the_resets(start, mode, waits):
    worker = start("memcpy-d2d")
    worker.judge(*CASES["identity"][1:])
    timed = worker.ask("time", calls=5, hold=2, warm=1, mode=mode)
    assert timed == {"ns": 5 * ROUTINE_NS + waits * WAIT_NS}


def test_each_lap_has_intervals_of_its_own(start):
    worker = start("memcpy-d2d")
    worker.judge(*CASES["identity"][1:])
    laps = [3 * ROUTINE_NS + 2 * WAIT_NS] * 2 + [ROUTINE_NS + WAIT_NS]
    timed = worker.ask("time", calls=7, hold=2, lap=3, mode="throughput")
    assert timed == {"ns": sum(laps), "laps_ns": laps}


@pytest.mark.parametrize(
    ("case", "routines", "kernels"),
    [
        ("batched", 1, 0),
        ("qr_tall", 2, 2),
        ("solve", 2, 2),
        ("svd_wide", 1, 1),
        ("eigh", 1, 1),
        ("spmm", 1, 0),
        ("scattered", 1, 0),
    ],
)
def test_the_clock_holds_what_the_manual_says_and_one_wait(start, case, routines, kernels):
    library, *problem = CASES[case]
    start(library).judge(*problem)
    expected = routines * ROUTINE_NS + kernels * KERNEL_NS + WAIT_NS
    assert start(library).ask("time", calls=1, hold=1) == {"ns": expected}


def test_fault_03_tf32_is_used_only_when_it_is_asked_for(start):
    factors = [{"shape": [32, 32], "dtype": "f32"}] * 2
    with pytest.raises(Mismatch, match="relative error"):
        start("cublaslt").judge("matmul", factors, {}, tf32=True)
    assert start("cublaslt").judge("matmul", factors, {}) < 1e-6


def test_a_solvers_info_is_read_after_the_clock(start):
    worker = start("cusolver")
    worker.load("solve", [np.diag([1.0, 0.0, 1.0]), np.ones(3)])
    assert "ns" in worker.ask("time", calls=1, hold=1)
    assert "dgetrf ended with info 2" in worker.outputs()["error"]


def test_a_bad_status_of_cublaslt_fails_the_case(start):
    reply = start("cublaslt", "refusal").load("matmul", [np.eye(2)] * 2)
    assert "AlgoGetHeuristic: CUBLAS_STATUS_INVALID_VALUE" in reply["error"]


@pytest.mark.parametrize(
    ("library", "op", "arrays", "params", "reason"),
    [
        ("cublaslt", "einsum", [np.eye(2)] * 2, {"subscripts": "ij,kj->ik"}, "no einsum"),
        ("cublaslt", "matmul", [np.ones((3, 2, 2)), np.eye(2)], {}, "equal batches"),
        ("cublaslt", "matmul", [np.eye(2), np.eye(2, dtype="f4")], {}, "all f32 or all f64"),
        ("cusolver", "qr", [np.ones((3, 2, 2))], {}, "not a batch"),
        ("cutensor", "permute", [np.ones(4)], {"shape": [4], "axes": [0]}, "op permute"),
        ("memcpy-d2d", "permute_into", [np.ones(4)], {"shape": [2, 2], "axes": [1, 0]}, "reorder"),
        (
            "memcpy-d2d",
            "permute_into",
            [np.ones(4)],
            {"shape": [2, 2], "axes": [0, 1], "strides": [2, 1]},
            "reorder",
        ),
    ],
)
def test_what_a_library_lacks_is_unsupported(start, library, op, arrays, params, reason):
    assert reason in start(library).load(op, arrays, params)["unsupported"]


def test_a_case_too_large_for_the_card_is_unavailable(start):
    worker = start("cublaslt")
    assert worker.load("matmul", [np.ones((4096, 1)), np.ones((1, 4096))])["ok"]
    assert "memory is short" in worker.ask("time", calls=1, hold=1)["unavailable"]
    worker.judge(*CASES["matmul"][1:])


@pytest.mark.parametrize(
    ("fault", "device", "reason"),
    [
        ("no card", "cuda", "no CUDA-capable device"),
        ("no library", "cuda", "no libcutensor"),
        ("", "cpu", "on a card only"),
        ("", "tpu", "no device tpu"),
    ],
)
def test_fault_21_a_worker_says_why_it_is_unavailable(start, fault, device, reason):
    assert reason in start("cutensor", fault).ask("hello", device=device)["unavailable"]


def test_fault_21_a_broken_wheel_is_unavailable_with_no_path_in_the_reason(start, tmp_path):
    (tmp_path / "torch.py").write_text("raise OSError('/home/me/lib/libtorch.so: no such file')")
    command = ("env", f"PYTHONPATH={tmp_path}", sys.executable, WORKER)
    assert start("pytorch", command=command).ask("hello", device="cuda") == {
        "unavailable": "this Python cannot import pytorch: libtorch.so: no such file"
    }


def installed(name):
    if this_platform() != "linux-64":
        pytest.skip(f"{name} is pinned for linux-64 only")
    environment = pinned(name)
    environment.install()
    return environment


@pytest.mark.slow
@pytest.mark.parametrize(("library", "environment"), [("pytorch", "pytorch-mkl"), ("jax", "jax")])
def test_a_cpu_build_takes_the_gpu_suites_requests_but_not_a_card(start, library, environment):
    command = (installed(environment).python, WORKER)
    assert "CUDA" in start(library, "no card", command).ask("hello", device="cuda")["unavailable"]
    worker = start(library, command=command)
    _, *scattered = permutation(24, [2, 3, 4], [1, 2, 0], strides=[12, 1, 3])
    for tf32 in (True, False):
        worker.judge("permute", *scattered, tf32=tf32, device="cpu")


@pytest.mark.slow
def test_the_standins_and_the_declarations_match_the_real_bindings():
    command = [installed("cuda-vendors").python, TESTS / "vendors/real_bindings.py"]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True)
    *differences, total = done.stdout.splitlines()
    assert differences == []
    assert int(total.split()[0]) > 100


@pytest.mark.slow
@pytest.mark.parametrize("library", VERSIONS)
def test_a_worker_loads_its_real_library_and_then_misses_only_the_card(start, library):
    worker = start(library, command=(installed("cuda-vendors").python, WORKER))
    if library != "cusparse":  # Its version is asked of a handle, which needs a card.
        assert worker.ask("hello")["version"] == VERSIONS[library]
    assert "CUDA cannot open the card" in worker.ask("hello", device="cuda")["unavailable"]


@pytest.mark.slow
def test_cutlass_compiles_its_kernel_and_launches_it_on_the_right_operands(start, tmp_path):
    environment = installed("cuda-cutlass")
    (tmp_path / "libcuda.so.1").symlink_to(next(environment.prefix.glob("targets/**/libcuda.so")))
    script = environment.python, TESTS / "vendors/on_no_driver.py"
    worker = start("cutlass", command=("env", f"LD_LIBRARY_PATH={tmp_path}", *script))
    assert worker.ask("hello", device="cuda")["version"] == "4.2.0"
    for case in ("matmul", "batched", "einsum"):
        worker.judge(*CASES[case][1:])
        assert worker.ask("time", calls=1, hold=1) == {"ns": ROUTINE_NS + WAIT_NS}
    assert {file.suffix for file in worker.folder.iterdir()} == {".npy"}

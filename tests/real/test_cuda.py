"""The Python worker on a card, with this interpreter's own PyTorch and JAX."""

import shutil
import sys
from importlib.util import find_spec

import pytest

from support import HOST, ROOT, SHIPPED, measure_alone
from tenferro_bench.analysis.statistics import summarise_row
from tenferro_bench.catalog.suites import load_suite
from tenferro_bench.host.cards import chosen_card
from tenferro_bench.measure.process import Launch
from tenferro_bench.model.task import Effort
from tenferro_bench.store.reuse import as_taken

pytestmark = pytest.mark.skipif(not shutil.which("nvidia-smi"), reason="needs an NVIDIA card")

SCAN = Effort(rounds=1, warmups=1, samples=3)


@pytest.fixture(params=[("pytorch", "torch"), ("jax", "jax")], ids=lambda names: names[0])
def on_card(request, tmp_path):
    library, module = request.param
    if not find_spec(module):
        pytest.skip(f"this interpreter has no {module}")

    def run(tasks):
        command = (sys.executable, str(ROOT / "workflow/workers/python/worker.py"), library)
        env = {"XLA_PYTHON_CLIENT_PREALLOCATE": "false"}  # Tests share the card.
        launch = Launch(command, 1, HOST.cpu_mask, env, timeout_s=300, card=chosen_card().uuid)
        with (tmp_path / "log").open("a+b", buffering=0) as log:
            return measure_alone(tasks, launch, log, tmp_path / "scratch")

    return run


def product(n, dtype):
    case = next(c for c in load_suite("cpu/cpu_ops", SHIPPED).cases if c.workload.op == "matmul")
    task = case.task(SCAN)
    inputs = tuple(
        given.model_copy(update={"shape": (n, n), "dtype": dtype, "kind": "normal"})
        for given in task.workload.inputs
    )
    return task.model_copy(update={"workload": task.workload.model_copy(update={"inputs": inputs})})


@pytest.mark.parametrize("suite", ["small_work", "cpu_ops", "linalg_jvp_vjp", "einsum", "fft"])
def test_every_quick_workload_passes_its_check(on_card, suite):
    cases = [case for case in load_suite(f"cpu/{suite}", SHIPPED).cases if case.coverage == "quick"]
    tasks = [as_taken(case.task(SCAN), None).without_route() for case in cases]
    dense = [t for t in tasks if not any(given.view for given in t.workload.inputs)]
    rows = on_card(task for task in dense if not task.setup and not task.instance)
    print(f"{len(rows)} workloads")
    assert rows
    assert [(row.task.workload.op, row.reason) for row in rows if row.status != "ok"] == []


def test_fault_01_the_clock_waits_for_the_card(on_card):
    """No card does a petaflop a second in f64, and a launch alone would seem to."""
    (row,) = on_card([product(4096, "f64")])
    assert row.flops / summarise_row(row).median_ns * 1e9 < 1e15


def test_fault_03_an_f32_product_is_not_done_in_tf32(on_card):
    (strict,) = on_card([product(1024, "f32")])
    assert strict.status == "ok"
    assert strict.error < 1e-5

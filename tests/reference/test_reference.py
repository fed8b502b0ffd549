import importlib
import inspect
import pkgutil

import numpy as np
import pytest

from support import SHIPPED, TESTS
from tenferro_bench.catalog.config import EFFORTS, load_config
from tenferro_bench.catalog.operations import operations
from tenferro_bench.catalog.suites import load_suite, read_suite, suite_files
from tenferro_bench.commands.adapter import CONFORMANCE
from tenferro_bench.model.task import Workload
from tenferro_bench.reference import families
from tenferro_bench.reference.check import Mismatch, pose
from tenferro_bench.reference.families import derivatives, einsum, elementwise
from tenferro_bench.reference.inputs import make_inputs, normal, strides
from tenferro_bench.store.reuse import as_taken

TASKS = {
    c.listing.id: c.task(EFFORTS["check"]) for c in load_suite("cpu/small_work", SHIPPED).cases
}


def made(**recipe):
    return make_inputs(Workload(op="sum", inputs=[recipe]))[0]


@pytest.mark.parametrize("dtype", ["f32", "f64", "c32", "c64"])
@pytest.mark.parametrize("kind", ["normal", "well_conditioned", "spd"])
def test_fault_19_matrices_are_dense_and_of_full_rank(kind, dtype):
    for matrix in made(shape=[2, 48, 48], kind=kind, dtype=dtype):
        assert np.count_nonzero(matrix) == matrix.size
        assert np.linalg.matrix_rank(matrix) == 48
        assert np.linalg.norm(matrix - np.diag(np.diag(matrix))) > 0.1 * np.linalg.norm(matrix)
        if kind != "normal":
            assert np.linalg.cond(matrix) == pytest.approx(2, rel=1e-3)
        if kind == "spd":
            assert np.array_equal(matrix, matrix.conj().T)
            assert np.linalg.eigvalsh(matrix).min() > 0.99


def test_inputs_are_seeded_and_operands_differ():
    workload = TASKS["add_f64_concrete_shared"].workload
    (lhs, rhs), again = make_inputs(workload), make_inputs(workload)
    assert np.array_equal([lhs, rhs], again)
    assert not np.array_equal(lhs, rhs)


@pytest.mark.parametrize(
    ("view", "expected"),
    [
        ("col_major_contiguous", [1, 3]),
        ("row_major_contiguous", [5, 1]),
        ("strided", [2, 12]),
        ("padded", [1, 4]),
        ("broadcast", [1, 0]),
    ],
)
def test_a_views_strides_can_hold_its_values(view, expected):
    workload = Workload(op="sum", inputs=[{"shape": [3, 5], "view": view}])
    assert strides(workload.inputs[0]) == expected
    (values,) = make_inputs(workload)
    through = np.lib.stride_tricks.as_strided(np.zeros(60), (3, 5), [8 * s for s in expected])
    through[...] = values
    assert np.array_equal(through, values)


def subtly_wrong(right):
    if not right.any():
        yield np.full(right.shape if right.size else 1, 1e-8, right.dtype)
        return
    if right.dtype.kind in "bi":
        yield np.roll(right, 1)
        return
    # Not by one factor, since an eigenvector may have any length.
    uneven = np.linspace(1, 2, right.size).reshape(right.shape)
    yield (right * (1 + uneven * (1e-3 if right.real.dtype == np.float32 else 1e-8))).astype(
        right.dtype
    )
    if right.ndim > 1 and right.shape[-1] == right.shape[-2]:
        transposed = right.swapaxes(-1, -2)
        if not np.allclose(transposed, right):
            yield transposed
    # A real matrix's eigenvalues are their own conjugates, in another order.
    if right.dtype.kind == "c" and abs(right.imag.sum()) > 1e-9:
        yield right.conj()


def small_tasks(suite):
    for case in suite.cases:
        task = as_taken(case.task(EFFORTS["check"]), None)
        if not task.instance and sum(recipe.bytes for recipe in task.workload.inputs) < 100_000:
            yield task


def test_every_operations_check_rejects_a_subtly_wrong_answer():
    tried = set()
    paths = [CONFORMANCE, TESTS / "conformance/dnn.yaml"]
    suites = [read_suite("all", path, SHIPPED) for path in paths]
    reduced = load_config([], {"reduced": True})
    suites += [load_suite(name, reduced) for name in suite_files() if name.startswith("gpu/")]
    suites += [load_suite("cpu/operators", SHIPPED)]
    suites += [
        load_suite(name, SHIPPED)
        for name in ["cpu/small_work", "cpu/cpu_ops", "cpu/linalg_jvp_vjp", "cpu/fft"]
    ]
    for task in (task for suite in suites for task in small_tasks(suite)):
        problem = pose(task)
        answer, outputs = [*problem.outputs, *problem.gradients], len(problem.outputs)
        assert problem.judge(problem.outputs, problem.gradients) < 1e-13, task.workload.op
        for index, right in enumerate(answer):
            for wrong in subtly_wrong(right):
                spoilt = [*answer[:index], wrong, *answer[index + 1 :]]
                with pytest.raises(Mismatch):
                    problem.judge(spoilt[:outputs], spoilt[outputs:])
        tried.add(task.workload.op)
    assert tried == operations().keys()


@pytest.mark.parametrize("name", ["small_svd_4x4", "small_qr_4x4", "small_eigh_4x4"])
def test_a_factorisation_may_choose_its_own_signs(name):
    (case,) = (case for case in load_suite("cpu/cpu_ops", SHIPPED).cases if case.listing.id == name)
    problem = pose(case.task(EFFORTS["check"]))
    flipped = [-factor if factor.ndim == 2 else factor for factor in problem.outputs]
    assert problem.judge(flipped, []) < 1e-13


@pytest.mark.parametrize("sum_of", ["eigh", "lu", "matmul", "qr", "solve", "svd_s"])
def test_each_losss_gradient_agrees_with_finite_differences(sum_of):
    random = np.random.default_rng(0)
    count = 2 if sum_of in ("matmul", "solve") else 1
    inputs, steps = (list(random.standard_normal((count, 2, 5, 5))) for _ in range(2))

    def at(distance):
        moved = [x + distance * step for x, step in zip(inputs, steps, strict=True)]
        return derivatives.loss(*moved, sum_of=sum_of)[0]

    _, *gradients = derivatives.backward(*inputs, sum_of=sum_of)
    slope = (at(1e-6) - at(-1e-6)) / 2e-6
    assert sum(map(np.vdot, gradients, steps)) == pytest.approx(slope, rel=1e-6)


@pytest.mark.parametrize("dtype", [np.dtype(float), np.dtype(complex)])
@pytest.mark.parametrize(
    ("family", "op", "shapes", "params"),
    [
        (elementwise, "add", [(3,), (3,)], {}),
        (elementwise, "add_chain", [(3,), (3,)], {"length": 10}),
        (einsum, "einsum", [(2, 3), (3, 4)], {"subscripts": "ij,jk->ik"}),
        (einsum, "einsum", [(2, 3), (3, 4), (4, 5)], {"subscripts": "ij,jk,kl->l"}),
    ],
)
def test_gradients_agree_with_finite_differences(family, op, shapes, params, dtype):
    random = np.random.default_rng(0)
    inputs, steps = ([normal(random, shape, dtype) for shape in shapes] for _ in range(2))

    def at(distance):
        moved = [x + distance * step for x, step in zip(inputs, steps, strict=True)]
        return getattr(family, op)(*moved, **params)[0]

    cotangent = normal(random, at(0).shape, dtype)
    gradients = family.GRADIENTS[op](cotangent, *inputs, **params)
    slope = np.vdot(cotangent, (at(1e-6) - at(-1e-6)) / 2e-6)
    assert sum(map(np.vdot, gradients, steps)) == pytest.approx(slope, rel=1e-7)


def test_the_table_of_operations_has_every_function_with_its_signature():
    found = {}
    for family in pkgutil.iter_modules(families.__path__):
        module = importlib.import_module(f"{families.__name__}.{family.name}")
        for name, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__ and not name.startswith("_"):
                given = inspect.getfullargspec(function)
                inputs, optional = len(given.args), set(given.kwonlydefaults or ())
                params = set(given.kwonlyargs) - optional
                found[name] = family.name, None if given.varargs else inputs, params, optional
    assert found == {
        name: (each.family, each.inputs, set(each.params), {*each.known} - {*each.params})
        for name, each in operations().items()
    }

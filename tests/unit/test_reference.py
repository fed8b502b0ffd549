import numpy as np
import pytest

from tenferro_bench.catalog.config import EFFORTS
from tenferro_bench.catalog.suites import load_suite
from tenferro_bench.model.task import Workload
from tenferro_bench.reference.check import Mismatch, pose
from tenferro_bench.reference.families import einsum, elementwise
from tenferro_bench.reference.inputs import make_inputs, normal, strides

TASKS = {c.listing.id: c.task(EFFORTS["check"]) for c in load_suite("cpu/small_work").cases}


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


def test_every_check_of_small_work_rejects_a_subtly_wrong_answer():
    for name, task in TASKS.items():
        problem = pose(task)
        (right,), gradients = problem.outputs, problem.gradients
        assert problem.judge([right], gradients) == 0
        wrong = [([right * (1 + 1e-8)], gradients)]
        if right.ndim > 1 and right.shape == right.T.shape:
            wrong.append(([right.T], gradients))
        if right.dtype.kind == "c":
            wrong.append(([right.conj()], gradients))
        if "eager-ad" in name or "active_ad" in name:
            wrong += [([right], [gradients[0], gradients[1] * 1.001]), ([right], [])]
        for answer in wrong:
            with pytest.raises(Mismatch):
                problem.judge(*answer)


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

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import ROOT
from tenferro_bench.catalog.config import EFFORTS, load_config
from tenferro_bench.catalog.suites import load_suite
from tenferro_bench.catalog.trees import tree_workload
from tenferro_bench.model.base import UserError
from tenferro_bench.model.task import Input
from tenferro_bench.reference.families.network import contract
from tenferro_bench.reference.inputs import make_inputs
from tenferro_bench.store.reuse import as_taken

LIKE = Input(shape=(2,), kind="positive")


def saved(folder, inputs, tree, **more):
    (path := folder / "tree.json").write_text(json.dumps({"inputs": inputs, "tree": tree, **more}))
    return path


@given(
    st.lists(st.lists(st.integers(1, 5), max_size=3, unique=True), min_size=2, max_size=7),
    st.randoms(),
)
def test_the_path_joins_what_the_tree_joins(tmp_path_factory, inputs, random):
    nodes, joined = [({"tensorindex": n + 1}, {n}) for n in range(len(inputs))], []
    while len(nodes) > 1:
        random.shuffle(nodes)
        (left, ours), (right, theirs), *nodes = nodes
        joined.append(sorted(ours | theirs))
        nodes.append(({"args": [left, right]}, ours | theirs))
    workload = tree_workload(saved(tmp_path_factory.mktemp("tree"), inputs, nodes[0][0]), LIKE)

    live, made = [{n} for n in range(len(inputs))], []
    for first, second in workload.params["path"]:
        live.append(live.pop(second) | live.pop(first))
        made.append(sorted(live[-1]))
    assert sorted(made) == sorted(joined)
    operands = make_inputs(workload)
    plain = np.einsum(*(part for pair in zip(operands, inputs, strict=True) for part in pair), [])
    assert contract(*operands, **workload.params)[0] == pytest.approx(plain)


@pytest.mark.parametrize(
    ("second", "more", "cause"),
    [
        (1, {}, "each tensor from 1 to 2 once"),
        (2, {"output": [9]}, "labels of the inputs"),
        (2, {"slices": [1]}, "slices"),
    ],
)
def test_a_bad_tree_names_its_fault(tmp_path, second, more, cause):
    tree = {"args": [{"tensorindex": 1}, {"tensorindex": second}]}
    with pytest.raises(UserError, match=cause):
        tree_workload(saved(tmp_path, [[1], [1]], tree, **more), LIKE)


def test_the_public_tree_is_read_as_it_is():
    if not (folder := ROOT.parent / "shared/data").exists():
        pytest.skip("the public tree is not beside this checkout")
    (case,) = load_suite("gpu/tensornetwork", load_config([], {"instances": str(folder)})).cases
    workload = as_taken(case.task(EFFORTS["check"]), None).workload
    assert (len(workload.inputs), len(workload.params["path"])) == (550, 549)
    assert {value for x in make_inputs(workload) for value in x.flat} == {np.float32(2**-0.25)}

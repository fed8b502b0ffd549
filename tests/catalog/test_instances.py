import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import ODD_INSTANCES, ROOT, write
from tenferro_bench.catalog.config import load_config
from tenferro_bench.catalog.instances import find_instances, in_pairs, read_instance, workload_of
from tenferro_bench.model.base import UserError
from tenferro_bench.reference.families.network import COSTS, contract
from tenferro_bench.reference.inputs import make_inputs

MATMUL = {"format_string": "ij,jk->ik", "shapes": [[2, 3], [3, 4]]}


def workloads(folder, strategy="opt_flops"):
    found = find_instances(load_config([], {"instances": str(folder)}))
    refs = {name: ref for name, ref in found.items() if ref.file and ref.file.parent == folder}
    return {n: workload_of(r.model_copy(update={"strategy": strategy})) for n, r in refs.items()}


def workload(folder, instance):
    write(folder / "mine.json", json.dumps(instance))
    return workloads(folder)["mine"]


@pytest.mark.parametrize("name", ODD_INSTANCES)
def test_the_reference_is_numpys_einsum_of_the_file_as_written(tmp_path, name):
    instance = ODD_INSTANCES[name]
    found = workload(tmp_path, instance)
    inputs = make_inputs(found)
    (result,) = contract(*inputs, **found.params)
    expected = np.einsum(instance["format_string"].translate(str.maketrans("αβ語", "xyz")), *inputs)
    assert result == pytest.approx(expected, rel=1e-5)
    assert result.dtype == instance.get("dtype", "float64")


@given(st.data(), st.integers(1, 7))
def test_any_path_becomes_pairs_that_keep_its_groups(data, operands):
    live, path, groups = [{index} for index in range(operands)], [], []
    while len(live) > 1 and len(path) < 12:
        path.append(data.draw(st.lists(st.integers(0, len(live) - 1), min_size=1, unique=True)))
        groups.append(set().union(*(live.pop(place) for place in sorted(path[-1], reverse=True))))
        live.append(groups[-1])
    made = [{index} for index in range(operands)]
    live = list(made)
    for first, second in in_pairs(finished(path, operands), operands):
        live.append(live.pop(second) | live.pop(first))
        made.append(live[-1])
    assert live == [set(range(operands))]
    assert all(group in made for group in groups)


def finished(path, operands):
    return [*path, range(operands - sum(len(step) - 1 for step in path))]


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex128"])
@pytest.mark.parametrize("hub", [False, True])
def test_a_chain_of_400_tensors_neither_overflows_nor_underflows(tmp_path, dtype, hub):
    labels = [chr(0x4E00 + index) for index in range(401)]
    terms = [labels[0 if hub else index] + labels[index + 1] for index in range(400)]
    instance = {
        "format_string": ",".join(terms) + "->",
        "shapes": [[16, 16]] * 400,
        "dtype": dtype,
        "paths": {"opt_flops": {"path": [[0, 1], *([0, left] for left in range(398, 0, -1))]}},
    }
    found = workload(tmp_path, instance)
    (result,) = contract(*make_inputs(found), **found.params)
    assert 1e-4 < abs(result) < 1e4


def test_labels_and_prose_are_no_part_of_a_workload(tmp_path):
    renamed = MATMUL | {"format_string": "αβ, β語 -> α語", "notes": "anything"}
    assert workload(tmp_path / "a", MATMUL) == workload(tmp_path / "b", renamed)


def test_a_missing_path_is_computed(tmp_path):
    chain = {"format_string": "ij,jk,kl->il", "shapes": [[64, 2], [2, 64], [64, 2]]}
    assert workload(tmp_path, chain).params["path"] == [[1, 2], [0, 1]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"shapes": [[2, 3]]}, "the subscripts have 2 operands, and there are 1 shapes"),
        ({"shapes": [[2, 3], [5, 4]]}, "'j' has extents 3 and 5"),
        ({"shapes": [[2, 3], [3]]}, "operand 1: 'jk' must have a label for each"),
        ({"format_string": "ij,jk->iz"}, "the output 'iz'"),
        ({"dtype": "float46"}, "did you mean 'float64'"),
        ({"paths": {"opt_size": {"path": [[0, 2]]}}}, "paths.opt_size: step 0"),
        ({"paths": {"opt_size": {"path": []}}}, "it ends with 2 operands"),
    ],
)
def test_a_faulty_instance_is_named(tmp_path, change, message):
    with pytest.raises(UserError, match=f"mine.json, line 1: .*{message}"):
        workload(tmp_path, MATMUL | change)


def test_our_own_instances_are_valid_and_fit_a_laptop():
    for strategy in ("opt_flops", "opt_size"):
        own = workloads(ROOT / "data/instances", strategy)
        assert len(own) == 18
        assert all(
            COSTS["contract"](*w.inputs, **w.params).working_bytes < 2**28 for w in own.values()
        )


def test_the_public_instances_cost_what_their_files_say():
    folder = ROOT.parent / "shared/data/einsum"
    if not folder.is_dir():
        pytest.skip("the public instances are not beside this checkout")
    found = workloads(folder)
    assert len(found) == 19
    mera = found["str_nw_mera_closed_120"]
    assert math.log10(COSTS["contract"](*mera.inputs, **mera.params).flops) == pytest.approx(
        10.66, abs=0.01
    )
    for name, each in found.items():
        stored = read_instance(folder / f"{name}.json").paths["opt_flops"].path
        assert each.params["path"] == [sorted(pair) for pair in stored]

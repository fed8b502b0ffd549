import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import ROOT
from tenferro_bench.catalog.config import load_config
from tenferro_bench.catalog.patterns import read_patterns
from tenferro_bench.catalog.products import expand
from tenferro_bench.catalog.suites import load_suite
from tenferro_bench.model.base import UserError

THEIRS = ROOT.parent / "shared/data/permutation_patterns.json"
PATTERN = {"id": "p", "shape": [2, 3], "perm": [1, 0]}


@pytest.mark.skipif(not THEIRS.exists(), reason="needs the maintainers' file of patterns")
def test_the_maintainers_file_gives_the_very_workloads_of_the_suite():
    def workloads(**flags):
        cases = load_suite("cpu/permutation", load_config([], flags)).cases
        return {case.listing.id: (case.workload, case.added) for case in cases}

    ours, theirs = workloads(), workloads(patterns=THEIRS)
    assert {name: theirs[name] for name in ours} == {
        name: (workload, True) for name, (workload, _) in ours.items()
    }


@given(
    st.permutations(range(5)), st.integers(0, 1), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])
)
def test_any_index_base_and_encoding_give_the_same_axes(tmp_path_factory, axes, base, encoding):
    path = tmp_path_factory.getbasetemp() / "patterns.json"
    pattern = {"id": "語", "shape": [2] * 5, "perm": [axis + base for axis in axes]}
    path.write_text(
        json.dumps({"index_base": base, "patterns": [pattern]}, ensure_ascii=False), encoding
    )
    (case,) = read_patterns(path, [])
    assert (case.id, case.params["axes"]) == ("語", list(axes))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"perm": [1, 2]}, "perm: it must name each axis from 0 to 1 once"),
        ({"shap": [2]}, "did you mean 'shape'"),
        ({"participants": ["hppt"]}, "did you mean 'hptt'"),
        ({"src_layout": {"kind": "explicit_strides", "strides": [1]}}, "1 strides for 2 axes"),
    ],
)
def test_a_typo_in_a_pattern_is_named(tmp_path, change, message):
    (path := tmp_path / "mine.json").write_text(json.dumps({"patterns": [PATTERN | change]}))
    with pytest.raises(UserError, match=f"mine.json, line 1: patterns.0.*{message}"):
        list(read_patterns(path, ["hptt"]))


@given(st.integers(0, 10**6), st.integers(1, 9))
def test_arithmetic_in_a_suite_is_pythons(n, k):
    product = {"for": {"n": [str(n)]}, "id": f"$(n // {k} + 2**{k} * n - 1) $$(n)"}
    assert next(expand(product))["id"] == f"{n // k + 2**k * n - 1} $(n)"

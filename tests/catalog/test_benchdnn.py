import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import ROOT, SHIPPED
from tenferro_bench.catalog.benchdnn import entries
from tenferro_bench.catalog.suites import load_suite
from tenferro_bench.catalog.tags import letters
from tenferro_bench.reference.families import dnn


def test_the_suite_has_the_problems_of_the_page_that_it_follows():
    original = next((ROOT.parent / "shared/seeds").glob("003_*"), None)
    if original is None:
        pytest.skip("the earlier status page is not beside this checkout")
    lines = set(re.findall(r"--mode=P.*", original.read_text(encoding="utf-8")))

    def essence(params, shapes):
        return repr((params, [list(shape) for shape in shapes]))

    theirs = {
        essence(entry["params"], (recipe["shape"] for recipe in entry["inputs"]))
        for line in lines
        for entry in entries(line)
    }
    ours = [
        c.workload for c in load_suite("cpu/dnn", SHIPPED).cases if c.listing.section == "reused"
    ]
    assert {essence(w.params, (recipe.shape for recipe in w.inputs)) for w in ours} == theirs
    assert len(ours) == len(lines) == 86


@pytest.mark.parametrize(
    ("typed", "rank", "tag"),
    [("nChw8c", 4, "aBcd8b"), ("aBx8b", 4, "aBcd8b"), ("nhwc", 4, "acdb"), ("axb", 2, "ab")],
)
def test_a_tag_has_many_spellings(typed, rank, tag):
    assert letters(typed, rank) == tag


def test_a_blocked_link_order_is_the_one_that_onednn_documents():
    values = np.arange(1, 7, dtype=np.float32)
    (memory,) = dnn.dnn_reorder(values, shape=[1, 3, 2], dtypes=["f32"] * 2, tags=["abc", "aBc2b"])
    assert memory.tolist() == [1, 3, 2, 4, 5, 0, 6, 0]


TAGS = st.sampled_from(["abx", "axb", "cba", "aBx2b", "aBx4b", "ABx2b2a", "BAx2b2a2b"])


@given(st.lists(st.sampled_from([1, 3, 4, 8]), min_size=3, max_size=3), TAGS, TAGS)
def test_a_transposition_does_what_its_tags_do(shape, source, destination):
    line = f"--reorder --stag={source} --dtag={destination} {'x'.join(map(str, shape))}"
    ((entry),) = entries(line)
    memory = np.arange(entry["inputs"][0]["shape"][0], dtype=np.float32)
    (right,) = dnn.dnn_reorder(memory, **entry["params"])
    if transposition := entry["params"]["transposition"]:
        assert (memory.reshape(transposition[0]).transpose(transposition[1]).ravel() == right).all()
    else:
        assert max(memory.size, right.size) > np.prod(shape)


@given(st.integers(5, 20), st.integers(1, 3), st.integers(1, 3), st.integers(0, 2), st.booleans())
def test_a_convolution_has_the_extent_that_its_descriptor_implies(n, kernel, stride, pad, dilated):
    out = (n + 2 * pad - (kernel - 1) * (1 + dilated) - 1) // stride + 1
    typed = f"mb1ic1oc1iw{n}kw{kernel}sw{stride}pw{pad}dw{int(dilated)}"
    (entry,), (spelt_out,) = entries(typed), entries(f"{typed}ow{out}")
    assert entry["params"] == spelt_out["params"]
    operands = [np.ones(recipe["shape"], np.float32) for recipe in entry["inputs"]]
    assert dnn.dnn_conv(*operands, **entry["params"])[0].shape == (1, 1, out)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--matmul 4x4:4x4", "the driver may be conv, eltwise, reorder"),
        ("--reorder --stg=ab 4x4", "did you mean 'stag'?"),
        ("--conv --dir=BWD_D ic1ih3oc1kh1", "--dir may be"),
        ("--reorder --dtag=abc 4x4", "'abc' is no tag of 2 axes"),
        ("--eltwise 4×4", "is no shape"),
        ("--eltwise --alg=relu", "options need a problem"),
        ("ic3ih8oc4kh3oh20ph-1", "is no convolution"),
    ],
)
def test_a_typo_in_a_problem_is_named(line, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        entries(line)

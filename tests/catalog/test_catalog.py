import re
from collections import Counter
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from support import ROOT, SHIPPED
from tenferro_bench.catalog.config import EFFORTS, load_config
from tenferro_bench.catalog.products import expand
from tenferro_bench.catalog.suites import load_suite, read_suite
from tenferro_bench.commands.pin import with_pin
from tenferro_bench.model.base import UserError
from tenferro_bench.model.listing import base_route

SUITE = """\
backends: [tenferro]
cases:
  - id: add_${n}
    for: {n: [4, 8]}
    op: add
    inputs: [{shape: [$n]}, {shape: [$n]}]
    tolerance: 1e-8
"""


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(content):
        Path("my.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return Path("my.yaml")

    return save


def test_small_work_has_34_operations_and_132_diagnostics():
    sections = Counter(case.listing.section for case in load_suite("cpu/small_work", SHIPPED).cases)
    assert sections == {"operations": 34, "diagnostics": 132}


def test_small_work_has_the_ids_of_the_report_that_it_replaces():
    original = next((ROOT.parent / "shared/seeds").glob("001_*"), None)
    if original is None:
        pytest.skip("the earlier report is not beside this checkout")
    parts = original.read_text(encoding="utf-8").split("Explicit setup diagnostics")
    for section, text in zip(["operations", "diagnostics"], parts, strict=True):
        ids = set(re.findall(r"^\w+_[fc]64_\S+", text, re.M))
        cases = load_suite("cpu/small_work", SHIPPED).cases
        assert {case.listing.id for case in cases if case.listing.section == section} == ids


@pytest.mark.parametrize(
    ("suite", "quick", "full"),
    [
        ("cpu_ops", 74, 219),
        ("linalg_jvp_vjp", 50, 80),
        ("linalg_jvp_jvp", 50, 50),
        ("large_ad", 86, 86),
        ("einsum", 56, 56),
        ("fft", 24, 24),
        ("operators", 177, 177),
        ("dnn", 172, 172),
    ],
)
def test_each_suite_has_its_cases(suite, quick, full):
    cases = load_suite(f"cpu/{suite}", SHIPPED).cases
    assert (sum(case.coverage == "quick" for case in cases), len(cases)) == (quick, full)


@pytest.mark.parametrize(
    ("suite", "cases", "rows"),
    [
        ("dense", 10, 52),
        ("einsum", 1, 6),
        ("sparse", 2, 4),
        ("tensornetwork", 1, 3),
        ("linalg_jvp_vjp", 50, 150),
        ("permutation", 19, 57),
        ("perf_issues", 79, 79),
    ],
)
def test_each_gpu_suite_has_its_rows_and_reduced_sizes_for_all_its_operations(suite, cases, rows):
    full, small = (
        load_suite(f"gpu/{suite}", load_config([], {"reduced": r})) for r in (False, True)
    )
    assert len(full.cases) == cases
    assert sum(len(full.backends) - len(case.absent) for case in full.cases) == rows

    def kinds(suite):
        return {(c.workload.op, base_route(c.listing.route or ""), c.absent) for c in suite.cases}

    assert kinds(small) == kinds(full)
    assert max(recipe.bytes for case in small.cases for recipe in case.workload.inputs) < 10_000


def test_a_selected_case_is_the_same_row():
    def keys(suite):
        return {
            case.task(EFFORTS["standard"]).workload_key()
            for case in load_suite(suite, SHIPPED).cases
        }

    assert keys("cpu/large_ad") < keys("cpu/cpu_ops") | keys("cpu/linalg_jvp_vjp")


def test_cpu_ops_has_the_cases_of_the_report_that_it_replaces():
    original = next((ROOT.parent / "shared/seeds").glob("000_*"), None)
    if original is None:
        pytest.skip("the earlier report is not beside this checkout")
    text = original.read_text(encoding="utf-8")
    theirs = re.findall(r"^1 (small|large|batched) (\S+) (.*?)(?: [\d.]+){5}$", text, re.M)
    labels = [case.listing.labels for case in load_suite("cpu/cpu_ops", SHIPPED).cases]
    assert len(theirs) == 194
    assert set(theirs) <= {(each.group, each.operation, each.shape) for each in labels}


def test_operators_has_the_ids_of_the_matrix_that_it_follows():
    original = next((ROOT.parent / "shared/seeds").glob("004_*"), None)
    if original is None:
        pytest.skip("the earlier matrix is not beside this checkout")
    theirs = re.findall(r"^\d+\t(\w+/\w+)\t", original.read_text(encoding="utf-8"), re.M)
    assert {case.listing.id for case in load_suite("cpu/operators", SHIPPED).cases} == set(theirs)


@given(st.lists(st.lists(st.text("ab1"), min_size=1, max_size=3), min_size=1, max_size=3))
def test_a_product_has_every_combination_in_order(lists):
    axes = {f"x{index}": values for index, values in enumerate(lists)}
    expected = [[]]
    for values in lists:
        expected = [[*before, value] for before in expected for value in values]
    product = {"for": axes, "all": [f"${name}" for name in axes]}
    assert [case["all"] for case in expand(product)] == expected


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("[tenferro]", "tenferro").rstrip(),
    ],
)
def test_a_suite_reads_the_same_however_it_was_saved(saved, resave):
    clean = read_suite("a/b", saved(SUITE), SHIPPED)
    again = read_suite("a/b", saved(resave(SUITE)), SHIPPED)
    assert (again.cases, again.backends) == (clean.cases, clean.backends)
    assert clean.cases[0].workload.tolerance == 1e-8


@pytest.mark.parametrize("name", ["007", "1e5", "no", "1.10", "2026-01-01"])
def test_an_id_that_looks_like_something_else_stays_text(saved, name):
    text = SUITE.replace("add_${n}", name).replace("[4, 8]", "[4]")
    assert read_suite("a/b", saved(text), SHIPPED).cases[0].listing.id == name


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "op: add",
            "op: addd",
            "line 3: cases.0: no operation is called 'addd'; did you mean 'add'?",
        ),
        ("tolerance", "tolerence", "line 7: cases.0.tolerence: unknown key; did you mean 'toler"),
        ("{shape: [$n]}]", "{shap: [$n]}]", "line 6: cases.0.inputs.1.shap: unknown key; did you"),
        ("add_${n}", "add", "two cases have the id 'add'"),
        ("add_${n}", "add_${m}", "'add_${m}' may use ${n}"),
        (", {shape: [$n]}", "", "add takes 2 inputs, not 1"),
        ("[4, 8]", "[0]", "should be greater than 0"),
        ("[4, 8]", "4", "`for` takes names, each with a list"),
        ("op: add", "op: add\n    op: sum", "line 6: not valid YAML: the key 'op' appears twice"),
        ("op: add", "op: add\n    route: fast", "no route is called 'fast'; describe it under"),
        ("    op: add", "\top: add", "token, in '\\top: add'"),
    ],
)
def test_a_typo_in_a_suite_is_named(saved, old, new, message):
    with pytest.raises(UserError, match=f"^my.yaml, .*{re.escape(message)}"):
        read_suite("a/b", saved(SUITE.replace(old, new)), SHIPPED)


@pytest.mark.parametrize("text", ["1,4", '"1, 4"', "[1, 4]", "\n  - 1\n  - 4"])
def test_threads_may_be_typed_in_any_usual_way(saved, text):
    assert load_config([saved(f"threads: {text}")], {}).threads == (1, 4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nthread: 4", "my.yaml, line 2: thread: unknown key; did you mean 'threads'?"),
        ("threads: many", "my.yaml, line 1: threads.0: should be a valid integer"),
        ("workers:\n  mine:\n    comand: [a]", "line 3: workers.mine.comand: unknown key; did you"),
        ("workers:\n  mine:\n    command: a b", "line 3: workers.mine.command: expected a list"),
        ("workers: {../x: {command: [a]}}", "'../x' is no name"),
        ("workers: {tenferro: {command: [a]}}", "a backend has this name"),
        ("targets: {trial: {threads: 1}}", "kept for trial reports"),
        ("targets: {x: {backends: tenfero}}", "did you mean 'tenferro'?"),
        ("- a list", "my.yaml: expected lines of the form"),
    ],
)
def test_a_typo_in_the_config_is_named(saved, text, message):
    with pytest.raises(UserError, match=re.escape(message)):
        load_config([saved(text)], {})


def test_flags_override_files_and_are_blamed_for_their_own_typos(saved):
    path = saved("effort: scan\nsamples: 2")
    assert load_config([path], {"samples": "7"}).chosen_effort().samples == 7
    with pytest.raises(UserError, match=r"^the command line: effort: 'hard' is not a choice"):
        load_config([path], {"effort": "hard"})


@given(
    st.sampled_from(
        [
            "",
            "# only a comment",
            "# keep\ntenferro: 0.9.0  # me\nthreads: 1\n",
            "tenferro: >-\n  0.9.0\nthreads: 1\n",
            "tenferro:\r\nthreads: 1\r\n",
            "---\n# keep\nthreads: 1",
            "{threads: 1}",
        ]
    ),
    st.text("a1:#@/ '\"[é,", min_size=1),
)
def test_a_pin_changes_one_value_and_keeps_comments(text, pinned):
    changed = with_pin(text, pinned)
    assert yaml.safe_load(changed) == (yaml.safe_load(text) or {}) | {"tenferro": pinned}
    assert all(comment in changed for comment in re.findall("# .*", text))

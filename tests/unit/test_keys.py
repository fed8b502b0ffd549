"""What does and does not make a row a different row."""

import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import write
from tenferro_bench.catalog.config import EFFORTS, load_config
from tenferro_bench.catalog.suites import load_suite
from tenferro_bench.jobs.backends import Backends
from tenferro_bench.model.fingerprint import fingerprint
from tenferro_bench.model.task import Timing, Workload
from tenferro_bench.provision.recipe import RUST_WORKERS

JSON = st.recursive(
    st.none() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=6,
)


def participant(name="tenferro", **flags):
    config = load_config([], flags)
    return Backends(config).participant(name, config.targets["local"])


@given(JSON, JSON)
def test_fingerprints_are_equal_only_for_equal_values(one, other):
    assert (fingerprint(one) == fingerprint(other)) == (one == other)


@given(st.dictionaries(st.text(), JSON))
def test_the_order_of_keys_does_not_count(mapping):
    assert fingerprint(mapping) == fingerprint(dict(reversed(mapping.items())))


def test_fault_12_the_recipe_the_check_and_the_policy_are_all_in_the_workload_key():
    task = load_suite("cpu/small_work").cases[0].task(EFFORTS["standard"])
    changes = [
        {},
        {"workload": Workload(op="add", inputs=[{"shape": [5]}] * 2)},
        {"workload": task.workload.model_copy(update={"tolerance": 1e-3})},
        {"timing": Timing()},
        {"effort": task.effort.model_copy(update={"samples": 16})},
        {"reference": "another"},
        {"gradients": True},
    ]
    assert len({task.model_copy(update=c).workload_key() for c in changes}) == len(changes)


def test_all_that_steers_a_build_is_in_the_subject(tmp_path):
    write(tmp_path / "Cargo.toml", "")
    patched = {"rust": {"patches": {"faer": str(tmp_path)}}}
    settings = [
        {},
        {"tenferro": "0.8.0"},
        {"env": {"TENFERRO_PROFILE": "1"}},
        {"rust": {"flags": ["-Ctarget-cpu=native"]}},
        {"rust": {"optimised": False}},
        patched,
    ]
    subjects = [participant(**flags).subject.core for flags in settings]
    write(tmp_path / "src/lib.rs", "")
    subjects.append(participant(**patched).subject.core)
    assert len(set(subjects)) == len(subjects)


@pytest.mark.parametrize(
    ("file", "changed"),
    [
        ("src/families/linalg.rs", {"linalg"}),
        ("src/families/mod.rs", set()),
        ("src/routes.rs", {"linalg", "einsum"}),
    ],
)
def test_an_edit_to_one_family_leaves_the_others_standing(tmp_path, file, changed):
    adapter = shutil.copytree(RUST_WORKERS / "adapters/engines", tmp_path / "adapter")
    before = participant(rust={"adapter": str(adapter)})
    write(adapter / file, "// edited")
    after = participant(rust={"adapter": str(adapter)})
    families = ("linalg", "einsum")
    assert {f for f in families if before.subject.key(f) != after.subject.key(f)} == changed
    assert before.recipe.key != after.recipe.key


def test_an_outside_workers_script_counts_and_a_file_that_it_writes_does_not(tmp_path):
    files = [tmp_path / name for name in ("worker.py", "lib/part.py", "its.log")]
    worker = {"command": ["sh", str(files[0]), str(files[2])], "watch": [str(tmp_path / "lib")]}
    for file in files:
        write(file, "")
    subjects = [participant("mine", workers={"mine": worker}).subject]
    for file in files:
        write(file, "edited")
        subjects.append(participant("mine", workers={"mine": worker}).subject)
    assert subjects[0] != subjects[1] != subjects[2] == subjects[3]

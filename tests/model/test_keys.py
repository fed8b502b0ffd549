"""What does and does not make a row a different row."""

import shutil
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import SHIPPED, write
from tenferro_bench.build.adapters import RUST_WORKERS, adapter_files
from tenferro_bench.catalog.config import EFFORTS, load_config
from tenferro_bench.catalog.operations import operations
from tenferro_bench.catalog.suites import load_suite
from tenferro_bench.model.base import Record
from tenferro_bench.model.fingerprint import fingerprint
from tenferro_bench.model.places import PACKAGE
from tenferro_bench.model.task import Input, InstanceRef, Lane, Subject, Task, Timing
from tenferro_bench.selection.backends import Backends

JSON = st.recursive(
    st.none() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=6,
)


def backend(name="tenferro", **flags):
    config = load_config([], flags)
    return Backends(config).resolve(name, config.targets["local"])


@given(JSON, JSON)
def test_fingerprints_are_equal_only_for_equal_values(one, other):
    assert (fingerprint(one) == fingerprint(other)) == (one == other)


@given(st.dictionaries(st.text(), JSON))
def test_the_order_of_keys_does_not_count(mapping):
    assert fingerprint(mapping) == fingerprint(dict(reversed(mapping.items())))


def edits_of(record):
    """By each field's path, a copy of the record in which only that field differs."""
    for name, value in record:
        if isinstance(value, Record):
            inner = {f"{name}.{path}": edited for path, edited in edits_of(value)}
        elif name == "inputs":
            inner = {f"{name}.{path}": (new, *value[1:]) for path, new in edits_of(value[0])}
        else:
            inner = {name: another(value)}
        for path, edited in inner.items():
            yield path, record.model_copy(update={name: edited})


def another(value):
    match value:
        case bool():
            return not value
        case int() | float():
            return value + 1
        case tuple():
            return (*value, 1)
        case dict():
            return value | {"more": 1}
    return "another"


def fields_that_leave(key):
    instance = InstanceRef(content="c", like=Input(shape=[2]))
    task = load_suite("cpu/small_work", SHIPPED).cases[0].task(EFFORTS["standard"])
    task = task.model_copy(update={"instance": instance})
    edits = dict(edits_of(task))
    assert edits.keys() > {"reuses", "setup", "timing.batch_ns", "workload.inputs.shape"}
    return {path for path, edited in edits.items() if key(edited) == key(task)}


@pytest.mark.filterwarnings("ignore:Pydantic serializer")
def test_fault_12_every_field_of_a_task_is_in_its_rows_key():
    lane = Lane(subject=Subject(core=""), host="", threads=1)
    assert fields_that_leave(lane.row_key) == {"instance.file"}


@pytest.mark.filterwarnings("ignore:Pydantic serializer")
def test_only_the_check_may_change_within_one_benchmark():
    check = {
        "family",
        "reference",
        "workload.tolerance",
        "gradients",
        "reuses",
        "setup",
        "timing.tail_ns",
    }
    assert fields_that_leave(Task.benchmark_key) == {"instance.file", "route", *check}


def test_a_default_counts_as_much_as_a_value_that_was_typed():
    class Later(Timing):
        batch_ns: int = 2 * Timing().batch_ns

    assert fingerprint(Later()) != fingerprint(Timing()) == fingerprint(Later(**dict(Timing())))
    typed = Input(shape=[2], scale=1, offset=0)
    assert fingerprint(typed) == fingerprint(Input(shape=[2]))


def test_a_reference_counts_for_the_families_that_import_it(tmp_path, monkeypatch):
    folder = shutil.copytree(PACKAGE / "reference", tmp_path / "reference")
    monkeypatch.setattr("tenferro_bench.catalog.operations._REFERENCE", folder)
    before = operations.__wrapped__()
    write(path := folder / "families/linalg.py", path.read_text("utf-8") + "EDITED = 1\n")
    changed = {op for op, after in operations.__wrapped__().items() if after != before[op]}
    assert "qr_each" in changed
    assert {before[op].family for op in changed} == {"linalg", "loops"}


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
    subjects = [backend(**flags).subject.core for flags in settings]
    write(tmp_path / "src/lib.rs", "")
    subjects.append(backend(**patched).subject.core)
    assert len(set(subjects)) == len(subjects)


@pytest.mark.parametrize(
    ("file", "changed"),
    [
        ("src/families/linalg.rs", {"linalg"}),
        ("src/families/linalg/own.rs", {"linalg"}),
        ("src/families/memory/cuda.rs", set()),
        ("src/api/spelling.rs", {"linalg", "einsum"}),
        ("src/families/mod.rs", {"linalg", "einsum"}),
        ("src/families/helpers.rs", {"linalg", "einsum"}),
        ("src/routes.rs", {"linalg", "einsum"}),
        ("src/plain.rs", set()),
        ("src/cuda.rs", set()),
    ],
)
def test_an_edit_to_one_family_leaves_the_others_standing(tmp_path, file, changed):
    adapter, shipped = tmp_path / "adapter", adapter_files(RUST_WORKERS / "adapters/engines")
    text = shipped[file].read_text() if file in shipped else ""
    write(adapter / "adapter.yaml", "base: engines")
    write(adapter / file, text)
    before = backend(rust={"adapter": str(adapter)})
    assert (before.recipe.key == backend().recipe.key) == (file in shipped)
    write(adapter / file, text + "// A comment.\n")
    assert backend(rust={"adapter": str(adapter)}).recipe.key == before.recipe.key

    write(adapter / file, text + "fn edited() {}\n")
    after = backend(rust={"adapter": str(adapter)})
    families = ("linalg", "einsum")
    assert {f for f in families if before.subject.key(f) != after.subject.key(f)} == changed
    assert (before.recipe.key != after.recipe.key) == bool(changed)
    assert "src/plain.rs" in after.recipe.with_features("native", "_plain").code


def test_every_file_that_an_outside_worker_names_or_watches_counts(tmp_path):
    files = [tmp_path / name for name in ("worker.py", "lib/part.py", "settings.ini")]
    command = ["nice", sys.executable, str(files[0]), f"--settings={files[2]}"]
    worker = {"command": command, "watch": [str(tmp_path / "lib")]}
    for file in files:
        write(file, "")
    subjects = [backend("mine", workers={"mine": worker}).subject.core]
    for file in files:
        write(file, "# edited")
        subjects.append(backend("mine", workers={"mine": worker}).subject.core)
    assert len(set(subjects)) == 4

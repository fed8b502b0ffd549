"""An adapter that names a base, and the command that checks one."""

import pytest

from support import TESTS, write
from tenferro_bench.build.adapters import adapter_files, find_adapters
from tenferro_bench.catalog.config import load_config
from tenferro_bench.model.base import UserError
from tenferro_bench.selection.backends import Backends

NATIVE = TESTS / "standin/native"
REDUCTION = "src/families/reduction.rs"


def test_the_command_names_a_broken_family_and_one_file_mends_it(project):
    repository = project.use_native_standin()
    suite = project.folder / "workflow/workers/conformance.yaml"
    cases = "[{id: a, op: add, inputs: [&x {shape: [4]}, *x]}, {id: s, op: sum, inputs: [*x]}]"
    backends = "[tenferro, tenferro-direct, tenferro-eager, tenferro-trace]"
    write(
        suite,
        f"{{backends: {backends}, cases: {cases}}}".replace("inputs", "backends: tenferro, inputs"),
    )
    for name in ("direct", "eager", "trace"):
        project.config["declared_backends"][f"tenferro-{name}"] = {}
    project.configure()
    library = repository.folder / "crates/cpu/src/lib.rs"
    write(library, library.read_text().replace("pub fn sum", "pub fn total"))

    said = project.bench("adapter", status=1).stdout
    assert "elementwise  compiles and passes: 1 of 1 row passed\n" in said
    assert "reduction    does not compile\n      error[E0425]: cannot find function `sum`" in said

    mine, original = project.base / "my adapter", (NATIVE / REDUCTION).read_text()
    write(mine / "adapter.yaml", f"base: {NATIVE}")
    write(mine / REDUCTION, original.replace("tenferro_cpu::sum", "tenferro_cpu::total"))
    assert "reduction    compiles and passes" in project.bench("adapter", mine).stdout

    write(mine / REDUCTION, original.replace("tenferro_cpu::sum", "2.0 * tenferro_cpu::total"))
    said = project.bench("adapter", mine, status=1).stdout
    assert "reduction    compiles, and fails: 0 of 1 row passed. s on tenferro: " in said

    write(mine / "src/main.rs", "fn main() { missing() }")
    assert "cannot find function `missing`" in project.bench("adapter", mine, status=1).stderr


def test_a_file_comes_from_the_nearest_folder_that_has_it(tmp_path):
    write(tmp_path / "newer/adapter.yaml", "Base: ../new")
    write(tmp_path / "new/adapter.yaml", "base: engines")
    for name in ("newer/src/eager.rs", "new/src/eager.rs", "new/src/routes.rs"):
        write(tmp_path / name, "")
    found = adapter_files(tmp_path / "newer")
    owners = {"eager": "newer", "routes": "new", "cuda": "engines", "calls": "cases"}
    assert {name: found[f"src/{name}.rs"].parents[1].name for name in owners} == owners
    assert "adapter.yaml" not in found


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("base: engine", "did you mean 'engines'"),
        ("base: .", "its own base"),
        ("bsae: engines", "did you mean 'base'"),
        ("base: cases", "has no Cargo.toml"),
        (None, "no adapter.yaml that names a base"),
    ],
)
def test_a_wrong_base_is_refused_with_its_cause(tmp_path, text, cause):
    if text:
        write(tmp_path / "adapter.yaml", text)
    with pytest.raises(UserError, match=cause):
        find_adapters([str(tmp_path)], ("native",))


def test_two_backends_differ_only_in_their_adapter(project):
    project.use_native_standin()
    write(project.base / "mine/adapter.yaml", f"base: {NATIVE}")
    write(
        project.base / "mine" / REDUCTION, "const _: () = ();\n" + (NATIVE / REDUCTION).read_text()
    )
    project.config["declared_backends"]["ported"] = {"adapter": str(project.base / "mine")}
    config = load_config([], project.config)
    ours, theirs = (
        Backends(config).resolve(name, config.targets["local"]).recipe
        for name in ("tenferro", "ported")
    )
    assert (ours.adapter, theirs.adapter) == (NATIVE, project.base / "mine")
    assert ours.worker != theirs.worker

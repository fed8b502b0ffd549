"""A side is its own commit, built as its user's `cargo bench` would build it."""

import os
import random
import shutil
import subprocess

import pytest

from bench_workspace import PACKAGE, PLAIN, SOURCES, WORK, bench_of
from support import git, write
from tenferro_bench.build.toolchain import find_toolchain

PINNED = find_toolchain("pinned").bin
CHANNELS = {
    "crates/spinner/for_script.txt": "{}",
    "crates/spinner/for_output.txt": "{}",
    "crates/spinner/for_macro.txt": "{}",
    "crates/spinner/at_run_time.txt": "{}",
    "crates/spinner/tables/{}.txt": "",
    "crates/spinner/src/main.rs": 'fn main() {{ print!("{}") }}',
    "far/for_script.txt": "{}",
    ".cargo/config.toml": '[env]\nWORD = "{}"\n',
}
"""The ways in which a commit reaches what the bench `facts` says. Cargo knows of few."""


def plain_cargo(workspace, commit):
    clone = workspace.project.base / "clone"
    shutil.rmtree(clone, ignore_errors=True)
    git(workspace.folder, "clone", "--quiet", ".", clone)
    git(clone, "checkout", "--quiet", commit)
    env = os.environ | {"PATH": f"{PINNED}:{os.environ['PATH']}", "CARGO_HOME": f"{clone}.home"}
    command = [PINNED / "cargo", "bench", "--quiet", "--package", "spinner", "--bench", "facts"]
    subprocess.run(command, cwd=clone, env=env, check=True, capture_output=True)


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 12))]
)
def test_what_a_side_compiles_starts_and_reads_is_what_plain_cargo_gives(workspace, project, seed):
    chance, journal = random.Random(seed), project.base / "facts"
    own_paths = seed % 2 == 0
    macros = workspace.folder / "crates/macros"
    write(macros / "Cargo.toml", PACKAGE.format("macros", "1.0.0") + "[lib]\nproc-macro = true\n")
    for name, path in [
        ("macros", macros / "src/lib.rs"),
        ("script", workspace.package / "build.rs"),
    ]:
        write(path, (SOURCES / f"facts/{name}.rs").read_text())
    workspace.set_cost(10, (SOURCES / "facts/library.rs").read_text())
    features = f"[features]\npaths = []\ndefault = {['paths'] * own_paths}\n"
    dependency = '[dependencies]\nmacros = { path = "../macros" }\n'
    workspace.append(workspace.package / "Cargo.toml", features + dependency)
    source = (SOURCES / "facts/bench.rs").read_text().replace("JOURNAL", str(journal))
    workspace.write_bench("facts", source)

    def said():
        lines = set(journal.read_text().splitlines())
        journal.unlink()
        return lines

    used = [n for n in CHANNELS if own_paths or not any(w in n for w in ("main", "tables", "_run"))]
    truth = {}
    for number in range(4):
        for name in chance.sample(used, 2) if number else used:
            write(workspace.folder / name.format(number), CHANNELS[name].format(f"v{number}"))
        plain_cargo(workspace, commit := workspace.commit())
        (truth[commit],) = said()
    order = chance.sample(list(truth), len(truth))
    for pair in (order[:2], order[2:], order[1:3]):
        workspace.run("compare", *pair, "--threshold", 900, "--budget", 1e-9)
        assert said() == {truth[commit] for commit in pair}


def test_a_commit_compiles_only_its_own_crate_and_the_users_of_that(workspace, project):
    dependency = '[dependencies]\nother = { path = "../other" }\n'
    workspace.append(workspace.package / "Cargo.toml", dependency)
    workspace.write_bench("plain", PLAIN)
    times = set()
    for cost in (10, 11):
        workspace.set_cost(cost)
        write(workspace.folder / "README.md", str(cost))
        workspace.commit()
        workspace.run("list")
        (library,) = project.base.glob("cache/cargo/*/target/release/deps/libother-*.rlib")
        times.add(library.stat().st_mtime_ns)
    assert len(times) == 1


def test_rustflags_and_default_features_count_and_are_recorded(workspace, project):
    workspace.append(workspace.package / "Cargo.toml", '[features]\ndefault = ["x"]\nx = []\n')
    name = '&format!("{} {}", cfg!(wide), cfg!(feature = "x"))'
    workspace.write_bench("plain", bench_of(NAME=WORK).replace('"NAME"', name))
    workspace.commit()
    assert workspace.run("list").stdout == "false true\n"
    project.env["RUSTFLAGS"] = "--cfg wide"
    page, rows = workspace.compare("main", "main", "--no-default-features", "--budget", 1e-9)
    assert list(rows) == ["true false"]
    assert "--cfg wide" in page and "no default features" in page


@pytest.fixture
def rustup(workspace, project):
    """Its toolchain `slow` gives every crate the cfg of that name. Config names none."""
    for name, flag in (("quick", ""), ("slow", "--cfg=slow")):
        folder = project.base / "toolchains" / name / "bin"
        own = f'[ "$*" = "--print sysroot" ] && exec echo "{folder.parent}"\n'
        own += f'"{PINNED}/rustc" "$@" {flag} || exit\n[ "$*" != -vV ] || echo "name: {name}"'
        write(folder / "rustc", f"#!/bin/sh\n{own}\n")
        (folder / "rustc").chmod(0o755)
        (folder / "cargo").symlink_to(PINNED / "cargo")
    script = (
        f'cd "{project.base}/toolchains"; [ $1 = which ] && echo "$PWD/${{2#*=}}/bin/rustc" || ls'
    )
    write(project.base / "bin/rustup", f"#!/bin/sh\n{script}\n")
    (project.base / "bin/rustup").chmod(0o755)
    project.env["PATH"] = f"{project.base}/bin:{project.env['PATH']}"
    project.env.pop("RUSTUP_TOOLCHAIN", None)
    (project.base / "cache/envs").mkdir(parents=True)
    (project.base / "cache/envs" / PINNED.parent.name).symlink_to(PINNED.parent)
    project.configure(rust={})
    workspace.write_bench("plain", bench_of(work="spinner::spin(if cfg!(slow) { 30 } else { 10 })"))
    for name in ("quick", "slow", "nightly-1999-01-01"):
        write(workspace.folder / "rust-toolchain.toml", f'[toolchain]\nchannel = "{name}"\n')
        workspace.commit()


def test_each_side_has_its_own_toolchain_unless_config_names_one(rustup, workspace, project):
    assert workspace.compare("main~2", "main~1", status=1)[1]["work"]["verdict"] == "slower"
    page, _ = workspace.compare("main~1", "main", "--threshold", 100)
    assert "pinned Rust" in page and "nightly-1999-01-01 is not installed" in page
    project.configure(rust={"toolchain": "slow"})
    workspace.compare("main~2", "main~1", "--threshold", 100)
    project.configure(rust={"toolchain": "slo"})
    assert "rust.toolchain" in workspace.run("compare", "main~2", "main", "-n", status=2).stderr


def test_a_build_outlives_the_clone_that_it_came_from(workspace, project):
    workspace.write_bench("plain", bench_of(work="spinner::work()"))
    workspace.commit()
    workspace.run("list")
    workspace.folder = workspace.folder.rename(project.base / "moved")
    assert workspace.run("list").stdout == "work\n"

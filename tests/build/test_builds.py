"""One build a commit, in a cache that several commands share."""

import json
import shutil
from pathlib import Path

import pytest

from support import TESTS, needs_lld, write
from tenferro_bench.build import link_orders
from tenferro_bench.host import locks
from tenferro_bench.store.comparisons import read_pairs
from tenferro_bench.workflow.rules.aggregate import run as run_aggregate

ONE = ["--suite", "toy/one"]


@pytest.fixture
def repository(project):
    return project.use_native_standin()


def linked(project):
    return list(project.base.glob("cache/builds/*/layouts/*"))


def stored_pairs(project, done):
    run = project.rows(done.stdout.splitlines()[-1])[0]["run"]
    return read_pairs(run, project.folder / "data/results")


@needs_lld
def test_all_commands_share_one_build_and_only_the_link_order_in_use_are_linked(
    project, repository
):
    project.bench("run", "toy/one")
    repository.commit("second", slowdown=30)
    project.bench("run", "toy/one")
    assert project.compiled().count("worker") == 2
    assert not linked(project)
    shared = {
        p.name.split("-")[0]: p.stat().st_nlink for p in project.base.glob("cache/builds/**/*.rlib")
    }
    assert (shared["libstd"], shared["libtenferro_cpu"]) == (2, 1)

    done = project.bench("compare", "main~1", "main", *ONE, status=1)
    used = {seed for row in stored_pairs(project, done).rows for two in row.layouts for seed in two}
    assert used == {int(layout.name) for layout in linked(project)}
    project.bench("bisect", "main~1", "main", *ONE, "--cases", "add_8")
    project.bench("calibrate", *ONE, "--runs", 1)
    project.bench("profile", "add_8", "--seconds", 0.01)
    assert project.compiled() == []
    assert len(list(project.base.glob("cache/builds/*"))) == 2


def test_a_comparison_on_a_fallback_adapter_is_measured_once(project, repository):
    shutil.copytree(TESTS / "standin/native", misfit := project.base / "misfit")
    write(misfit / "src/main.rs", "not Rust")
    rust = project.config["rust"]
    project.configure(rust=rust | {"adapter": [str(misfit), rust["adapter"]], "optimised": False})
    command = ["compare", "main", "main", *ONE, "--budget", 1e-9]
    project.bench(*command)
    stored = project.stored()
    project.bench(*command)
    assert project.stored() == stored

    # With no fallback, the rows of the other adapter are no answer.
    project.configure(rust=project.config["rust"] | {"adapter": str(misfit)})
    assert "the build failed" in project.bench(*command, status=1).stderr


def test_two_commits_get_the_same_crates_unless_one_changes_its_own_lock(project, repository):
    def publish(version):
        crate = project.base / f"registry/helper-{version}"
        write(crate / "Cargo.toml", f'[package]\nname = "helper"\nversion = "{version}"\n')
        write(crate / "src/lib.rs", "")
        write(crate / ".cargo-checksum.json", json.dumps({"files": {}, "package": "0" * 64}))

    def changed_crates():
        done = project.bench("compare", "main~1", "main", *ONE, "--budget", 1e-9)
        return stored_pairs(project, done).run.crates

    sources = f'crates-io.replace-with = "own"\nown.directory = "{project.base}/registry"'
    write(project.base / "cargo home/config.toml", f"[source]\n{sources}\n")
    project.env["CARGO_HOME"] = str(project.base / "cargo home")
    project.configure(rust=project.config["rust"] | {"optimised": False})
    manifest = repository.folder / "crates/cpu/Cargo.toml"
    write(manifest, manifest.read_text() + 'helper = "1"\n')
    publish("1.0.0")
    repository.commit("with a dependency")
    project.bench("run", "toy/one", "--effort", "check")

    publish("1.1.0")
    write(manifest, manifest.read_text() + "[features]\nnew = []\n")
    repository.commit("with another manifest")
    assert changed_crates() == {}
    write(repository.folder / "Cargo.lock", "version = 4\n")
    repository.commit("with a lock file")
    assert changed_crates() == {"helper": ("1.0.0", "1.1.0")}


def test_making_room_spares_every_build_and_the_link_order_in_use(tmp_path, monkeypatch):
    monkeypatch.setenv("TENFERRO_BENCH_CACHE", str(tmp_path))
    builds = [tmp_path / f"builds/{number}" for number in range(5)]
    for build in builds:
        write(build / "worker", "")
        write(build / "layouts/1", "")
    with link_orders.LinkOrders(builds[0], replacing=False):
        link_orders.remove_old(spare=0)
    assert [(build / "layouts/1").exists() for build in builds] == [True] + [False] * 4
    assert all((build / "worker").exists() for build in builds)


def test_clean_waits_for_a_command_that_is_between_its_jobs(project, repository, monkeypatch):
    def aggregate(*paths: Path):
        project.apart = True
        cleaning.append(project.start("tenferro_bench.cli", "clean"))
        assert "Waiting for the commands that use the cache" in cleaning[0].stderr.readline()
        assert list(project.base.glob("cache/builds/*/worker"))
        return run_aggregate(*paths)

    cleaning = []
    monkeypatch.setattr("tenferro_bench.workflow.rules.aggregate.run", aggregate)
    project.snakemake("-j1", "result/lab/toy/one.md")
    project.finish(cleaning[0])
    assert not (project.base / "cache/builds").exists()


def test_a_build_waits_for_one_under_another_hosts_lock(project, repository):
    project.bench("run", "toy/one", "--effort", "scan")
    (build_directory,) = project.base.glob("cache/cargo/*/source")
    repository.commit("second")
    with locks.hold(build_directory.with_name("lock"), "nobody"):
        process = project.start("tenferro_bench.cli", "run", "toy/one", "--effort", "scan")
        assert any("Waiting for another build in this cache" in said for said in process.stderr)
        assert '"first"' in (build_directory / "crates/cpu/src/lib.rs").read_text()
    project.finish(process)

"""`explain`, with real Valgrind on crates that cargo really builds."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bench_workspace import SOURCES, Workspace, bench_of
from support import ROOT, add_case, git, needs_masks, require, write
from tenferro_bench.build.profilers import Inferno
from tenferro_bench.build.toolchain import find_toolchain

pytestmark = needs_masks
LIBRARY = (SOURCES / "work.rs").read_text()
COPY = "black_box((0..600_u64).map(black_box).collect::<Vec<_>>());"
OTHERS = """
    c.bench_function("set up", |b| {
        b.iter_batched(spinner::work, |_| spinner::steps(500), criterion::BatchSize::PerIteration)
    });
    c.bench_function("thread", |b| b.iter(|| std::thread::scope(|scope| {
        scope.spawn(|| (0..200).map(|_| spinner::work()).sum::<u64>());
    })));
"""


@pytest.fixture(autouse=True)
def tools(project):
    require("valgrind")
    (inferno := Inferno(kind="inferno", toolchain=find_toolchain("pinned"))).install()
    (project.base / "cache/envs").mkdir(parents=True)
    (project.base / "cache/envs" / inferno.key).symlink_to(inferno.folder)


@pytest.fixture
def workspace(project):
    made = Workspace(project)
    made.write_bench("all", bench_of(work="spinner::work()").replace("; }", f";{OTHERS}}}", 1))
    commit(made, "first")
    return made


def commit(workspace, subject, **more):
    library = LIBRARY
    for function, code in more.items():
        library = library.replace(f"// More of {function}.", code)
    write(workspace.package / "src/lib.rs", library)
    return workspace.commit(subject)


def explain(workspace, *arguments, case="work", status=0):
    done = workspace.run(
        "explain", *arguments, "--cases", case, "--csv", "causes.csv", status=status
    )
    return workspace.project.rows("causes.csv"), done.stderr + done.stdout


def test_an_inlined_function_is_blamed_at_its_line_and_the_commands_repeat_it(project, workspace):
    commit(workspace, "copy", prepare=COPY)
    suggested = workspace.run("compare", "HEAD~1", "HEAD", "--cases", "work", status=1).stderr
    timed = {path: path.read_bytes() for path in project.base.glob("cache/builds/*/worker")}
    assert "explain 'HEAD~1' HEAD" in suggested.splitlines()[-1]

    (first,), said = explain(workspace, "HEAD~1", "HEAD")
    line = LIBRARY.splitlines().index("    // More of prepare.") + 1
    assert (first["function"], first["caller"]) == ("spinner::prepare", "spinner::work")
    assert (first["source"], first["method"]) == (f"crates/spinner/src/lib.rs:{line}", "callgrind")
    assert float(first["delta_ns"]) > 0
    assert float(first["candidate_count"]) - float(first["baseline_count"]) > 600
    assert "Per call: 0 → 1 allocations, 0 → 4,800 bytes" in said
    assert all(path.read_bytes() == content for path, content in timed.items())

    page = Path(said.splitlines()[-1])
    assert "spinner::prepare" in project.text(page.with_suffix(".svg"))
    commands = [line for line in said.splitlines() if "callgrind.out" in line]
    script = "\n".join(["set -e", *commands[2:]])
    again = subprocess.run(["bash", "-c", script], cwd=project.base, capture_output=True, text=True)
    assert "spinner::steps" in again.stdout, again.stderr


def test_only_the_timed_region_counts_and_on_every_thread(workspace):
    commit(workspace, "copy", prepare=COPY)
    rows, said = explain(workspace, "HEAD~1", "HEAD", case="set up")
    assert not rows, said
    rows, _ = explain(workspace, "HEAD~1", "HEAD", case="thread")
    assert rows[0]["function"] == "spinner::prepare"


def test_a_build_against_itself_blames_nothing(workspace):
    rows, said = explain(workspace, "HEAD", "HEAD")
    assert not rows
    assert "no function's count differs" in said


def test_waiting_is_not_blamed_on_a_function(workspace):
    commit(workspace, "wait", work="std::thread::sleep(std::time::Duration::from_micros(500));")
    assert "THAT EXPLAINS LITTLE" in explain(workspace, "HEAD~1", "HEAD")[1]


def without_valgrind(project):
    """The pinned one cannot be installed, and PATH has all the host's programs but it."""
    write(project.folder / "envs/valgrind.yaml", "{another-platform: []}")
    (folder := project.base / "bin").mkdir()
    for name in ("git", "cc", "sh", "ld", "as", "addr2line"):
        (folder / name).symlink_to(shutil.which(name))
    project.env["PATH"] = os.fspath(folder)


def test_with_no_valgrind_it_samples_and_names_what_to_install(project, workspace):
    without_valgrind(project)
    commit(workspace, "copy", prepare=COPY.replace("600", "6000"))
    rows, said = explain(workspace, "HEAD~1", "HEAD")
    assert (rows[0]["function"], rows[0]["method"]) == ("spinner::prepare", "sampling")
    assert "install the package `valgrind`" in said


def test_sampling_does_not_slow_the_allocations_that_it_samples(project, workspace):
    without_valgrind(project)
    commit(workspace, "boxes", prepare="for _ in 0..2000 { black_box(Box::new(1_u8)); }")
    said = explain(workspace, "HEAD~1", "HEAD")[1]
    assert 50 < int(re.search(r"account for (\d+)% of the change in time", said)[1]) < 200


def test_compare_and_bisect_add_the_cause_to_the_report_and_the_short_form(project, workspace):
    commit(workspace, "harmless", work="// A remark.")
    commit(workspace, "the copy", prepare=COPY)
    done = workspace.run("bisect", "HEAD~2", "HEAD", "--cases", "work", "--explain")
    assert done.stdout.splitlines()[1].endswith(" the copy")
    report = Path(done.stdout.splitlines()[-1])
    for text in (project.text(report), project.text(report.with_suffix(".comment.md"))):
        assert "The cause of work: slower" in text
        assert "spinner::prepare" in text
    assert str(project.base) not in project.text(report.with_suffix(".json"))

    done = workspace.run("compare", "HEAD~2", "HEAD~1", "--cases", "work", "--explain")
    assert "Profiling" not in done.stderr


def test_a_dependency_that_moved_is_named_and_blamed(project, workspace):
    dependency = project.base / "dependency"
    write(
        dependency / "Cargo.toml", '[package]\nname = "helper"\nversion = "1.0.0"\nedition = "2024"'
    )
    git(dependency, "init", "--quiet", "--initial-branch", "main")
    manifest = workspace.package / "Cargo.toml"
    workspace.append(manifest, f'[dependencies]\nhelper = {{ git = "{dependency.as_uri()}" }}\n')
    write(workspace.package / "src/lib.rs", "pub use helper::*;")
    tools = find_toolchain("pinned").bin
    env = os.environ | {"RUSTC": str(tools / "rustc"), "CARGO_HOME": str(project.base / "cargo")}
    for library in (LIBRARY, LIBRARY.replace("// More of prepare.", COPY)):
        write(dependency / "src/lib.rs", library)
        git(dependency, "add", "--all")
        git(dependency, "commit", "--quiet", "--message", "a change")
        subprocess.run([tools / "cargo", "update"], cwd=workspace.folder, env=env, check=True)
        workspace.commit("update")
    done = workspace.run("bisect", "HEAD~1", "HEAD", "--cases", "work", "--explain")
    assert "That commit changed only the lock file: helper 1.0.0 " in done.stdout
    assert "helper::prepare" in done.stderr


def test_a_suites_case_is_explained_and_with_no_profiler_the_mend_is_named(project):
    repository = project.use_native_standin()
    for more in ("", COPY):
        library = LIBRARY.replace("// More of prepare.", more) + (
            "pub fn add(a: &[f64], b: &[f64]) -> Vec<f64> "
            "{ black_box(work()); a.iter().zip(b).map(|(x, y)| x + y).collect() }\n"
            "pub fn sum(values: &[f64]) -> f64 { values.iter().sum() }\n"
        )
        write(repository.folder / "crates/cpu/src/lib.rs", library)
        git(repository.folder, "commit", "--quiet", "--all", "--message", "work")
    command = ["explain", "HEAD~1", "HEAD", "--cases", "add_8"]
    assert (
        project.rows(project.bench(*command).stdout.strip())[0]["function"]
        == "tenferro_cpu::prepare"
    )

    without_valgrind(project)
    assert "install the package `valgrind`" in project.bench(*command, "--fresh", status=3).stderr
    assert (
        "`profile` runs any worker"
        in project.bench("explain", "alpha", "beta", "--cases", "add_8", status=2).stderr
    )


def test_a_night_ends_with_the_commit_the_function_and_its_flame_graph(project, workspace):
    culprit = commit(workspace, "copy", prepare=COPY)
    *_, path = workspace.run("watch", "--cases", "work", status=1).stdout.splitlines()
    text = project.text(path)
    assert f"with {culprit[:12]} copy" in text and "| spinner::prepare " in text
    (case,) = project.folder.glob("site/reports/trial/local/criterion/*/????????????????.html")
    assert "A differential flame graph" in case.read_text("utf-8")
    assert "spinner::prepare" in project.text(Path(path).with_suffix(".svg"))


@pytest.mark.parametrize("origin", ["wheel", "git URL"])
def test_an_install_compares_gates_explains_and_pairs_outside_the_checkout(
    project, workspace, origin
):
    source, installed = project.folder, project.base / "installed"
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    for words in (["init", "-q"], ["add", "--all"], ["commit", "-qm", "all"]):
        git(source, *words)
    wanted = source if origin == "wheel" else f"tenferro-bench @ git+{source.as_uri()}"
    uv = [sys.executable, "-m", "uv", "pip", "install", "--python", sys.executable, "--offline"]
    options = ["--no-cache", "--no-deps", "--no-build-isolation", "--target", installed]
    subprocess.run([*uv, *options, wanted], check=True)
    shutil.rmtree(source)
    project.env["PYTHONPATH"], project.apart = str(installed), True
    project.folder = project.base / "an empty földer, #1"
    suite = {"backends": ["alpha", "beta"], "cases": [add_case(4, "a,[b]")]}
    write(project.folder / "my suite.yaml", json.dumps(suite))
    write(project.folder / "config/config.yaml", "allocation_limit: 0")

    git(workspace.folder, "checkout", "-qb", "fix/a+b@é")
    commit(workspace, "copy", prepare=COPY)
    gated = ["main...fix/a+b@é", "--cases", "work", "--threshold", "900%"]
    assert "1 over the limit on allocations" in workspace.run("compare", *gated, status=1).stderr
    assert explain(workspace, "main..HEAD")[0][0]["function"] == "spinner::prepare"
    paired = ["my suite.yaml", "--paired", "--budget", 1, "--cases", "a,[b]"]
    report = project.bench("run", *paired).stdout.strip()
    assert project.rows(report)[0]["ratio_paired"] == "True"
    project.bench("site", "--trials")

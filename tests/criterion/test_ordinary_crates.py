"""What `cargo bench` runs, `--bench` runs. Inside a crate it needs no setting."""

import html
import re
import shutil
import subprocess
from contextlib import chdir

import pytest

import tenferro_bench
from bench_workspace import PACKAGE, PLAIN, WORK, bench_of, verdicts
from stored_results import store_watch
from support import git, write
from tenferro_bench.model.public import LOCAL
from tenferro_bench.model.run import Source

QUICKLY = ("--threshold", 900, "--budget", 1e-9)
BEFORE = {
    "a lock": 'let f = std::fs::File::create("BASE/held").unwrap(); f.try_lock().unwrap();',
    "json on stdout": 'println!("{{\\"ns\\": 1}}"); print!("no end");',
    "a fixture": """
        struct Left(String);
        impl Drop for Left { fn drop(&mut self) { std::fs::remove_file(&self.0).unwrap() } }
        let left = Left(format!("BASE/left-{}", std::process::id()));
        std::fs::write(&left.0, "").unwrap();""",
    "cargo's variables": 'assert!(std::env::var("CARGO_PKG_NAME").unwrap() == "spinner");',
}


@pytest.mark.parametrize("kind", BEFORE)
def test_what_a_bench_does_around_its_loops_is_its_own(workspace, project, kind):
    before = BEFORE[kind].replace("BASE", str(project.base))
    workspace.write_bench("plain", bench_of(work=WORK).replace("c.bench", f"{before} c.bench"))
    workspace.commit()
    workspace.set_cost(20)
    workspace.commit()
    assert verdicts(workspace.compare("main~1", "main", status=1)[1]) == {"work": "slower"}
    assert not list(project.base.glob("left-*"))


@pytest.mark.parametrize("part", ["std::process::id()", 'env!("CARGO_MANIFEST_DIR")'])
def test_an_id_that_varies_is_matched_and_names_no_folder(workspace, project, part):
    name = f'&format!("parse/{{}}", {part})'
    workspace.write_bench("plain", bench_of(NAME=WORK).replace('"NAME"', name))
    workspace.commit()
    workspace.set_cost(20)
    workspace.commit()
    page, rows = workspace.compare("main~1", "main", status=1)
    assert list(verdicts(rows).values()) == ["slower"] and str(project.base) not in page


def test_criterion_may_come_through_a_helper_under_the_repositorys_lints(workspace):
    manifest, helper = workspace.package / "Cargo.toml", workspace.folder / "crates/harness"
    own, _, criterion = manifest.read_text().partition("[dev-dependencies]")
    write(helper / "Cargo.toml", f"{PACKAGE.format('harness', '1.0.0')}[dependencies]{criterion}")
    write(helper / "src/lib.rs", "//! It.\npub use criterion::*;")
    write(manifest, f'{own}[dev-dependencies]\nharness = {{ path = "../harness" }}\n')
    write(workspace.folder / ".cargo/config.toml", '[build]\nrustflags = ["-Funsafe-code"]\n')
    lints = "//! It.\n#![deny(missing_docs)]\n"
    workspace.write_bench("plain", lints + PLAIN.replace("criterion::", "harness::"))
    workspace.commit()
    assert workspace.run("list").stdout == "work\nsteady\n"


def test_a_bench_may_need_another_version_of_its_own_package(workspace, project):
    write((old := project.base / "old") / "Cargo.toml", PACKAGE.format("spinner", "1.0.0"))
    write(old / "src/lib.rs", "")
    for words in (["init", "-q"], ["add", "--all"], ["commit", "-qm", "all"]):
        git(old, *words)
    dependency = f'old = {{ package = "spinner", git = "{old.as_uri()}" }}\n'
    workspace.append(workspace.package / "Cargo.toml", dependency)
    workspace.write_bench("plain", PLAIN)
    workspace.commit()
    assert workspace.run("list").stdout == "work\nsteady\n"


def test_a_side_that_is_far_slower_is_not_given_the_others_number_of_calls(workspace, project):
    calls = project.base / "calls"
    count = f'std::fs::File::options().append(true).open("{calls}").unwrap()'
    count = f'std::io::Write::write_all(&mut {count}, b".").unwrap()'
    write(calls, "")
    for body in (f"{count}; spin(110_000)", "spin(300)"):
        workspace.set_cost(10, f"pub fn parse() {{ {body} }}")
        workspace.write_bench("plain", bench_of(work="spinner::parse()"))
        workspace.commit()
    assert verdicts(workspace.compare("main~1", "main")[1]) == {"work": "faster"}
    assert calls.stat().st_size < 80


def test_another_harness_is_named_before_any_build_and_costs_only_itself(workspace, project):
    write(workspace.package / "benches/old.rs", "#![feature(test)]\n#[bench]\nfn f() {}")
    workspace.write_bench("other", "fn main() { divan::main() }")
    workspace.commit()
    said = workspace.run("compare", "main", "main", "-n", status=2).stderr
    assert "old does not use criterion, but `#[bench]`" in said and "but divan" in said
    workspace.write_bench("plain", PLAIN)
    workspace.commit()
    plan = workspace.run("compare", "main", "main", "-n").stderr
    assert "Build spinner/plain of my repo at" in plan and len(plan.splitlines()) < 8
    assert not list(project.base.glob("cache/cargo/*/target"))
    page, rows = workspace.compare("main", "main", "--exclude", "steady", *QUICKLY)
    assert list(rows) == ["work"] and "but divan" in page


def test_a_regressions_commands_work_for_a_crate_that_is_not_tenferro(workspace, project):
    workspace.write_bench("plain", PLAIN)
    workspace.commit()
    workspace.set_cost(20)
    workspace.commit()
    commits = git(workspace.folder, "rev-parse", "HEAD~1", "HEAD").split()
    sides = [Source(origin=LOCAL, commit=each, name="my repo") for each in commits]
    row = {"suite": "spinner/plain", "case": "work", "backend": "criterion", "threads": None}
    with chdir(project.folder):
        store_watch("lab", row, *sides, ["new"])
    project.bench("site")
    (page,) = project.folder.glob("site/reports/lab/watch/*/1.html")
    commands = re.findall(r"<pre>\S*bench (.*?)</pre>", page.read_text("utf-8"))
    assert [each.split()[0] for each in commands] == ["compare", "explain"]
    for command in map(html.unescape, commands):
        printed, env = f"printf '%s\\0' {command}", {"REPO": str(workspace.folder)}
        words = subprocess.check_output(printed, shell=True, env=env, text=True)
        plan = project.bench(*words.split("\0")[:-1], "-n")
        assert "spinner/plain of my repo" in plan.stderr and "tenferro" not in command
        assert f"{commits[0][:12]}..{commits[1][:12]}" in plan.stdout


@pytest.fixture
def inside(workspace, project):
    """The user stands in the package. The crate has files by the names of ours."""
    for folder in (workspace.folder, workspace.package):
        write(folder / "config/config.yaml", "database: {port: 5432}")
    workspace.write_bench("plain", PLAIN)
    workspace.commit()
    write(
        project.folder / "config/config.yaml",
        (tenferro_bench.BUNDLED / "config/config.yaml").read_text(),
    )
    write(project.folder / "config/targets.yaml", "targets: {local: {}}")
    write(project.base / "mine.yaml", f"rust: {project.config['rust']}")
    project.stands_in = workspace.package
    return ["--config-file", "../../../mine.yaml"]


def test_inside_a_crate_the_working_tree_is_the_candidate_and_stays_clean(
    workspace, project, inside
):
    workspace.set_cost(20)
    done = project.bench("compare", "main", "--bench", "*", *inside, "--csv", "rows.csv", status=1)
    report = done.stdout.strip()
    assert (
        report.startswith("../../.tenferro-bench/result/") and (workspace.package / report).exists()
    )
    assert project.verdicts(workspace.package / "rows.csv")["work"] == "slower"
    (workspace.package / "rows.csv").unlink()
    assert git(workspace.folder, "status", "--short") == "M crates/spinner/src/lib.rs"

    project.bench("site", "--trials")
    pages = [
        *(workspace.folder / ".tenferro-bench").glob("site/**/*.html"),
        workspace.package / report,
    ]
    text = "".join(page.read_text("utf-8") for page in pages)
    assert "my repo" in text and "tenferro-bench compare " in text
    assert not [word for word in ("tenferro-rs", "./bench", "tenferro behind") if word in text]
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(workspace.folder)
        assert set(tenferro_bench.load("comparisons").case) == {"work", "steady"}


def test_a_folder_of_a_crate_that_holds_our_results_is_used_as_it_is(workspace, project):
    git(project.base, "init", "--quiet")
    write(project.base / "Cargo.toml", "")
    project.bench("run", "toy/one")
    project.stands_in = project.base / "benchmarks"
    shutil.copytree(project.folder / "data", project.stands_in / "data")
    project.bench("report", "--table", "measurements", "--csv", "all.csv")
    assert len(project.rows(project.stands_in / "all.csv")) == 2
    assert not (project.base / ".tenferro-bench").exists()


def test_the_keys_repo_and_bench_stand_for_their_flags(workspace, project):
    workspace.write_bench("plain", PLAIN)
    workspace.commit()
    write(project.folder / "more.yaml", f"Repo: {workspace.folder}\nbench: plain")
    plan = project.bench("compare", "main", "main", "-n", "--config-file", "more.yaml")
    (page,) = plan.stdout.splitlines()
    assert page.endswith("/criterion/plain.md") and len(plan.stderr.splitlines()) < 8
    project.configure(repo=str(workspace.folder))
    assert "keep one" in project.bench("list", status=2).stderr


def test_inside_a_crate_no_setting_takes_the_working_trees_place_or_shows_git_our_files(
    workspace, project, inside
):
    own = f"repo: {workspace.folder}@main\nexclude: [of another target]"
    write(workspace.folder / ".tenferro-bench/config/config.yaml", own)
    workspace.set_cost(20)
    said = project.bench("compare", "main", "--bench", "*", *inside, status=1).stderr
    assert "no id of these benches matches 'of another target'" in said
    project.bench("site", "--trials")
    assert git(workspace.folder, "status", "--short") == "M crates/spinner/src/lib.rs"

"""`--bench`: a repository's own criterion benches, which cargo really builds."""

import shlex
import subprocess

import pytest

from bench_workspace import PLAIN, WORK, bench_of, verdicts
from support import git, write


def test_each_loop_has_in_its_clock_what_criterion_has(workspace):
    workspace.write_bench("loops")
    workspace.commit()
    page, rows = workspace.compare("main", "main", "--budget", "1")
    call, input_drop, output_drop, reported = 10, 20, 40, 160
    assert {case: float(row["baseline_ns"]) / 1000 for case, row in rows.items()} == pytest.approx(
        {
            "iter": call + output_drop,
            "iter_batched": call + input_drop,
            "iter_batched_ref": call,
            "iter_with_setup": call + input_drop,
            "iter_with_large_drop": call,
            "iter_custom": reported,
            "async": call + output_drop,
            "on another thread": call + output_drop,
            "rate/bytes/50": 50,
            "rate/items/50": 50,
        },
        rel=0.3,
    )
    for case, amount, unit in (("rate/bytes/50", 500, "bytes"), ("rate/items/50", 5, "elements")):
        row = rows[case]
        assert row["throughput_unit"] == unit
        assert float(row["baseline_per_s"]) == pytest.approx(
            amount * 1e9 / float(row["baseline_ns"])
        )
    assert rows["iter"]["baseline_per_s"] == rows["iter"]["threads"] == ""
    assert "candidate's throughput" in page
    assert "not checked against a reference" in page
    assert "checked against NumPy" not in page


def test_what_goes_wrong_in_one_id_costs_only_that_id(workspace, project):
    workspace.write_bench("mishaps")
    workspace.commit()
    project.configure(timeout_s=1)
    page, rows = workspace.compare("main", "main", "--budget", "1")
    lost = {case: (row["verdict"], row["reason"]) for case, row in rows.items() if row["reason"]}
    for case, verdict, cause in [
        ("panics", "failed", "out of range"),
        ("hangs", "failed", "1 s"),
        ("aborts", "failed", "signal 6"),
        ("asserts afterwards", "failed", "a wrong sum"),
        ("no loop", "failed", "never calls"),
        ("cycles", "unsupported", "custom measurement"),
    ]:
        assert lost[case][0] == verdict
        assert cause in lost.pop(case)[1]
    assert not lost
    timed = [case for case, row in rows.items() if row["ratio"]]
    assert timed == ["twice", "twice #2", '../a, "b" | <i>é</i>']
    assert "<i>" not in page


def test_uncommitted_edits_count_and_the_checkout_is_only_read(workspace, project):
    workspace.write_bench("plain", PLAIN)
    workspace.commit()
    workspace.set_cost(15)
    before = workspace.files()
    page, rows = workspace.compare("main", workspace.folder, status=1)
    assert rows["work"]["verdict"] == "slower"
    assert float(rows["work"]["ratio"]) == pytest.approx(1.5, rel=0.1)
    assert rows["steady"]["verdict"] != "slower"
    assert rows["work"]["trial"]
    assert workspace.files() == before
    assert str(project.base) not in page

    stored = project.stored()
    assert workspace.compare("main", workspace.folder, status=1) == (page, rows)
    assert project.stored() == stored
    project.bench("report", "--table", "comparisons", "--csv", "all.csv")
    assert project.verdicts("all.csv") == verdicts(rows)
    project.bench("site", "--trials")
    pages = [path.read_text() for path in (project.folder / "site").rglob("*.html")]
    assert any("not checked against a reference" in page for page in pages)


def test_the_candidates_bench_runs_on_both_sides_and_new_and_lost_ids_are_listed(workspace):
    workspace.write_bench("plain", bench_of(work=WORK, old=WORK))
    workspace.commit()
    workspace.write_bench("plain", bench_of(work=f"{{ {WORK}; {WORK} }}", new=WORK))
    workspace.write_bench("fresh", bench_of(first=WORK))
    workspace.commit()
    page, rows = workspace.compare("main~1", "main", "--budget", "1")
    assert float(rows["work"]["ratio"]) == pytest.approx(1, abs=0.2)
    assert rows["work"]["bench_source"] == "candidate"
    presence = {case: row["presence"] for case, row in rows.items()}
    assert presence == {"work": "both", "new": "added", "first": "added", "old": "removed"}
    assert all(row["ratio"] for row in rows.values())
    assert "**Ids that were removed:** old" in page
    assert "the candidate's ran on both" in page


def test_a_candidate_that_does_not_compile_fails_with_the_compilers_words(workspace):
    workspace.write_bench("plain", PLAIN)
    workspace.commit()
    workspace.set_cost(10, "pub fn broken() { missing() }")
    _, rows = workspace.compare("main", workspace.folder, status=1)
    assert verdicts(rows) == {"work": "failed", "steady": "failed"}
    assert "missing" in rows["work"]["reason"]


def test_targets_are_chosen_by_name_and_feature_and_a_foreign_one_never_starts(workspace, project):
    marker = project.base / "started"
    workspace.append(workspace.package / "Cargo.toml", "[features]\nwide = []\ncuda = []\nx = []\n")
    workspace.write_bench("own_clock", f'fn main() {{ std::fs::write("{marker}", "").unwrap() }}')
    named = bench_of(NAME=WORK).replace('"NAME"', 'if cfg!(feature = "x") { "x" } else { "no x" }')
    workspace.write_bench("wide", named, 'required-features = ["wide"]')
    workspace.write_bench("card", bench_of(card=WORK), 'required-features = ["cuda"]')
    workspace.commit()
    assert workspace.run("list").stdout == "no x\n"
    assert workspace.run("list", "--features", "x", bench="spinner/w*").stdout == "x\n"
    assert workspace.run("list", bench="card").stdout == "card\n"
    for arguments, bench, cause in [
        (["list"], "own_clock", "does not use criterion"),
        (["list"], "wyde", "wide"),
        (["list", "--features", "wyde"], "wide", "wide"),
        (["compare", "main", "main", "--cases", "no y"], "wide", "no x"),
        (["compare", "main", "main", "--threads", "2"], "wide", "--threads"),
        (["compare", "main", "main", "--suite", "toy/one"], "wide", "suite"),
    ]:
        assert cause in workspace.run(*arguments, bench=bench, status=2).stderr
    assert not marker.exists()


def test_the_repositorys_own_profile_flags_and_files_count(workspace):
    profile = "[profile.bench]\nopt-level = 1\ndebug-assertions = true\n"
    workspace.append(workspace.folder / "Cargo.toml", profile)
    config = '[build]\nrustflags = ["--cfg", "ours"]\n[env]\nWORD = "said"\n'
    write(workspace.folder / ".cargo/config.toml", config)
    write(workspace.package / "input.txt", "read")
    parts = 'cfg!(debug_assertions), cfg!(ours), std::env::var("WORD").unwrap()'
    parts += ', std::fs::read_to_string("input.txt").unwrap()'
    name = f'&format!("{{}} {{}} {{}} {{}}", {parts})'
    workspace.write_bench("plain", bench_of(NAME=WORK).replace('"NAME"', name))
    workspace.commit()
    git(workspace.folder, "tag", "1.0.0")
    page, rows = workspace.compare("1.0.0", "main", "--budget", "1")
    assert list(rows) == ["true true said read"]
    assert rows["true true said read"]["ratio"]
    assert "-Copt-level=1" in page
    assert "\n## spinner/plain\n" in page


def test_a_criterion_that_is_in_the_repository_is_replaced_too(workspace):
    write(workspace.folder / "vendor/Cargo.toml", (workspace.criterion / "Cargo.toml").read_text())
    write(workspace.folder / "vendor/src/lib.rs", "")
    manifest = workspace.package / "Cargo.toml"
    from_git = f'git = "{workspace.criterion.as_uri()}"'
    write(manifest, manifest.read_text().replace(from_git, 'path = "../../vendor"'))
    workspace.write_bench("plain", PLAIN)
    workspace.commit()
    assert workspace.run("list").stdout == "work\nsteady\n"


def test_a_repository_that_needs_a_newer_rust_is_told_the_setting(workspace):
    manifest = workspace.package / "Cargo.toml"
    write(manifest, manifest.read_text().replace("edition", 'rust-version = "1.999"\nedition'))
    workspace.write_bench("plain", PLAIN)
    workspace.commit()
    assert "set `rust.toolchain` to 1.999" in workspace.run("list", status=2).stderr


def test_bisect_finds_the_commit_and_skips_one_that_does_not_build(workspace):
    workspace.write_bench("plain", PLAIN)
    good = workspace.commit()
    workspace.set_cost(10, "// A remark.")
    workspace.commit()
    workspace.set_cost(15)
    culprit = workspace.commit("Spin for longer")
    workspace.set_cost(15, "broken")
    workspace.commit()
    workspace.set_cost(15)
    workspace.commit()
    found = workspace.run("bisect", good, "main", "--cases", "work").stdout
    assert f"with:\n  {culprit} Spin for longer\nresult/" in found


def test_calibrate_and_profile_take_a_bench(workspace, project):
    workspace.write_bench("plain", PLAIN)
    workspace.commit()
    report = workspace.run("calibrate", "--runs", "1", "--budget", "1").stdout.splitlines()[-1]
    assert "1 run of 2 rows of spinner/plain" in project.text(report)

    profiler = ["sh", "-c", 'pwd >profiled; exec "$@"', "sh"]
    done = workspace.run("profile", "work", "--seconds", "0.05", "--", *profiler)
    assert project.text("profiled").strip() == str(project.folder)
    command = done.stdout.splitlines()[-1]
    assert shlex.join(profiler) in command
    subprocess.run(command, shell=True, check=True, cwd=project.folder, timeout=60)

"""Comparisons, on a stand-in crate that cargo really builds and the linker really shuffles."""

import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from support import SHORT_BATCHES, TESTS, add_case, git, needs_lld, unpadded, wait_until, write
from tenferro_bench.store.comparisons import read_pairs

ONE = ["--suite", "toy/one"]


@pytest.fixture
def repository(project):
    return project.use_native_standin()


def last_line(done):
    return done.stdout.splitlines()[-1]


@needs_lld
def test_a_slower_commit_fails_the_gate_and_its_report_lasts(project, repository):
    second = repository.commit("second", slowdown=10)
    sides = [f"{repository.folder}@{repository.first}", repository.folder]
    flags = [*ONE, "--target", "lab", "--reference", "alpha"]
    done = project.bench("compare", *sides, *flags, "--csv", "copy.csv", status=1)
    report = f"result/lab/compare/{repository.first[:12]}..{second[:12]}/toy/one.md"
    assert last_line(done) == report
    assert "1 slower, 0 faster, 1 same" in done.stderr
    assert project.verdicts("copy.csv") == {"add_4": "same", "add_8": "slower"}
    slowed = project.rows(report)[1]
    assert float(slowed["ratio"]) == pytest.approx(1.1, abs=0.02)
    assert float(slowed["candidate_ns"]) == pytest.approx(55_000, rel=0.2)

    page, comment = project.text(report), project.text(Path(report).with_suffix(".comment.md"))
    assert "| baseline µs | candidate µs | alpha µs | change | 95% interval |" in unpadded(page)
    assert "The two lock files name the same versions" in page
    for text in (page, comment):
        assert "**1 slower, 0 faster, 1 same.** Tested: 2 cases" in text
        assert "Warning" not in text

    # Every pair of processes had two new layouts, and they really differ.
    row = read_pairs(slowed["run"], project.folder / "data/results").rows[1]
    assert len({seed for pair in row.layouts for seed in pair}) == 2 * len(row.firsts) >= 24
    layouts = list(project.base.glob("cache/builds/*/layouts/*"))
    assert len({layout.read_bytes() for layout in layouts}) == len(layouts)

    # The path alone names the comparison, and the store alone answers it.
    assert f"!/{Path(slowed['run']).name}/" in project.text(
        Path("data/results", slowed["run"]).with_name(".gitignore")
    )
    for folder in (
        project.folder / "work",
        project.folder / "result",
        project.base / "cache/builds",
    ):
        shutil.rmtree(folder)
    stored = project.stored()
    project.snakemake("-j1", report, "--config", "reference=alpha", status=1)
    assert (project.text(report), project.stored()) == (page, stored)
    (project.folder / report).unlink()
    project.bench("report", status=1)
    assert project.text(report) == page


def test_fault_17_dead_code_and_docs_pass_the_gate(project, repository):
    library_path = f"-Clink-arg=-Wl,-rpath,{project.base}"
    project.configure(rust=project.config["rust"] | {"flags": [library_path]})
    write(repository.folder / "README.md", "Docs.")
    dead = "fn dead(x: f64) -> f64 { x.sin() }\n#[used]\nstatic KEPT: fn(f64) -> f64 = dead;\n"
    repository.commit("first", more=dead)
    done = project.bench("compare", "HEAD~1", "main", *ONE, "--strict")
    assert set(project.verdicts(last_line(done)).values()) == {"same"}
    # A layout that lost its library path would load the host's BLAS, not the pinned one.
    for layout in project.base.glob("cache/builds/*/layouts/*"):
        assert f"\0{project.base}\0".encode() in layout.read_bytes()


@needs_lld
def test_a_linker_that_cannot_shuffle_gets_a_warning(project, repository):
    project.configure(rust=project.config["rust"] | {"flags": ["-Clinker-features=-lld"]})
    done = project.bench("compare", "main", "main", *ONE)
    assert "Warning: link orders were not shuffled" in project.text(last_line(done))


def test_the_adapter_that_compiles_is_used_and_a_broken_family_fails_alone(project, repository):
    other = project.base / "other"
    shutil.copytree(TESTS / "standin/native", other)
    write(other / "src/main.rs", "use tenferro_cpu::OtherApi;\nfn main() {}\n")
    rust = project.config["rust"]
    project.configure(rust=rust | {"adapter": [str(other), rust["adapter"]]})
    total = {"id": "total", "op": "sum", "inputs": [{"shape": [4]}]}
    project.suite("one", [add_case(4), total], ["tenferro"], sections=SHORT_BATCHES)
    source = repository.folder / "crates/cpu/src/lib.rs"
    write(source, source.read_text().replace("pub fn sum", "pub fn renamed"))

    done = project.bench("compare", "HEAD", repository.folder, *ONE, status=1)
    report = last_line(done)
    assert report.startswith("result/trial/local/compare/")
    assert project.verdicts(report) == {"add_4": "same", "total": "failed"}
    assert project.rows(report)[1]["reason"].startswith("candidate failed: its family does not")
    assert "cannot find function `sum`" in project.rows(report)[1]["reason"]
    assert "**Newly failing:**" in project.text(report)
    assert "Candidate: adapter native;" in project.text(report)


def test_bisect_skips_a_commit_that_does_not_build_and_resumes(project, repository):
    commits = [repository.first]
    for number in range(1, 16):
        broken = 'compile_error!("broken");' * (number == 7)
        commits.append(repository.commit(f"c{number}", slowdown=10 * (number >= 11), more=broken))
    write(repository.folder / "notes", "not committed")

    def checkout():
        return {p: p.read_bytes() for p in repository.folder.rglob("*") if p.is_file()}

    before, command = checkout(), ["bisect", commits[0], "main", *ONE, "--cases", "add_8"]
    interrupted = project.start("tenferro_bench.cli", *command)
    wait_until(project.stored)
    interrupted.send_signal(signal.SIGINT)
    project.finish(interrupted, 130)

    done = project.bench(*command)
    assert f"Comparing {commits[7][:12]}" in done.stderr
    assert "candidate failed: the build failed" in done.stderr
    assert done.stdout.splitlines()[1:-1] == [f"  {commits[11]} c11"]
    ends = f"data/results/local/compare/*..{commits[15][:12]}/[!.]*"
    assert len(list(project.folder.glob(ends))) == 1
    assert checkout() == before
    assert len(list(project.base.glob("cache/builds/*/layouts"))) <= 4


def test_calibrate_resumes_and_finds_what_it_planted(project, repository):
    project.bench("calibrate", *ONE, "--runs", 1, "--unpaired")
    first = project.stored()
    done = project.bench("calibrate", *ONE, "--runs", 2, "--unpaired")
    assert "Run 1 of" not in done.stderr
    assert first.items() < project.stored().items()
    assert "| Slowdowns of 10% found | 2 of 2, 100.0% (15.8–100.0%) |" in unpadded(done.stdout)
    assert "| Runs with a false “slower” | 0 of 2, 0.0% (0.0–84.2%) |" in unpadded(done.stdout)
    assert "All of A, then all of B" in project.text(last_line(done))


def test_profile_prints_a_command_that_replays_the_case(project, repository):
    spy = ["sh", "-c", 'cp "$0" seen; exec "$0"']
    done = project.bench("profile", "add_8", "--seconds", 0.2, "--", *spy)
    assert shlex.join(spy) in last_line(done)
    (worker,) = project.base.glob("cache/builds/*/worker")
    assert (project.folder / "seen").read_bytes() == worker.read_bytes()
    assert b"12tenferro_cpu3add" in worker.read_bytes()
    again = subprocess.run(last_line(done), shell=True, cwd=project.base, capture_output=True)
    assert int(again.stdout.split(b'"ns":')[1].strip(b"}\n")) > 0.1e9


def test_sides_that_cannot_be_meant_are_refused(project, repository):
    git(repository.folder, "tag", "old")
    repository.commit("second")
    for arguments, message in [
        (["compare", "alpah", "beta", *ONE], "did you mean 'alpha'"),
        (["compare", "alpha", "beta", *ONE, "--reference", "gamma"], "no backend is called"),
        (["bisect", "main", "old", *ONE, "--cases", "add_8"], "give the older commit first"),
        (["bisect", "0.7.1", "main", *ONE, "--cases", "add_8"], "bisect needs commits"),
        (["profile", "add_*"], "matches 2 cases"),
    ]:
        assert message in project.bench(*arguments, status=2).stderr
    wrong = ["result/lab/compare/alpha..beta/toy/one.md", "--config", "cases=add_4"]
    assert "Ask for result/trial/lab/compare/" in project.snakemake("-n", *wrong, status=2).stderr

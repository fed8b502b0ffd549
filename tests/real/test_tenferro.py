"""The real library. These tests share the user's cache."""

import json
import re
import shlex
import subprocess
import sys
import zipfile

import pytest
import released

from support import HOST, ROOT, add_case, git, require, run_unoptimised, write

TRIAL = "result/trial/local/cpu/small_work.md"
COMMIT_OF_0_9_0 = "4dca4abc381e3565117f56f56b95c42220000f32"


def test_every_case_of_small_work_passes_its_check(real):
    run_unoptimised(real, "cpu/small_work", "--effort", "check")
    rows = real.rows(TRIAL)
    assert len(rows) == 166 * min(2, HOST.usable_cpus)
    assert {(row["status"], row["median_ns"]) for row in rows} == {("ok", "")}
    assert all(float(row["relative_error"]) < 1e-13 for row in rows)
    assert f"commit: {COMMIT_OF_0_9_0}" in real.text(TRIAL)
    assert "the gradients were checked as well" in real.text(TRIAL)


def test_the_session_api_gets_its_own_adapter_and_passes_every_check(real):
    cases = "*_single,*_dependent10,*_f64_*,small_*_4x4*,*_4x4xbatch16,nary_*"
    settings = ["--tenferro", "0.7.1", "--effort", "check", "--threads", min(2, HOST.usable_cpus)]
    backends = ["--backends", "tenferro,tenferro-eager,tenferro-trace"]
    suites = ["cpu/small_work", "cpu/cpu_ops", "cpu/einsum"]
    run_unoptimised(real, *suites, "--cases", cases, *backends, *settings, "--csv", "all.csv")
    rows = real.rows("all.csv")
    assert {(row["suite"], row["status"]) for row in rows} == {(suite, "ok") for suite in suites}
    assert len(real.rows(TRIAL)) == 166
    assert "adapter: sessions" in real.text(TRIAL)


def instructions(project, case, calls, hold, *settings):
    """Of so many calls in the worker. Unlike a time, the count is the same on a busy host."""
    require("valgrind")
    config = ["--config-file", project.base / "unoptimised.yaml"]
    replay = project.bench("profile", case, "--seconds", 0.001, *settings, *config).stdout
    command, _, script = replay.splitlines()[-1].rpartition(" < ")
    *before, worker = shlex.split(command)
    load = project.folder.joinpath(*shlex.split(script)).read_text().splitlines()[0]
    counter = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null"]

    def count(number):
        requests = f"{load}\n{json.dumps({'do': 'time', 'calls': number, 'hold': hold})}\n"
        variables = [word for word in before if "=" in word and "$" not in word]
        done = subprocess.run(
            ["env", *variables, *counter, worker], input=requests, capture_output=True, text=True
        )
        assert '"ns"' in done.stdout, done.stdout + done.stderr
        return int(re.search(r"I +refs: +([\d,]+)", done.stderr)[1].replace(",", ""))

    return count(calls + 1) - count(1)


@pytest.mark.parametrize("release", ["0.7.1", "0.9.0"])
def test_a_reverse_pass_never_pays_for_the_leaves_of_its_batchs_other_calls(real, release):
    case = {"id": "reverse", "op": "backward", "params": {"sum_of": "matmul"}}
    real.suite("mine", [case | {"inputs": [{"shape": [2, 2]}] * 2}], ["tenferro-eager"], "cpu")
    settings = "--suite", "cpu/mine", "--tenferro", release
    alone, together = (instructions(real, "reverse", 256, hold, *settings) for hold in (1, 256))
    assert 0 < together < 1.1 * alone


def test_a_chain_makes_each_of_its_calls(real):
    cases = "add_f64_concrete-shared_size4_single", "add_f64_concrete-shared_size4_dependent10"
    single, chain = (instructions(real, c, 64, 64, "--suite", "cpu/small_work") for c in cases)
    assert 8 * single < chain < 11 * single


def test_two_routes_are_compared_with_a_warning_where_layouts_are_not_shuffled(real):
    """A traced call runs a whole program, at several times the cost of the direct one."""
    sides = ["tenferro-direct", "tenferro-trace", "--suite", "cpu/mine", "--threads", "1"]
    real.suite("mine", [add_case(4)], sides[:2], "cpu")
    config = ["--config-file", real.base / "unoptimised.yaml"]
    report = real.bench("compare", *sides, *config, status=1).stdout.strip()
    (row,) = real.rows(report)
    assert row["verdict"] == "slower"
    assert 1 < float(row["ci_low"]) < float(row["ratio"]) < float(row["ci_high"])
    assert "Warning: link orders were not shuffled" in real.text(report)


def test_a_wheel_times_tenferro_in_an_empty_folder(real, tmp_path):
    building = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(building, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    real.env["PYTHONPATH"], real.apart = str(tmp_path / "site"), True
    real.folder = tmp_path / "an empty földer"
    real.folder.mkdir()

    cases = "add_f64_concrete_shared,*shared_size4_dependent10,einsum_c64_eager-ad_n2_single"
    run_unoptimised(real, "cpu/small_work", "--cases", cases, "--threads", 1, "--effort", "scan")
    single, chain, eager = real.rows(TRIAL)
    assert int(single["ops_per_batch"]) >= 1024
    assert int(chain["ops_per_batch"]) >= 10_240
    assert eager["samples"] == "3"
    assert "is an unoptimised build" in real.text(TRIAL)


def test_a_suite_of_known_operations_is_one_file(real):
    write(
        real.folder / "config/suites/cpu/mine.yaml",
        """
        backends: tenferro, tenferro-eager, tenferro-trace, pytorch-cpu, jax-cpu
        cases:
          - id: sum_${t}
            for: {t: [f32, c32, c64]}
            op: sum
            inputs: [{shape: [3, 5], dtype: $t}]
          - id: batched
            op: einsum
            params: {subscripts: "bij,bjk,kl->bil"}
            inputs: [{shape: [2, 3, 4]}, {shape: [2, 4, 5]}, {shape: [5, 6]}]
          - id: take
            op: take
            inputs: [{shape: [9]}, {shape: [2, 3], dtype: i64, kind: indices}]
          - id: mistyped
            op: einsum
            params: {subscripts: "...i,...i->..."}
            inputs: [{shape: [2]}, {shape: [3]}]
        """,
    )
    run_unoptimised(real, "cpu/mine", "--effort", "check", "--threads", 1, status=1)
    rows = real.rows("result/trial/local/cpu/mine.md")
    assert [row["status"] for row in rows] == ["ok"] * 5 * 5 + ["failed"] * 5
    assert "the reference cannot compute this case" in rows[-1]["reason"]


def test_a_release_that_does_not_exist_is_refused(real):
    refusal = run_unoptimised(real, "cpu/small_work", "--tenferro", "0.9.987", status=2)
    assert refusal.stderr.endswith("the registry has no release 0.9.987\n")
    assert not list(real.folder.glob("result/**/*.md"))


@pytest.mark.slow
def test_a_commit_to_the_real_sources_is_rebuilt_and_measured(real, tmp_path):
    run_unoptimised(real, "cpu/small_work", "--effort", "check")  # Downloads the sources.
    checkout, report = tmp_path / "tenferro-rs", "result/amd-cpu/cpu/small_work.md"
    released.make_repository(checkout)
    target = [report, "--config", f"tenferro={checkout}"]
    real.snakemake("-j1", *target)
    first_page, before = real.text(report), real.rows(report)

    released.commit_slower_solve(checkout)
    lanes = len({row["threads"] for row in before})
    jobs = {"build": 1, "measure": lanes, "aggregate": 1, "render": 1, "publish": 1}
    assert real.planned(*target)[0] == jobs
    real.snakemake("-j1", *target)
    solves = [row for row in real.rows(report) if row["operation"] == "solve"]
    assert min(float(row["median_ns"]) for row in solves) > 20_000
    assert min(float(row["median_ns"]) for row in before if row["operation"] == "solve") < 20_000
    log = max(real.folder.glob("work/build/**/*.log"), key=lambda p: p.stat().st_mtime).read_text()
    compiled = {line.split()[1] for line in log.splitlines() if "Compiling" in line}
    assert compiled == {"tenferro-linalg", "worker"}

    git(checkout, "checkout", "--quiet", "HEAD~1")
    assert real.planned(*target)[0] == {"publish": 1}
    real.snakemake("-j1", *target)
    assert real.text(report) == first_page


@pytest.mark.slow
def test_fault_17_two_real_builds_that_differ_in_dead_code_show_no_change(real, tmp_path):
    run_unoptimised(real, "cpu/small_work", "--effort", "check")  # Downloads the sources.
    checkout = tmp_path / "tenferro-rs"
    released.make_repository(checkout)
    source = checkout / "crates/tenferro-linalg/src/tensor_ext.rs"
    # The linker keeps what a #[used] static points at, and all that follows it moves.
    dead = """
        fn dead(x: f64) -> f64 { format!("{x:e}").parse::<f64>().unwrap_or(x).sin().exp() }
        #[used] static DEAD: fn(f64) -> f64 = dead;
    """
    write(source, source.read_text(encoding="utf-8") + dead)
    git(checkout, "commit", "--quiet", "--all", "--message", "Add dead code")
    sides = ["HEAD~1", "HEAD", "--tenferro", checkout]
    done = real.bench("compare", *sides, "--suite", "cpu/small_work", "--threads", 1)
    page = real.text(done.stdout.splitlines()[-1])
    assert "**0 slower, 0 faster," in page
    assert "Warning" not in page


@pytest.mark.slow
def test_a_releases_own_tests_find_the_files_that_they_include(real):
    log = "result/amd-cpu/unit-tests/0.9.0.txt"
    real.snakemake("-j1", log)
    assert "status: passed" in real.text(log.replace(".txt", ".yaml"))
    assert real.text(log).count("... ignored") == 1


@pytest.mark.parametrize(
    ("sides", "words"),
    [
        (["tenferro-eager"], "per call.**"),
        (["tenferro-direct", "tenferro-eager"], "account for"),
        (["pytorch-cpu", "tenferro-eager"], "pytorch-cpu: "),
    ],
)
def test_explain_needs_no_second_commit(real, sides, words):
    """An eager slice copies all of its input first."""
    cut = {"op": "slice", "params": {"start": 0, "stop": 8, "step": 1}}
    case = {"id": "cut", "inputs": [{"shape": [1 << 19]}], **cut}
    write(suite := real.base / "mine.yaml", json.dumps({"backends": sides, "cases": [case]}))
    config = ["--config-file", real.base / "unoptimised.yaml"]
    page = real.bench("explain", *sides, "--suite", suite, "--cases", "cut", *config).stdout.strip()
    assert words in real.text(page) and "page faults per call" in real.text(page)
    assert "duplicate" in real.rows(page)[0]["function"]
    assert "duplicate" in real.text(page.replace(".md", ".svg"))

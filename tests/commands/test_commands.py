"""The commands, and the table of what publishes."""

import re
import sys

import pytest
import yaml

from support import HOST, ROOT, SHIPPED, add_case, unpadded, write
from tenferro_bench.catalog.config import load_config
from tenferro_bench.catalog.suites import read_suite
from tenferro_bench.workflow.graph import Plan

ONE, TRIAL = "result/lab/toy/one.md", "result/trial/lab/toy/one.md"
MINE = "{workers: {mine: {command: [mine]}}}"


@pytest.mark.parametrize(
    "setting",
    ["cases=add_4", "effort=scan", "samples=3", "warmups=0", "coverage=full", "backends=beta"],
)
def test_a_departure_from_the_profile_is_a_trial(project, setting):
    project.suite("one", [add_case(4), add_case(8)], ["alpha", "beta"])
    key, value = setting.split("=")
    planned = project.bench("run", "-n", "toy/one", "--target", "lab", f"--{key}", value)
    assert planned.stdout.splitlines()[-1] == TRIAL
    assert TRIAL in project.snakemake("-n", ONE, "--config", setting, status=2).stderr


def test_saying_the_profiles_own_settings_is_no_trial(project):
    same = ["--threads", 1, "--backends", "alpha", "--effort", "standard", "--coverage", "quick"]
    planned = project.bench("run", "-n", "all", "--target", "lab", *same)
    assert planned.stdout.splitlines()[-1] == ONE


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["toy/on"], "no suite is called 'toy/on'; did you mean 'toy/one'?"),
        (["toy/one", "--target", "lap"], "did you mean 'lab'?"),
        (["toy/one", "--cases", "add_4,add_9"], "no case matches 'add_9'"),
        (["toy/one", "--backends", "alfa"], "did you mean 'alpha'?"),
        (["toy/one", "--threads", "0"], "threads.0: should be greater than 0"),
        (["toy/one", "--config-file", "none.yaml"], "none.yaml: No such file"),
        (["toy/one", "--target", "far"], "the profile far is for Z80"),
    ],
)
def test_a_typo_exits_with_2_and_names_the_mend(project, arguments, message):
    project.configure(targets=project.config["targets"] | {"far": {"hardware": {"cpu": "Z80"}}})
    assert message in project.bench("run", *arguments, status=2).stderr


def test_an_outside_worker_joins_every_suite_once_a_workload(project):
    routes = {"plain": {}, "eager": {}, "plan": {"setup": True}}
    cases = [add_case(4, route, route=route) for route in routes]
    view = {"id": "view", "op": "sum", "inputs": [{"shape": [2, 3], "view": "strided"}]}
    lacking = {"id": "lacking", "op": "add_chain", "params": {"length": 2}}
    project.suite("one", [*cases, view, add_case(4) | lacking], routes=routes)
    project.script("alpha", hello={"routes": ["plain", "plan"], "views": True})
    extra = project.folder / "extra.yaml"
    write(extra, yaml.safe_dump({"workers": {"mine": project.scripted("mine")}}))

    arguments = ["toy/one", "--target", "lab", "--config-file", extra, "--csv", "out/rows.csv"]
    assert project.bench("run", *arguments).stdout == f"{TRIAL}\n"
    rows = {(row["backend"], row["case"]): row for row in project.rows("out/rows.csv")}
    assert {key for key, row in rows.items() if row["status"] == "unsupported"} == {
        ("alpha", "eager"),
        ("alpha", "lacking"),
        ("mine", "plan"),
        ("mine", "view"),
        ("mine", "lacking"),
    }
    assert rows["mine", "plain"]["median_ns"] == rows["mine", "eager"]["median_ns"] != ""
    loads = [e["route"] for e in project.journal() if e["do"] == "load" and e["name"] == "mine"]
    assert loads == [None] * 5
    assert "| Case | Backend |" in unpadded(project.text(TRIAL))
    assert "Nothing to be done" in project.planned(TRIAL, "--configfile", extra)[1]


def test_a_worker_that_cannot_start_is_unavailable(project):
    write(project.folder / "extra.yaml", MINE)
    assert (
        "cannot start mine"
        in project.bench("doctor", "--config-file", "extra.yaml", status=1).stdout
    )
    project.bench("run", "toy/one", "--target", "lab", "--config-file", "extra.yaml", status=1)
    rows = [row for row in project.rows(TRIAL) if row["backend"] == "mine"]
    assert [row["status"] for row in rows] == ["unavailable"] * 2


def test_list_doctor_and_the_default_target(project):
    project.suite("two", [add_case(2), add_case(3, coverage="full")])
    assert project.bench("list").stdout == "toy/one\ntoy/two\n"
    assert project.bench("list", "toy/two").stdout == "add_2\nadd_3\n"
    examined = project.bench("doctor").stdout
    assert HOST.cpu in examined
    assert "alpha: scripted 1 answers" in examined
    assert "result/ has no report" in project.bench("report", status=2).stderr
    project.snakemake("-j1")
    assert [row["case"] for row in project.rows("result/local/toy/two.md")] == ["add_2"]
    assert project.bench("report", "toy/one").stdout == "result/local/toy/one.md\n"


def test_the_examples_in_the_docs_work(project):
    def blocks(page, language):
        text = (ROOT / page).read_text(encoding="utf-8")
        return re.findall(f"```{language}\n(.*?)```", text, re.S)

    _, settings, suite = blocks("config/README.md", "yaml")
    write(project.folder / "settings.yaml", settings)
    assert load_config([project.folder / "settings.yaml"], {}).targets["lab"].threads == (1, 8)
    write(project.folder / "suite.yaml", suite)
    assert len(read_suite("a/b", project.folder / "suite.yaml", SHIPPED).cases) == 4

    write(project.folder / "mine.py", *blocks("docs/protocol.md", "python"))
    (worker,) = blocks("docs/protocol.md", "yaml")
    write(project.folder / "mine.yaml", worker.replace("python3", sys.executable))
    project.bench("run", "toy/one", "--target", "lab", "--config-file", "mine.yaml")
    assert [row["samples"] for row in project.rows(TRIAL) if row["backend"] == "mine"] == ["15"] * 2


def test_an_error_while_planning_is_not_hidden_with_snakemakes_chatter(project, monkeypatch):
    monkeypatch.setattr(Plan, "add", lambda *_: {}["a job"])
    done = project.run("tenferro_bench.cli", "run", "toy/one")
    assert "KeyError: 'a job'" in done.stderr
    assert done.returncode == 3


def test_a_flags_text_reaches_the_workflow_as_it_was_typed(project):
    names = ["007", "1.10", "#7", "a: b"]
    project.suite("one", [add_case(4, name) for name in [*names, "7", "1.1"]])
    for name in names:
        project.bench("run", "toy/one", "--target", "lab", "--cases", name, "--effort", "check")
        assert [row["case"] for row in project.rows(TRIAL)] == [name]


def test_snakemakes_own_report_holds_ours(project):
    project.snakemake("-j1", ONE)
    project.snakemake(ONE, "--report", "report.html")
    assert all(f"one.{suffix}" in project.text("report.html") for suffix in ("md", "csv", "svg"))


def test_clean_frees_the_builds_and_keeps_every_run(project):
    project.use_native_standin()
    project.bench("run", "toy/one", "--target", "lab")
    cache, stored, page = project.base / "cache", project.stored(), project.text(ONE)
    write(cache / "someone else's", "")
    assert "would be freed" in project.bench("clean", "-n").stdout
    assert list(cache.glob("builds/*/worker"))
    project.bench("clean")
    assert set(cache.iterdir()) == {
        cache / "host-token",
        cache / ".tenferro-bench.lock",
        *cache.glob("host-name-*"),
        cache / "someone else's",
    }
    project.bench("run", "toy/one", "--target", "lab")
    assert (project.stored(), project.text(ONE)) == (stored, page)
    project.bench("run", "toy/one", "--target", "lab", "--fresh")


def test_names_on_the_command_line_may_be_in_any_case(project):
    planned = project.bench("run", "-n", "Toy/ONE", "--target", "Lab", "--backends", "ALPHA")
    assert planned.stdout.splitlines()[-1] == ONE


def test_a_python_library_needs_only_its_package_and_a_config_entry(project):
    backend = {"library": "mine", "python": sys.executable}
    project.configure(declared_backends={"alpha": backend})
    assert "no library is called 'mine'" in project.bench("run", "toy/one", status=2).stderr
    project.use_python_library("mine")
    assert "2 of 2 rows passed" in project.bench("run", "toy/one", "--effort", "check").stderr


@pytest.mark.parametrize("rule", ["aggregate", "render", "publish"])
def test_a_job_that_fails_leaves_the_traceback_in_the_log_that_its_rule_declares(
    project, rule, monkeypatch
):
    def fail(*_):
        raise OSError("a bad sector")

    monkeypatch.setattr(f"tenferro_bench.workflow.rules.{rule}.run", fail)
    said = project.snakemake("-j1", "result/lab/toy/one.md", status=3).stderr
    (log,) = project.folder.glob(f"work/{rule.replace('publish', 'state')}/**/*.log")
    assert f"log: {log.relative_to(project.folder)}" in said
    assert "test_commands.py" in log.read_text("utf-8") and "a bad sector" in log.read_text("utf-8")


@pytest.mark.parametrize(
    ("features", "message"),
    [("rocm", "the adapter has no 'rocm'"), ("native,blas-mkl", "takes one of")],
)
def test_impossible_features_are_refused(real, features, message):
    assert message in real.bench("run", "cpu/fft", "--features", features, status=2).stderr

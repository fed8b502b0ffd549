"""What a CI job can tell from a command's exit status."""

import os
import signal
import tomllib

import pytest

from support import ROOT, wait_until

RUN = ("run", "toy/one")
COMPARE = ("compare", "alpha", "beta", "--suite", "toy/one")


def test_the_version_is_the_packages_and_heads_the_changelog(project):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert project.bench("--version").stdout == f"tenferro-bench {version}\n"
    assert (ROOT / "CHANGELOG.md").read_text("utf-8").split("\n## ")[1].startswith(version)


@pytest.mark.parametrize(
    "error", [OSError("a bad sector"), ZeroDivisionError()], ids=["disk", "bug"]
)
@pytest.mark.parametrize(
    ("command", "place"),
    [
        (RUN, "workflow.rules.aggregate.run"),
        (RUN, "model.crate.shown"),
        (COMPARE, "workflow.rules.compare.run"),
        (COMPARE, "workflow.execution.Execution.start"),
    ],
)
def test_a_harness_that_cannot_finish_exits_with_3(project, monkeypatch, command, place, error):
    def fail(*_):
        raise error

    monkeypatch.setattr(f"tenferro_bench.{place}", fail)
    assert project.run("tenferro_bench.cli", *command).returncode == 3


def test_a_side_that_this_host_cannot_have_is_no_regression(project):
    project.config["declared_backends"]["beta"]["command"] = ["/no/such/worker"]
    project.configure()
    assert "candidate unavailable" in project.bench(*COMPARE, status=3).stderr
    project.snakemake("-j1", "result/local/compare/alpha..beta/toy/one.md", status=3)


@pytest.mark.parametrize(
    "command",
    [("tenferro_bench.cli", *COMPARE), ("snakemake", "-j1", "result/local/toy/one.md")],
    ids=["ours", "snakemake"],
)
def test_ctrl_c_exits_with_130(project, command):
    project.script("alpha", faults={4: "hang"})
    process = project.start(*command, process_group=0)
    wait_until(lambda: any(entry["do"] == "hang" for entry in project.journal()))
    os.killpg(process.pid, signal.SIGINT)
    project.finish(process, status=130)

"""The commands as functions. Each call is a real process."""

import os
import re
import signal
from pathlib import Path
from unittest import mock

import pandas as pd
import pytest

import tenferro_bench
from bench_workspace import Workspace, bench_of
from support import ROOT, SHORT_BATCHES, add_case, git


@pytest.fixture
def workspace(project):
    return Workspace(project)


@pytest.fixture
def in_the_project(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    with mock.patch.dict(os.environ, project.env):
        yield


def state():
    return Path.cwd(), dict(os.environ), [signal.getsignal(each) for each in signal.Signals]


def test_a_call_returns_its_csvs_rows_and_leaves_the_caller_alone(project, in_the_project):
    before = state()
    result = tenferro_bench.run("toy/one", effort="check", cases=["add_4"], csv=Path("rows.csv"))
    assert state() == before
    assert (result.status, result.report) == (0, project.folder / "result/trial/local/toy/one.md")
    assert list(result.table.columns) == list(pd.read_csv("rows.csv").columns)
    assert list(result.table.case) == ["add_4"]


def test_gaps_returns_its_items(project, in_the_project):
    project.suite("one", [add_case(4)], ["alpha", "beta"], sections=SHORT_BATCHES)
    project.script("alpha", faults={"4": "slow"})
    project.bench("gaps", "--target", "lab")  # On the fake clock, so that the call only reuses it.
    result = tenferro_bench.gaps(target="lab")
    assert (result.status, result.report) == (0, project.folder / "result/lab/gaps.md")
    assert list(result.table.columns) == list(project.rows(result.report)[0])
    assert list(result.table.confirmed) == [True]


@pytest.mark.parametrize(
    ("flags", "words"),
    [({"thread": 1}, "no flag 'thread'; did you mean"), ({"cases": "add_5"}, "no case matches")],
)
def test_a_mistake_raises_an_error_that_names_it(flags, words, in_the_project):
    with pytest.raises(tenferro_bench.Error, match=words) as raised:
        tenferro_bench.run("toy/one", **flags)
    assert raised.value.status == 2


def test_the_manuals_example_works_and_a_second_call_sees_the_branch_move(
    project, workspace, in_the_project
):
    workspace.folder = workspace.folder.rename(project.base / "words")
    workspace.package = workspace.folder / "crates/spinner"
    workspace.write_bench("text", bench_of(work="spinner::work()"))
    git(workspace.folder, "tag", "v1", workspace.commit())
    first = tenferro_bench.compare("v1", "main", repo="../words", bench="text", dry_run=True)
    workspace.set_cost(20)
    slow, names = workspace.commit(), {}
    exec(
        re.search(r"(?s)```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"))[1],
        names,
    )
    assert slow[:12] not in str(first.report) and slow[:12] in str(names["result"].report)
    assert list(names["slower"].case) == ["work"] and names["found"].commits == (slow,)

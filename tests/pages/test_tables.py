"""`tenferro_bench.load()`, and `report --table`."""

import re
import shutil

import pandas as pd
import pytest

import tenferro_bench
from support import ROOT, SHORT_BATCHES, TESTS, add_case

MANUAL = "".join((ROOT / f"docs/{name}.md").read_text("utf-8") for name in ("results", "storage"))
TABLES = ("measurements", "samples", "comparisons")


@pytest.fixture
def here(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    return project


def test_a_measurement_has_its_csvs_figures_and_every_sample(here):
    report = here.bench("run", "toy/one", "--target", "lab").stdout.strip()
    sheet, rows = pd.read_csv(report.replace(".md", ".csv")), tenferro_bench.load()
    assert list(rows.columns[: len(sheet.columns)]) == list(sheet.columns)
    assert list(rows.case) == ["add_4", "add_8"]
    assert list(rows.median_ns) == pytest.approx(list(sheet.median_ns))
    assert set(zip(rows.version, rows.effort, rows.trial, strict=True)) == {("1", "standard", "")}
    medians = tenferro_bench.load("samples").groupby("case").call_ns.median()
    assert list(medians) == pytest.approx(list(rows.median_ns))


def test_a_row_keeps_its_case_once_no_report_shows_it_and_a_copy_counts_once(here):
    here.suite("one", [add_case(4, "private"), add_case(8)])
    for case in ("private", "add_8"):
        here.bench("run", "toy/one", "--target", "lab", "--cases", case)
    rows = tenferro_bench.load()
    assert list(rows.case) == ["private", "add_8"] and all(rows.trial)

    here.suite("one", [add_case(4, "public")])
    here.bench("run", "toy/one", "--target", "lab")
    rows = tenferro_bench.load()
    assert dict(zip(rows.case, rows.trial.astype(bool), strict=True)) == {
        "public": False,
        "add_8": True,
    }


def test_a_comparison_keeps_its_verdicts_without_its_report(here):
    here.suite("one", [add_case(4)], sections=SHORT_BATCHES)
    here.script("alpha", faults={4: "steady"})
    here.script("beta", faults={4: "a third slower"})
    here.bench("compare", "alpha", "beta", "--suite", "toy/one", status=1)
    shown = tenferro_bench.load("comparisons")
    shutil.rmtree("result")
    pd.testing.assert_frame_equal(tenferro_bench.load("comparisons"), shown)
    assert shown[["suite", "case", "baseline", "verdict"]].values.tolist() == [
        ["toy/one", "add_4", "alpha", "slower"]
    ]
    assert tenferro_bench.load().empty


@pytest.mark.parametrize("sample", ["format1", "format2", "comparison1", "comparison2"])
def test_every_format_loads_with_and_without_its_report(here, sample):
    shutil.copytree(TESTS / "samples" / sample, here.folder, dirs_exist_ok=True)
    table = "comparisons" if sample.startswith("comparison") else "measurements"
    shown = tenferro_bench.load(table)
    shutil.rmtree("result")
    assert all(shown.case) and len(tenferro_bench.load(table)) == len(shown) > 0


@pytest.mark.parametrize("table", TABLES)
def test_every_column_is_documented_even_with_no_runs(here, table):
    rows = tenferro_bench.load(table)
    assert rows.empty and len(rows.columns) > 15
    assert [name for name in rows.columns if f"`{name}`" not in MANUAL] == []


def test_report_exports_the_same_table(here, tmp_path):
    here.suite("two", [add_case(5, "=cmd")])
    here.bench("run", "all", "--effort", "scan")
    here.bench("report", "--table", "samples", "--csv", tmp_path / "all.csv")
    exported = pd.read_csv(tmp_path / "all.csv")
    assert exported.shape == tenferro_bench.load("samples").shape == (9, len(exported.columns))
    here.bench("report", "toy/two", "--table", "measurements", "--csv", tmp_path / "two.csv")
    assert list(pd.read_csv(tmp_path / "two.csv").case) == ["'=cmd"]
    assert "needs --csv" in here.bench("report", "--table", "samples", status=2).stderr


def test_the_manuals_example_runs_on_the_committed_runs(monkeypatch):
    monkeypatch.chdir(ROOT)
    exec(re.search(r"```python\n(.*?)```", MANUAL, re.S)[1], names := {})
    assert names["times"].shape[1] > 2

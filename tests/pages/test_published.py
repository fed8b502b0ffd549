"""The reports that the repository carries."""

import csv
import shutil
from pathlib import Path

import pytest

import tenferro_bench
from support import ROOT, git
from tenferro_bench.catalog.config import load_config
from tenferro_bench.catalog.suites import load_suite, suite_files
from tenferro_bench.model.reports import Report
from tenferro_bench.store import manifests
from tenferro_bench.store.reuse import as_taken

pytestmark = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")


def rows_in(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def tracked(*folders):
    return git(ROOT, "ls-files", "-z", "--", *folders).rstrip("\0").split("\0")


def test_a_clone_renders_every_report_again_byte_for_byte(project):
    reports = tracked("result")
    stored = [name for name in reports if name.endswith(".json") or "/unit-tests/" in name]
    for name in [*tracked("data/results"), *stored]:
        (project.folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, project.folder / name)
    project.bench("report")
    project.bench("status")
    for name in reports:
        assert (project.folder / name).read_bytes() == (ROOT / name).read_bytes(), name


def test_the_readme_links_a_report_of_every_cpu_suite():
    readme, reports = (ROOT / "README.md").read_text("utf-8"), tracked("result")
    for suite in (name for name in suite_files() if name.startswith("cpu/")):
        assert any(f"]({name})" in readme for name in reports if name.endswith(f"/{suite}.md"))


def test_every_committed_row_is_in_the_history_of_todays_case(monkeypatch):
    monkeypatch.chdir(ROOT)
    config, rows, published = load_config([], {}), 0, 0
    for path in map(Path, tracked("result/*/cpu/*.json")):
        if Report.at(path).kind != "suite":
            continue
        manifest = manifests.read_manifest(path)
        cases = {case.listing.id: case for case in load_suite(manifest.spec.suite, config).cases}
        published += sum(
            row["status"] != "unavailable" for row in rows_in(path.with_suffix(".csv"))
        )
        for entry in manifests.entries_of(manifest):
            if entry.row.status != "unavailable":  # Those name a file that could not be fetched.
                task = cases[entry.case.id].task(config.chosen_effort())
                assert (
                    as_taken(task, entry.run.worker).benchmark_key()
                    == entry.row.task.benchmark_key()
                )
                rows += 1
    assert rows == published > 5000


def test_the_published_table_is_exactly_the_rows_of_the_published_csvs(monkeypatch):
    monkeypatch.chdir(ROOT)
    names = ["profile", "suite", "case", "backend", "threads", "run"]
    paths = [path for path in map(Path, tracked("result/*/cpu/*.csv")) if len(path.parts) == 4]
    published = [row for path in paths for row in rows_in(path)]
    table = tenferro_bench.load("published")
    assert list(table.columns) == list(published[0])
    assert sorted(table[names].astype(str).to_numpy().tolist()) == sorted(
        [row[name] for name in names] for row in published
    )


def test_a_first_call_that_saves_as_much_as_later_ones_is_not_taken_for_a_kept_answer():
    rows = rows_in(ROOT / "result/amd-cpu/compare/0.7.1..0.9.0/cpu/small_work.csv")
    gains = [row for row in rows if row["verdict"] == "faster" and float(row["ratio"]) < 0.1]
    assert gains and not any("only on repeated" in ",".join(row.values()) for row in gains)

"""Each stored format keeps opening, whole. The samples are real runs and must never be edited."""

import csv
import gzip
import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from support import TESTS
from tenferro_bench.model.base import Record
from tenferro_bench.model.defaults import whole_row
from tenferro_bench.model.run import Row
from tenferro_bench.pages.reports.files import comparison_files, report_files
from tenferro_bench.pages.views.comparison import ComparisonView
from tenferro_bench.pages.views.provenance import describe_backends
from tenferro_bench.pages.views.suite import SuiteView
from tenferro_bench.store import manifests, runs
from tenferro_bench.store.comparisons import comparison_of, read_pairs
from tenferro_bench.store.folders import DamagedRun


@pytest.fixture(params=sorted(TESTS.glob("samples/format*")), ids=lambda path: path.name)
def sample(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(request.param, tmp_path / "sample"))
    (path,) = (report.manifest for report in manifests.find_reports())
    return manifests.read_manifest(path)


def assert_read_whole(name, rows):
    """Each stored value is read as it stands, and no field is left to today's default."""

    def check(stored, read):
        if isinstance(read, Record):
            assert read.model_fields_set == type(read).model_fields.keys()
            for field, value in stored.items():
                check(value, getattr(read, field))
        elif isinstance(read, tuple | list):
            for pair in zip(stored, read, strict=True):
                check(*pair)
        else:
            assert stored == read

    lines = gzip.decompress((runs.RUNS / name / "rows.jsonl.gz").read_bytes()).splitlines()
    check(list(map(json.loads, lines)), list(rows))


def test_every_stored_field_is_read(sample):
    for name in sample.runs():
        assert_read_whole(name, runs.read_run(name).rows.values())


def test_the_parts_that_no_sample_has_do_not_rest_on_todays_defaults_either(sample):
    (path, *_) = (runs.RUNS / name / "rows.jsonl.gz" for name in sample.runs())
    stored = json.loads(gzip.decompress(path.read_bytes()).splitlines()[0])
    stored["task"]["instance"] = {"content": "c", "like": {"shape": [2]}}
    stored["rounds"][0] |= {"card": {}, "metrics": {"compile_ns": 1}}
    row = Row.model_validate(whole_row(stored))
    for part in (
        row.task.instance,
        row.task.instance.like,
        row.rounds[0].card,
        row.rounds[0].metrics,
    ):
        assert part.model_fields_set == type(part).model_fields.keys()


def test_a_new_default_does_not_change_a_stored_row(sample, project):
    shutil.copytree(runs.RUNS, project.folder / runs.RUNS)
    project.edit("workflow/scripts/tenferro_bench/model/task.py", "= 1_000_000", "= 2_000_000")
    script = (
        "from tenferro_bench.model.task import Timing; from tenferro_bench.store.runs import *;"
        f"rows = read_run({sample.runs()[0]!r}).rows.values();"
        "print(Timing().batch_ns, {row.task.timing.batch_ns for row in rows})"
    )
    said = subprocess.check_output(
        [sys.executable, "-c", script], cwd=project.folder, env=project.env
    )
    assert said == b"2000000 {1000000}\n"


def test_a_stored_report_renders(sample):
    files = report_files(SuiteView(sample.spec, manifests.entries_of(sample)))
    assert "3 of 3 rows passed their checks" in files[".md"]
    assert files[".csv"].count(",15,") == 3


def test_a_backend_stands_once_in_the_summary_whatever_its_parts_loaded(sample):
    entries = [
        replace(entry, run=entry.run.model_copy(update={"blas": blas}))
        for entry, blas in zip(manifests.entries_of(sample), [("b",), (), ("a",)], strict=True)
    ]
    (described,) = describe_backends(entries)
    assert "BLAS loaded: a, b;" in described


def test_a_later_format_asks_for_an_upgrade(sample):
    about = runs.RUNS / sample.runs()[0] / "run.yaml"
    about.write_text(re.sub(r"format: \d", "format: 99", about.read_text()))
    with pytest.raises(DamagedRun, match="format 99; upgrade"):
        runs.read_run(sample.runs()[0])


@pytest.mark.parametrize("folder", sorted(TESTS.glob("samples/comparison*")), ids=lambda p: p.name)
def test_a_stored_comparison_is_read_whole_and_keeps_its_verdicts(folder, monkeypatch):
    monkeypatch.chdir(folder)
    (path,) = (report.manifest for report in manifests.find_reports())
    manifest = manifests.read_comparison_manifest(path)
    assert_read_whole(manifest.run, read_pairs(manifest.run).rows)
    sheet = comparison_files(ComparisonView(comparison_of(manifest)))[".csv"]
    then = csv.DictReader(path.with_suffix(".csv").read_text("utf-8").splitlines())
    for old, new in zip(then, csv.DictReader(sheet.splitlines()), strict=True):
        assert old.items() <= new.items()

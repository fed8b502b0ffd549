"""Each stored format keeps opening, whole. The samples are real runs and must never be edited."""

import gzip
import json
import shutil
from dataclasses import replace

import pytest

from support import TESTS
from tenferro_bench.report import comparison
from tenferro_bench.report.page import render
from tenferro_bench.report.provenance import describe_backends
from tenferro_bench.store import manifests, runs
from tenferro_bench.store.comparisons import comparison_of, read_pairs
from tenferro_bench.store.folders import DamagedRun


@pytest.fixture(params=sorted(TESTS.glob("samples/format*")), ids=lambda path: path.name)
def sample(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(request.param, tmp_path / "sample"))
    (path,) = manifests.find_manifests()
    return manifests.read_manifest(path)


def test_every_stored_field_is_read(sample):
    for name in sample.runs():
        lines = gzip.decompress((runs.RUNS / name / "rows.jsonl.gz").read_bytes()).splitlines()
        read = [
            row.model_dump(mode="json", exclude_unset=True)
            for row in runs.read_run(name).rows.values()
        ]
        assert read == [json.loads(line) for line in lines]


def test_a_stored_report_renders(sample):
    files = render(sample.outline, manifests.entries_of(sample))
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
    about.write_text(about.read_text().replace("format: 1", "format: 99"))
    with pytest.raises(DamagedRun, match="format 99; upgrade"):
        runs.read_run(sample.runs()[0])


@pytest.mark.parametrize("folder", sorted(TESTS.glob("samples/comparison*")), ids=lambda p: p.name)
def test_a_stored_comparison_is_read_whole_and_keeps_its_verdicts(folder, monkeypatch):
    monkeypatch.chdir(folder)
    (path,) = manifests.find_manifests()
    manifest = manifests.read_comparison_manifest(path)
    lines = gzip.decompress((runs.RUNS / manifest.run / "rows.jsonl.gz").read_bytes()).splitlines()
    read = [
        row.model_dump(mode="json", exclude_unset=True) for row in read_pairs(manifest.run).rows
    ]
    assert read == [json.loads(line) for line in lines]
    sheet = comparison.render(comparison_of(manifest))[".csv"]
    assert sheet.splitlines() == path.with_suffix(".csv").read_text("utf-8").splitlines()

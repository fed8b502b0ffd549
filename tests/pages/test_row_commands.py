"""The commands that the site gives for published rows."""

import csv
import shlex
from pathlib import Path

import pytest
import typer

from support import ROOT, SHIPPED
from tenferro_bench.catalog.suites import load_suite
from tenferro_bench.cli import app
from tenferro_bench.commands.settings import Settings
from tenferro_bench.model.reports import Report
from tenferro_bench.pages.site.cases import CasePages
from tenferro_bench.pages.site.places import Place, row_name
from tenferro_bench.pages.site.suites import SuiteReport
from tenferro_bench.pages.views.suite import SuiteView
from tenferro_bench.selection import filters

REPORTS = sorted(str(path.relative_to(ROOT)) for path in ROOT.glob("result/*/[cg]pu/*.json"))
COMMAND_LINE = typer.main.get_command(app.make_app())


def measured_by(command, suite):
    """Its rows. The profile's machine need not be this one, so no request is made."""
    _, name, *words = shlex.split(command)
    run = COMMAND_LINE.commands[name]
    flags = run.invoke(run.make_context(name, words))
    settings = Settings(flags, flags.suites)
    config, target = settings.config, settings.config.targets[settings.target]
    assert settings.suites == [suite.name]
    return {
        (case.listing.id, backend, case.threads or threads)
        for case in filters.chosen_cases(config, target, suite, set())
        for backend in filters.chosen_backends(config, target, suite, None, None)[0]
        for threads in config.threads
        if backend not in case.absent
    }


def name_of(line):
    return line.entry.case.id, line.entry.backend, line.entry.threads


def sample_of(path):
    """One row of each kind, with its command and the rows that the command must measure."""
    report = SuiteReport(Place(Report.at(path)), SuiteView.read(Path(path)), 0)
    pages = CasePages()
    pages.add_suite(report)

    def kind(row):
        entry = row.line.entry
        beside = {
            (each.entry.backend, each.entry.case.id == entry.case.id) for each in row.references
        }
        return entry.backend, entry.threads, frozenset(beside)

    for row in {kind(row): row for row in reversed(report.rows)}.values():
        entry = row.line.entry
        commands = pages.by_key[report.place.key_of(entry.case.id)].commands[row_name(entry)]
        reference = row.gap.reference if row.gap else row.line.stands_beside
        yield row, commands["reproduce"], {name_of(row.line), name_of(reference or row.line)}


@pytest.mark.parametrize("path", REPORTS)
def test_a_rows_command_selects_that_row_and_its_reference(path, monkeypatch):
    monkeypatch.chdir(ROOT)
    suite, sample = load_suite(Report.at(path).name, SHIPPED), list(sample_of(path))
    assert sample
    for row, command, wanted in sample:
        measured = measured_by(command, suite)
        assert wanted <= measured
        assert {threads for _, _, threads in measured} == {row.line.entry.threads}
        assert len({case for case, _, _ in measured}) <= 1 + len(row.references)


@pytest.mark.slow
@pytest.mark.parametrize("path", REPORTS)
def test_a_rows_command_measures_that_row_and_its_reference(path, real, monkeypatch):
    monkeypatch.chdir(ROOT)
    timed = (each for each in sample_of(path) if each[0].line.summary)
    _, command, wanted = max(timed, key=lambda each: (len(each[2]), -each[0].line.op_ns))
    real.bench(*shlex.split(command)[1:], "--effort", "scan", "--wait", 0, "--csv", "rows.csv")
    rows = csv.DictReader(real.text("rows.csv").splitlines())
    assert wanted <= {(r["case"], r["backend"], int(r["threads"])) for r in rows if r["median_ns"]}

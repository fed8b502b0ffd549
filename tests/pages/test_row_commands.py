"""The commands of published rows, read as the command line reads them."""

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


@pytest.mark.parametrize("path", REPORTS)
def test_a_rows_command_measures_that_row_and_its_reference(path, monkeypatch):
    monkeypatch.chdir(ROOT)
    report = SuiteReport(Place(Report.at(path)), SuiteView.read(Path(path)), 0)
    pages, suite = CasePages(), load_suite(report.place.name, SHIPPED)
    pages.add_suite(report)
    known = {case.listing.id for case in suite.cases}

    def kind(row):
        entry = row.line.entry
        beside = {
            (each.entry.backend, each.entry.case.id == entry.case.id) for each in row.references
        }
        return entry.backend, entry.threads, frozenset(beside)

    sample = {kind(row): row for row in report.rows if row.line.entry.case.id in known}
    assert sample
    for row in sample.values():
        entry = row.line.entry
        commands = pages.by_key[report.place.key_of(entry.case.id)].commands[row_name(entry)]
        reference = row.gap.reference if row.gap else row.line.stands_beside
        measured = measured_by(commands["reproduce"], suite)
        assert {name_of(line) for line in (row.line, reference or row.line)} <= measured
        assert {threads for _, _, threads in measured} == {entry.threads}
        assert len({case for case, _, _ in measured}) <= 1 + len(row.references)

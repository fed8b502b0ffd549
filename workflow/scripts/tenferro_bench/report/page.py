"""A suite's report: its Markdown, and the files that stand beside it."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from ..analysis.drift import drift
from ..analysis.outcome import outcome_of
from ..analysis.statistics import NOISY_COV
from ..model.manifest import Entry, Outline
from . import columns, provenance, side_by_side
from .lines import Line, anchor
from .plot import ratios_svg, times_svg
from .sheet import to_csv
from .templating import Markup, distinct, fill
from .text import markdown

_MOST_LISTED = 10


def render(outline: Outline, entries: Sequence[Entry]) -> dict[str, str]:
    """The report's files by suffix."""
    lines = [Line.of(entry, outline.routes) for entry in entries]
    ratios = side_by_side.ratios(lines)
    return {
        ".md": _page(outline, lines, ratios),
        ".csv": to_csv(outline.suite, lines),
        ".svg": ratios_svg(ratios) if ratios else times_svg(lines),
    }


def _page(outline: Outline, lines: Sequence[Line], ratios: Sequence[side_by_side.Ratio]) -> str:
    entries = [line.entry for line in lines]
    outcome = outcome_of(entries, outline)
    linked: set[str] = set()

    def link(entry: Entry) -> Markup:
        linked.add(anchor(entry))
        return Markup(f"[{markdown(entry.case.id)}](#{anchor(entry)})")

    def lines_of(section: str) -> list[Line]:
        return [line for line in lines if line.entry.case.section == section]

    def section_table(section: str) -> Markup:
        # The summary stands above the tables, so by now it has made all of its links.
        chosen = outline.sections[section].columns
        return Markup(columns.section_tables(chosen, lines_of(section), linked, outline.headings))

    sentinels = {line.entry.run_name: line.entry.run.sentinels for line in lines if line.summary}
    sections = {key: section for key, section in outline.sections.items() if lines_of(key)}
    return fill(
        "suite.md.j2",
        {"link": link},
        outline=outline,
        name=PurePosixPath(outline.path).stem,
        outcome=outcome,
        most_listed=_MOST_LISTED,
        subjects=provenance.describe_backends(entries),
        hosts=distinct(provenance.describe_host(entry.run.host) for entry in entries),
        pairs=distinct(each.pair for each in ratios),
        means=side_by_side.means(ratios),
        worst=side_by_side.worst(ratios),
        drift=drift(list(sentinels.values())) if sentinels else None,
        threads=distinct(entry.threads for entry in entries),
        noisy=sum(line.status == "NOISY" for line in lines),
        noisy_cov=f"{NOISY_COV:.0%}",
        timed=any(line.summary for line in lines),
        examples=_examples(lines_of(next(iter(sections)))),
        worst_error=max((entry.row.error or 0 for entry in entries), default=0),
        gradients=sum(e.row.task.gradients and e.row.status == "ok" for e in entries),
        effort=entries[0].row.task.effort,
        sections=sections,
        timings={key: lines_of(key)[0].entry.row.task.timing for key in sections},
        section_table=section_table,
        routes={
            name: route
            for name, route in outline.routes.items()
            if any(case.route == name for case in outline.cases)
        },
        worker_notes=distinct(
            (entry.run.worker.library, note)
            for entry in entries
            if entry.run.worker and (entry.case.route or not entry.run.build)
            for note in entry.run.worker.notes
        ),
        runs=provenance.run_notes(outline.path, entries),
    )


def _examples(lines: Sequence[Line]) -> list[list[Line]]:
    """The first timed case of each operation and route, in every lane.

    Not the quickest: to choose by time would be to choose by luck.
    """
    by_case: dict[str, list[Line]] = {}
    for line in lines:
        by_case.setdefault(line.entry.case.id, []).append(line)
    firsts: dict[tuple[str, str | None], list[Line]] = {}
    for lanes in by_case.values():
        if any(line.summary for line in lanes):
            case = lanes[0].entry.case
            firsts.setdefault((case.labels.operation, case.route), lanes)
    return list(firsts.values())

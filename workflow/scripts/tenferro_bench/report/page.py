"""A suite's report: its Markdown, and the files that stand beside it."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from ..analysis.drift import drift
from ..analysis.outcome import outcome_of
from ..analysis.statistics import NOISY_COV
from ..model.listing import Route, base_route
from ..model.manifest import Entry, ReportSpec
from . import conditions, provenance, side_by_side
from .lines import Line, anchor, lines_of, route_key
from .plot import ratios_svg, times_svg
from .sheet import to_csv
from .tables import section_tables
from .templating import Markup, distinct, fill
from .text import markdown

_MOST_LISTED = 10


def render(spec: ReportSpec, entries: Sequence[Entry]) -> dict[str, str]:
    """The report's files by suffix."""
    lines = lines_of(spec, entries)
    ratios = side_by_side.ratios(lines)
    return {
        ".md": _page(spec, lines, ratios),
        ".csv": to_csv(spec, lines),
        ".svg": ratios_svg(ratios) if ratios else times_svg(lines),
    }


def _page(spec: ReportSpec, lines: Sequence[Line], ratios: Sequence[side_by_side.Ratio]) -> str:
    entries = [line.entry for line in lines]
    outcome = outcome_of(entries, spec)
    linked: set[str] = set()

    def link(entry: Entry) -> Markup:
        linked.add(anchor(entry))
        return Markup(f"[{markdown(entry.case.id)}](#{anchor(entry)})")

    def lines_in(section: str) -> list[Line]:
        return [line for line in lines if line.entry.case.section == section]

    def section_table(section: str) -> Markup:
        # The summary stands above the tables, so by now it has made all of its links.
        return Markup(section_tables(spec, sections[section], lines_in(section), linked))

    sentinels = {line.entry.run_name: line.entry.run.sentinels for line in lines if line.summary}
    sections = {key: section for key, section in spec.sections.items() if lines_in(key)}
    return fill(
        "suite.md.j2",
        {"link": link},
        spec=spec,
        name=PurePosixPath(spec.path).stem,
        outcome=outcome,
        missed=_missed(outcome.beyond_host),
        most_listed=_MOST_LISTED,
        subjects=provenance.describe_backends(entries),
        hosts=distinct(provenance.describe_host(entry.run.host) for entry in entries),
        conditions=conditions.remarks(entries),
        on_card=any(entry.run.device == "cuda" for entry in entries),
        pairs=distinct(each.pair for each in ratios),
        means=side_by_side.means(ratios),
        worst=side_by_side.worst(ratios),
        drift=drift(list(sentinels.values())) if sentinels else None,
        threads=distinct(entry.threads for entry in entries),
        noisy=sum(line.status == "NOISY" for line in lines),
        noisy_cov=f"{NOISY_COV:.0%}",
        timed=any(line.summary for line in lines),
        examples=_examples(lines_in(next(iter(sections)))),
        flagged=[line for line in lines if line.flag],
        rare=[line for line in lines if line.rare_cost],
        intents=_intents(entries),
        worst_error=max((entry.row.error or 0 for entry in entries), default=0),
        gradients=sum(e.row.task.gradients and e.row.status == "ok" for e in entries),
        effort=max((entry.row.task.effort for entry in entries), key=lambda each: each.samples),
        sections=sections,
        tasks={key: lines_in(key)[0].entry.row.task for key in sections},
        section_table=section_table,
        routes=_routes(spec, entries),
        worker_notes=distinct(
            (entry.run.worker.library, note)
            for entry in entries
            if entry.run.worker and (entry.case.route or not entry.run.build)
            for note in entry.run.worker.notes
        ),
        runs=provenance.run_notes(spec.path, entries),
    )


def _missed(entries: Sequence[Entry]) -> dict[tuple[int, str], list[Entry]]:
    """Each backend's first, by its count and its reason, so that one cause is told once."""
    found: dict[tuple[int, str], list[Entry]] = {}
    for backend in distinct(entry.backend for entry in entries):
        own = [entry for entry in entries if entry.backend == backend]
        found.setdefault((len(own), own[0].row.reason), []).append(own[0])
    return found


def _routes(spec: ReportSpec, entries: Sequence[Entry]) -> list[tuple[str, Route, list[str]]]:
    """Those that were asked for or taken, each with its arms."""
    arms: dict[str, list[str]] = {}
    for entry in entries:
        for key in (route_key(entry), base_route(entry.case.route or "")):
            arms.setdefault(key, []).append(entry.case.arm)
    return [
        (key, route, distinct(filter(None, arms[key])))
        for key, route in spec.routes.items()
        if key in arms and (route.inside or route.outside)
    ]


def _intents(entries: Sequence[Entry]) -> list[Entry]:
    """The first entry of each."""
    firsts: dict[tuple[str, tuple[int, ...]], Entry] = {}
    for entry in (entry for entry in entries if entry.case.intent):
        firsts.setdefault((entry.case.intent, entry.case.issues), entry)
    return list(firsts.values())


def _examples(lines: Sequence[Line]) -> list[dict[str, Line]]:
    """The first timed case of each operation and route, by lane.

    Not the quickest: to choose by time would be to choose by luck.
    """
    by_case: dict[str, dict[str, Line]] = {}
    for line in lines:
        lane = f"{line.entry.backend}, t{line.entry.threads}"
        by_case.setdefault(line.entry.case.id, {})[lane] = line
    firsts: dict[tuple[str, str | None], dict[str, Line]] = {}
    for lanes in by_case.values():
        if any(line.summary for line in lanes.values()):
            case = next(iter(lanes.values())).entry.case
            firsts.setdefault((case.labels.operation, case.route), lanes)
    return list(firsts.values())

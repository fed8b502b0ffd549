"""A validation matrix's files: its CSV, and the Markdown view of it."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from ..model.manifest import Entry, ReportSpec
from . import conditions, matrix_rows, provenance
from .matrix_rows import FIGURES, MatrixRow
from .sheet import origin, sheet
from .templating import distinct, fill


def render(spec: ReportSpec, entries: Sequence[Entry]) -> dict[str, str]:
    """The files by suffix."""
    rows = matrix_rows.rows_of(spec, entries)
    name = PurePosixPath(spec.path).stem
    page = fill("matrix.md.j2", {}, name=name, **_view(spec, entries, rows))
    shared = origin(spec, *(entry.run for entry in entries))
    return {".md": page, ".csv": sheet([_record(spec.suite, row) | shared for row in rows])}


def view(spec: ReportSpec, entries: Sequence[Entry]) -> dict[str, object]:
    """What a page of the matrix shows, in Markdown or in HTML."""
    return _view(spec, entries, matrix_rows.rows_of(spec, entries))


def _view(spec: ReportSpec, entries: Sequence[Entry], rows: list[MatrixRow]) -> dict[str, object]:
    hosts = distinct(provenance.describe_host(entry.run.host) for entry in entries)
    power = [
        f"Power is read from {source}" if read else f"Power and energy are empty: {source}"
        for read, source in matrix_rows.power_sources(rows)
    ]
    return {
        "spec": spec,
        "rows": rows,
        "backends": distinct(row.backend for row in rows),
        "coverage": matrix_rows.coverage(rows),
        "figures": {name: FIGURES[name] for name in matrix_rows.shown_figures(rows)},
        "modes": {"latency": "one call awaited", "throughput": "many calls in flight"},
        "facts": [
            *provenance.describe_backends(entries),
            f"On: {'; '.join(hosts)}, under the profile {spec.profile}",
            *conditions.remarks(entries),
            *power,
            *spec.notes,
        ],
    }


def _record(suite: str, row: MatrixRow) -> dict[str, object]:
    record: dict[str, object] = {
        "suite": suite,
        "case": row.case,
        "operation": row.operation,
        "backend": row.backend,
        "threads": row.threads,
    }
    for mode, figures in row.modes.items():
        entry, summary = figures.line.entry, figures.line.summary
        own: dict[str, object] = {"result": figures.result, "reason": entry.row.reason}
        own |= figures.values() | {"power_from": figures.power_from}
        own |= {"cov": summary and summary.cov, "flag": figures.line.flag, "run": entry.run_name}
        record |= {f"{mode}_{name}": value for name, value in own.items()}
    return record

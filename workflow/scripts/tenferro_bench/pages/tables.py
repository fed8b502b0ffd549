"""All the stored runs as tables. docs/results.md describes them."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

import pandas as pd

from ..analysis.quiet import is_quiet
from ..catalog.config import EFFORTS
from ..catalog.spelling import unknown
from ..model.base import UserError
from ..model.comparison import ComparisonManifest
from ..model.listing import Listing
from ..model.manifest import UNKNOWN_TRIAL, Entry
from ..model.reports import Report
from ..model.run import Row, Run
from ..ranking.lists import PAIRS_FOLDER
from ..ranking.view import GapsView
from ..store import folders, manifests
from ..store.comparisons import comparison_of, plain_manifest, read_pairs
from ..store.runs import listing_of, read_for_showing
from .views.comparison import ComparisonView
from .views.frames import LIMITS, MEASUREMENT, OF_A_BENCH, VERDICT, Columns, frame_of
from .views.gate import GATE
from .views.lines import Line, in_context
from .views.matrix import MatrixView
from .views.memory import MEMORY
from .views.ratios import RATIO, Ratio, ratio_frame
from .views.suite import SuiteView

_TABLES = ("measurements", "published", "samples", "comparisons")


def load(table: str) -> pd.DataFrame:
    """Reads the current folder's runs. One that is damaged is named on stderr, and left out."""
    if table == "comparisons":
        return _comparisons()
    if table == "published":
        return rows_of([each for each in manifests.find_reports("suite") if not each.hidden_folder])
    if problem := unknown("table", [table], _TABLES):
        raise ValueError(problem)
    lines, trials = _stored_lines()
    shown = _as_shown() if table == "measurements" else {}
    found = [shown.get(_place_of(line), (line, None)) for line in lines]
    lines = [replace(own, entry=line.entry) for line, (own, _) in zip(lines, found, strict=True)]
    frame = frame_of(MEASUREMENT, lines).assign(trial=pd.Series(trials, dtype=str))
    frame = frame.join([ratio_frame(lines, [own for _, own in found]), frame_of(_ORIGIN, lines)])
    frame["timestamp"] = pd.to_datetime(frame.timestamp, utc=True)
    return _samples(lines, frame) if table == "samples" else frame


def rows_of(reports: Sequence[Report]) -> pd.DataFrame:
    """The rows of these reports' CSVs. With no report, it has the columns of a suite's."""
    sheets = list(map(_sheet_of, reports))
    none = pd.DataFrame(columns=[*MEASUREMENT, *RATIO, *LIMITS])
    return pd.concat(sheets, ignore_index=True) if sheets else none


def _sheet_of(report: Report) -> pd.DataFrame:
    if report.kind == "gaps":
        return GapsView.read(report.profile).frame
    if report.kind in ("suite", "matrix"):
        suite = SuiteView.read(report.manifest)
        return suite.sheet if report.kind == "suite" else MatrixView(suite).frame
    view = ComparisonView.read(report.manifest)
    if report.kind == "compare":
        return view.frame
    return view.explanations[0].frame if view.explanations else pd.DataFrame()


def _version(run: Run) -> str:
    if run.build:
        return run.build.source.label
    return run.worker.version if run.worker else ""


def _effort(line: Line) -> str:
    effort = line.entry.row.task.effort
    # A row of a validation matrix has one round at any effort.
    alike = (
        n for n, e in EFFORTS.items() if (e.samples, e.warmups) == (effort.samples, effort.warmups)
    )
    return next(alike, "custom")


_ORIGIN: Columns[Line] = {
    "version": lambda line: _version(line.entry.run),
    "commit": lambda line: (line.entry.run.build and line.entry.run.build.source.commit) or "",
    "features": lambda line: ",".join(build.features) if (build := line.entry.run.build) else "",
    "timestamp": lambda line: line.entry.run.timestamp,
    "host": lambda line: line.entry.run.host.key,
    "cpu": lambda line: line.entry.run.host.cpu,
    "effort": _effort,
    "benchmark": lambda line: line.entry.row.task.benchmark_key(),
    "row": lambda line: line.entry.row.key.id,
}


def _stored_lines() -> tuple[list[Line], list[str]]:
    """Each measurement once, with what makes it a trial."""
    shown = _shown_rows()
    lines: dict[tuple[str, str], tuple[Line, str]] = {}
    for stored in folders.readable("", read_for_showing, among=folders.is_of_a_suite):
        run = stored.run
        own, trials = [], []
        for key, row in stored.rows.items():
            case, trial = shown.get((stored.name, key), (None, UNKNOWN_TRIAL if run.trial else ""))
            entry = Entry(
                row.case or case or listing_of(row), run.backend, run.threads, row, run, stored.name
            )
            own.append(Line.of(entry, {}))
            trials.append(trial)
        for key, line, trial in zip(stored.rows, in_context(own), trials, strict=True):
            # A published report takes a copy of a trial's row, and the copy replaces it here.
            lines[run.timestamp, key] = line, trial
    return [line for line, _ in lines.values()], [trial for _, trial in lines.values()]


def _shown_rows() -> dict[tuple[str, str], tuple[Listing | None, str]]:
    """By run and row, how the first report that shows it lists it. Trials come last."""
    shown: dict[tuple[str, str], tuple[Listing | None, str]] = {}
    for report in manifests.find_reports("suite", "matrix"):
        with suppress(UserError):  # Its rows are still read.
            manifest = manifests.read_manifest(report.manifest)
            cases, trial = {c.id: c for c in manifest.spec.cases}, "; ".join(manifest.spec.trial)
            for case_id, ref in (item for lane in manifest.lanes for item in lane.rows.items()):
                shown.setdefault((ref.run, ref.row), (cases.get(case_id), trial))
    return shown


def _place_of(line: Line) -> tuple[str, str]:
    return line.entry.run_name, line.entry.row.key.id


def _as_shown() -> dict[tuple[str, str], tuple[Line, Ratio | None]]:
    """By run and row, as in the first report that gives it a ratio, or else that shows it."""
    shown: dict[tuple[str, str], tuple[Line, Ratio | None]] = {}
    for report in manifests.find_reports("suite"):
        with suppress(UserError):
            view = SuiteView.read(report.manifest)
            for line, ratio in zip(view.lines, view.line_ratios, strict=True):
                if (earlier := shown.get(_place_of(line))) is None or (ratio and not earlier[1]):
                    shown[_place_of(line)] = line, ratio
    return shown


def _samples(lines: Sequence[Line], measurements: pd.DataFrame) -> pd.DataFrame:
    def batches_of(row: Row) -> Iterator[tuple[object, ...]]:
        for number, each in enumerate(row.rounds, 1):
            for batch, (ns, probes) in enumerate(zip_longest(each.batch_ns, each.probes_ns), 1):
                quiet = is_quiet(probes, row.best_probe_ns)
                yield number, batch, row.calls, ns / row.calls, *(probes or [math.nan] * 2), quiet

    columns = ["round", "batch", "calls", "call_ns", "probe_before_ns", "probe_after_ns", "quiet"]
    batches = pd.DataFrame(
        [(at, *batch) for at, line in enumerate(lines) for batch in batches_of(line.entry.row)],
        columns=["measurement", *columns],
    )
    names = ["suite", "case", "backend", "threads", "profile", "trial", "run", *_ORIGIN]
    joined = measurements[names].merge(batches, left_index=True, right_on="measurement")
    return joined.drop(columns="measurement").reset_index(drop=True)


def _comparisons() -> pd.DataFrame:
    shown: dict[str, ComparisonManifest] = {}
    for report in manifests.find_reports("compare"):
        with suppress(UserError):  # Its run is still read.
            manifest = manifests.read_comparison_manifest(report.manifest)
            shown.setdefault(manifest.run, manifest)

    def read(name: str) -> pd.DataFrame:
        view = ComparisonView(comparison_of(shown.get(name) or plain_manifest(read_pairs(name))))
        run, (baseline, candidate) = view.comparison.run, view.spec.sides
        origin = {"timestamp": run.timestamp, "host": run.runs[0].host.key}
        return view.frame.assign(baseline=baseline, candidate=candidate, **origin)

    def gives_verdicts(folder: Path) -> bool:
        return folder.parts[-3] == "compare" and folder.parts[-2] != PAIRS_FOLDER

    frames = list(folders.readable("", read, among=gives_verdicts))
    more = [
        "profile",
        "trial",
        "caveats",
        *OF_A_BENCH,
        *MEMORY,
        *GATE,
        "baseline",
        "candidate",
        "timestamp",
        "host",
    ]
    frame = (
        pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=[*VERDICT, *more])
    )
    return frame.assign(timestamp=pd.to_datetime(frame.timestamp, utc=True))

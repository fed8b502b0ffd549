"""All the files of a report, of any kind."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from ...analysis.rates import UNPAIRED_THRESHOLD
from ...analysis.statistics import NOISY_COV
from ...model.comparison import CalibrationManifest
from ...model.places import RUNS
from ...model.reports import Report
from ...ranking.view import RULES, GapsView, table_of
from ...store.comparisons import read_pairs
from ..views import provenance
from ..views.calibration import CalibrationView
from ..views.comparison import ComparisonView
from ..views.matrix import MatrixView
from ..views.status import ABOUT_SPEEDUPS, MachineStatus, on_one_host
from ..views.suite import SuiteView
from . import canvas, forest, plot
from .markdown import Markup, Page
from .sections import section_tables
from .sheet import to_csv

_MOST_LISTED = 10


def files_of(report: Report, manifest: Path) -> dict[str, str | bytes]:
    """By suffix, in the order of writing."""
    if report.kind == "calibrate":
        found = CalibrationManifest.read(manifest)
        view = CalibrationView(found.spec, [(s.run, s.rows) for s in map(read_pairs, found.runs)])
        return {".md": Page().fill("calibration.md.j2", view=view, threshold=UNPAIRED_THRESHOLD)}
    if report.kind in ("compare", "explain"):
        compared = ComparisonView.read(manifest)
        files = (comparison_files if report.kind == "compare" else explanation_files)(compared)
    else:
        suite = SuiteView.read(manifest)
        files = matrix_files(MatrixView(suite)) if report.kind == "matrix" else report_files(suite)
    return {s: manifest.read_bytes() if s == ".json" else files[s] for s in report.suffixes}


def report_files(view: SuiteView) -> dict[str, str]:
    page = Page()
    text = page.fill(
        "suite.md.j2",
        view=view,
        stem=PurePosixPath(view.spec.path).stem,
        most_listed=_MOST_LISTED,
        noisy_cov=NOISY_COV,
        tables_of=partial(section_tables, page, view),
        runs=provenance.run_notes(view.spec.path, view.entries),
    )
    svg = plot.ratios_svg(view.pair_ratios) if view.pair_ratios else plot.times_svg(view.lines)
    return {".md": text, ".csv": to_csv(view.sheet), ".svg": svg}


def matrix_files(view: MatrixView) -> dict[str, str]:
    stem = PurePosixPath(view.suite.spec.path).stem
    return {".md": Page().fill("matrix.md.j2", view=view, stem=stem), ".csv": to_csv(view.frame)}


def comparison_files(view: ComparisonView) -> dict[str, str]:
    raw = f"{RUNS.as_posix()}/{view.comparison.run_name}/run.yaml"
    values = {
        "view": view,
        "stem": PurePosixPath(view.spec.path).stem,
        "most_drawn": forest.MOST_DRAWN,
        "raw": (raw, provenance.link(raw, view.spec.path)),
    }
    band = view.comparison.run.rule.same_within
    return {
        ".md": Page().fill("comparison.md.j2", most_ids=len(view.spec.questions), **values),
        ".comment.md": Page().fill("comment.md.j2", most_ids=_MOST_LISTED, **values),
        ".csv": to_csv(view.frame),
        ".svg": forest.forest_svg(view.conclusion.tested, view.name_of, band),
    }


def explanation_files(view: ComparisonView) -> dict[str, str]:
    explained = next(iter(view.explanations), None)
    words = "No flame graph was drawn."
    return {
        ".md": Page().fill("explanation.md.j2", view=view, stem=PurePosixPath(view.spec.path).stem),
        ".csv": to_csv(explained.frame) if explained else "",
        ".svg": (explained and explained.found.flame_graph)
        or canvas.svg(0.5, lambda figure: figure.text(0.5, 0.5, words, ha="center")),
    }


def status_page(machines: Sequence[MachineStatus], page: Path, base_url: str | None) -> str:
    """A wiki is a repository of its own, so there the links start from `base_url`."""

    def url(path: Path | str) -> Markup:
        if base_url:
            return Markup(quote(f"{base_url.rstrip('/')}/{path}", safe=":/%"))
        return Markup(quote(provenance.link(str(path), page.as_posix())))

    about = " ".join([*on_one_host(machines), ABOUT_SPEEDUPS])
    return Page().fill("status.md.j2", machines=machines, about=about, url=url)


def gaps_files(view: GapsView) -> dict[str, str]:
    page = Page().fill("gaps.md.j2", view=view, rules=RULES, table_of=table_of)
    return {".csv": to_csv(view.frame), ".svg": plot.gaps_svg(view.top), ".md": page}


def gaps_in_short(views: Sequence[GapsView]) -> str:
    runs = ((v.profile, entry.run) for v in views for suite in v.suites for entry in suite.entries)
    rules = [*RULES, *provenance.shared_hosts(runs)]
    return Page().fill("all_gaps.md.j2", views=views, rules=rules, table_of=table_of)

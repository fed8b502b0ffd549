"""A comparison's report: its page, the short form for a comment, its CSV and its plot."""

from pathlib import PurePosixPath

from ..analysis.findings import Finding, conclude
from ..model.comparison import SIDES, Comparison
from ..model.places import RUNS
from . import caveats, comparison_rows, provenance
from .forest import MOST_DRAWN, forest_svg
from .templating import Filters, Markup, distinct, fill
from .text import change


def render(comparison: Comparison) -> dict[str, str]:
    """The report's files by suffix."""
    spec, entries = comparison.spec, comparison.entries
    conclusion = conclude(comparison)
    backends = len(set(map(comparison_rows.backend_of, conclusion.findings))) > 1

    def name(finding: Finding) -> str:
        question = finding.entry.question
        backend = [comparison_rows.backend_of(finding)] * backends
        return ", ".join([question.case.id, *backend, f"t{question.threads}"])

    by_suite: dict[str, list[Finding]] = {}
    for finding in conclusion.findings:
        by_suite.setdefault(finding.entry.question.suite, []).append(finding)
    references = [entry.reference for entry in entries if entry.reference]
    raw = f"{RUNS.as_posix()}/{comparison.run_name}/run.yaml"
    values = {
        "spec": spec,
        "run": comparison.run,
        "rule": comparison.run.rule,
        "conclusion": conclusion,
        "cases": len(
            {(f.entry.question.suite, f.entry.question.case.id) for f in conclusion.tested}
        ),
        "threads": distinct(entry.question.threads for entry in entries),
        "sides": {
            side: provenance.describe_backends([entry.sides[index] for entry in entries])
            for index, side in enumerate(SIDES)
        },
        "references": provenance.describe_backends(references),
        "host": provenance.describe_host(entries[0].sides[0].run.host),
        "caveats": caveats.of_comparison(comparison),
        "rarest": caveats.rarest_seen(comparison),
        "builds": {
            side: distinct(
                filter(None, (provenance.describe_build(e.sides[index].run) for e in entries))
            )
            for index, side in enumerate(SIDES)
        },
        "stem": PurePosixPath(spec.path).stem,
        "most_drawn": MOST_DRAWN,
        "tables": {
            suite: comparison_rows.to_table(own, spec.reference) for suite, own in by_suite.items()
        },
        "raw": (raw, provenance.link(raw, spec.path)),
    }
    filters: Filters = {
        "name": name,
        "caveat": caveats.of_finding,
        "change": lambda ratio: Markup(change(ratio)),
    }
    return {
        ".md": fill("comparison.md.j2", filters, **values),
        ".comment.md": fill("comment.md.j2", filters, **values),
        ".csv": comparison_rows.to_csv(comparison, conclusion.findings),
        ".svg": forest_svg(conclusion.tested, name, comparison.run.rule.same_within),
    }

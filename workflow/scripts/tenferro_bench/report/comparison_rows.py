"""A comparison's rows, as its table and its CSV."""

from collections.abc import Sequence

from ..analysis.findings import Finding
from ..analysis.statistics import summarise_row
from ..model.comparison import Comparison
from . import caveats, text
from .lines import shape_of
from .sheet import origin, sheet
from .text import NOTHING, markdown, number, table


def backend_of(finding: Finding) -> str:
    return " → ".join(dict.fromkeys(finding.entry.question.backends))


def to_table(findings: Sequence[Finding], reference: str | None) -> str:
    several = len(set(map(backend_of, findings))) > 1
    rows = [_cells(finding, reference, several) for finding in findings]
    words = {"suite", "group", "operation", "shape", "case", "backend", "verdict"}
    return table(
        list(map(markdown, rows[0])),
        [heading not in words for heading in rows[0]],
        [[markdown(cell or NOTHING) for cell in row.values()] for row in rows],
    )


def to_csv(comparison: Comparison, findings: Sequence[Finding]) -> str:
    def record(finding: Finding) -> dict[str, object]:
        own = filter(None, [*shared, caveats.of_finding(finding)])
        runs = (side.run for side in finding.entry.sides)
        return _record(finding) | origin(comparison.spec, *runs, caveats=list(own))

    found = caveats.of_comparison(comparison)
    shared = [
        each.partition(".")[0]
        for each in (caveats.UNSHUFFLED, caveats.OUT_OF_TIME)
        if each in found
    ]
    return sheet(list(map(record, findings)))


def _reference_ns(finding: Finding) -> float | None:
    summary = finding.entry.reference and summarise_row(finding.entry.reference.row)
    return summary.median_ns if summary else None


def _same_kind_of_output(finding: Finding) -> bool:
    entries = filter(None, [finding.entry.sides[1], finding.entry.reference])
    return len({entry.row.task.allocates for entry in entries}) == 1


def _cells(finding: Finding, reference: str | None, with_backend: bool) -> dict[str, str | None]:
    question, found = finding.entry.question, finding.judgement
    labels, theirs = question.case.labels, _reference_ns(finding)
    before, after = finding.times_ns if found else (None, None)
    alike = _same_kind_of_output(finding)
    absent = finding.entry.reference.row.status if finding.entry.reference else None
    cells: dict[str | None, str | None] = {
        "T": str(question.threads),
        "suite": question.suite,
        "group": labels.group or question.case.section,
        "operation": labels.operation,
        "shape": shape_of(finding.entry.sides[1]),
        "baseline µs": number(before / 1e3) if before else None,
        "candidate µs": number(after / 1e3) if after else None,
        reference and f"{reference} µs": number(theirs / 1e3) if theirs else absent,
        "speedup": _speedup(found.ratio) if found else None,
        reference and f"candidate/{reference}": (
            text.ratio(after / theirs) if after and theirs and alike else None
        ),
        "speedup's interval": "–".join(map(_speedup, found.interval[::-1])) if found else None,
        "verdict": finding.reason
        or ", ".join(filter(None, [finding.verdict, caveats.of_finding(finding)])),
        "case": question.case.id,
        "backend" if with_backend else None: backend_of(finding),
    }
    return {heading: cell for heading, cell in cells.items() if heading}


def _speedup(ratio: float) -> str:
    return f"{1 / ratio:.3f}" if ratio < 10 else text.ratio(1 / ratio)


def _record(finding: Finding) -> dict[str, object]:
    question, found = finding.entry.question, finding.judgement
    before, after = finding.times_ns if found else (None, None)
    return {
        "suite": question.suite,
        "case": question.case.id,
        "threads": question.threads,
        "baseline_ns": before,
        "candidate_ns": after,
        "ratio": found and found.ratio,
        "ci_low": found and found.interval[0],
        "ci_high": found and found.interval[1],
        "verdict": finding.verdict,
        "reason": finding.reason,
        "baseline_backend": question.backends[0],
        "candidate_backend": question.backends[1],
        "pairs": len(found.pairs) if found else 0,
        "reference_ns": _reference_ns(finding),
        "run": finding.entry.sides[0].run_name,
        "judged_by": found and ("mean" if found.by_mean else "median"),
        "typical_ratio": found and finding.typical_ratio,
        "tail_ns": found and finding.entry.sides[1].row.task.timing.tail_ns,
    }

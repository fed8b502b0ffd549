"""What a comparison shows of the gate that a project declared."""

from collections.abc import Collection, Iterator

from ...analysis.findings import Conclusion, Finding
from ...model.gate import Gate
from ...model.text import counted
from .frames import Columns


def _outcome(finding: Finding) -> str:
    if finding.fails_the_gate:
        return "failed"
    return "accepted" if finding.is_accepted else "passed" if finding.judgement else ""


GATE: Columns[Finding] = {
    "threshold": lambda finding: finding.entry.row.threshold or None,
    "gate": _outcome,
}


def sentences(gate: Gate, conclusion: Conclusion) -> Iterator[str]:
    """Yields nothing if the project has declared no gate."""
    if gate.thresholds:
        sizes = (
            f"{size:g}% {_where(pattern, gate.thresholds)}"
            for pattern, size in gate.thresholds.items()
        )
        yield f"Gate: a slowdown fails only if it is confirmed to be over {', or '.join(sizes)}"
    if limits := gate.allocation_limits:
        counts = (
            f"{counted(most, 'allocation')} {_where(p, limits)}" for p, most in limits.items()
        )
        yield f"Gate: a call may add at most {', or '.join(counts)}"
    if unchecked := conclusion.unchecked:
        yield f"That limit could not be checked in {counted(len(unchecked), 'row')} with no counts"
    for each in gate.accepted:
        yield f"Gate: {', '.join(each.cases)} may be up to {each.up_to:g}% slower: {each.reason}"


def _where(pattern: str, patterns: Collection[str]) -> str:
    if pattern != "*":
        return f"in {pattern}"
    return "in any case" if len(patterns) == 1 else "by default"


def remark(finding: Finding) -> str:
    found = []
    if declared := finding.acceptance:
        bound = f"{declared.up_to:g}%"
        found.append(
            f"accepted: {declared.reason}"
            if finding.is_accepted
            else f"beyond the accepted {bound}"
        )
    if finding.allocates_too_often:
        count = round(finding.more_allocations, 3)
        more = "1 more allocation" if count == 1 else f"{count:g} more allocations"
        found.append(f"{more} per call, and the limit is {finding.allocation_limit}")
    return "; ".join(found)

"""Chooses the rows of a stored comparison to profile, and gathers their explanations."""

import math
from pathlib import Path

from .. import console
from ..analysis.findings import Conclusion, Finding, conclude
from ..build.profilers import Inferno, find_valgrind
from ..explanation.explain import Profile, explain
from ..explanation.flame_graph import flame_graph
from ..explanation.specs import ExplainResult, ExplainSpec
from ..model.explanation import Explanation
from ..model.text import one_line
from ..store.comparisons import comparison_of, plain_manifest, read_pairs

_MOST_SLOWDOWNS = 3


def explain_run(spec: ExplainSpec, name: str, log_file: Path) -> ExplainResult:
    comparison = comparison_of(plain_manifest(read_pairs(name)))
    conclusion = conclude(comparison)
    found: list[Explanation] = []
    files: list[Path] = []
    with log_file.open("a+b", buffering=0) as log:
        for finding in _most_changed(conclusion) if spec.inferno else _slowdowns(conclusion):
            console.say(one_line(f"Profiling {finding.entry.describe()}"))
            profile = explain(spec, finding, comparison.run.crates, log)
            if spec.inferno:
                found.append(_drawn(profile, finding, spec.inferno))
                files += profile.files
            else:
                found.append(profile.explanation.model_copy(update={"commands": ()}))
    # A result without Valgrind is not reused, since Valgrind may be installed by the next run.
    whole = not any(each.problem for each in found) and find_valgrind()
    return ExplainResult(explanations=tuple(found), files=tuple(files), settled=bool(whole))


def _slowdowns(conclusion: Conclusion) -> list[Finding]:
    """The largest slowdowns, at most one per case and one per row."""
    by_case: dict[str, Finding] = {}
    for finding in conclusion.of("slower"):
        by_case.setdefault(finding.entry.question.case.id, finding)
    by_row = {each.entry.row.asked: each for each in by_case.values()}
    return list(by_row.values())[:_MOST_SLOWDOWNS]


def _most_changed(conclusion: Conclusion) -> list[Finding]:
    by_size = sorted(conclusion.tested, key=lambda finding: -abs(math.log(finding.ratio)))
    return (conclusion.of("slower") or conclusion.of("faster") or by_size)[:1]


def _drawn(profile: Profile, finding: Finding, inferno: Inferno) -> Explanation:
    if not (profile.sides and inferno.installed):
        return profile.explanation
    drawn = flame_graph(profile, finding, inferno)
    return profile.explanation.model_copy(update={"flame_graph": drawn})

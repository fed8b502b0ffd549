"""What the site keeps of a comparison, which is little: a year has hundreds of them."""

import math
from contextlib import suppress
from typing import NamedTuple, Self

from ..analysis.findings import VERDICTS, Finding, verdict_counts
from ..model.base import Record
from ..model.fingerprint import file_fingerprint, fingerprint
from ..model.places import WORK, write_atomically
from ..model.public import public_text
from ..model.reports import Report
from ..model.run import Source
from ..store import folders, ignores, manifests
from ..store.comparisons import comparison_of
from ..views import caveats, memory, text
from ..views.comparison import ComparisonView
from ..views.explanation import ExplanationView
from ..views.marks import Mark, paired_marks
from ..views.table import Table
from ..views.timed import Boundary, Work, boundary_of, work_of

KEPT = WORK / "site"
_MOST_FUNCTIONS = 10


class Verdict(NamedTuple):
    suite: str
    case: str
    operation: str
    backends: tuple[str, str]
    threads: int | None
    verdict: str
    remark: str
    ratios: tuple[float, ...] = ()
    """The ratio, and the ends of its interval."""
    times_ns: tuple[float, ...] = ()
    rates: tuple[str, ...] = ()
    marks: tuple[Mark, ...] = ()

    @property
    def backend(self) -> str:
        return " → ".join(dict.fromkeys(self.backends))

    @property
    def facets(self) -> dict[str, object]:
        names = ("threads", "backend", "operation", "suite")
        return {"status": self.verdict} | {name: getattr(self, name) for name in names}

    @property
    def rank(self) -> tuple[int, float]:
        """What may need mending comes first."""
        ratio = self.ratios[0] if self.ratios else 1
        likely = self.verdict in ("inconclusive", "changed") and ratio > 1
        order = ["failed", "slower", "likely", *VERDICTS]
        return order.index("likely" if likely else self.verdict), -abs(math.log(ratio))


class Explained(NamedTuple):
    suite: str
    case: str
    headline: str
    sentences: tuple[str, ...]
    functions: Table


class Compared(Record):
    run: str
    format: int
    timestamp: str
    trial: tuple[str, ...]
    sides: tuple[str, str]
    sources: tuple[Source, ...]
    """Each side's source. Empty unless both sides are builds."""
    features: tuple[str, ...]
    slurm: bool
    counts: dict[str, int]
    """By verdict."""


class Details(Record):
    """These are needed only until its page is written."""

    about: Compared
    verdicts: tuple[Verdict, ...]
    timed: tuple[tuple[Work, Boundary], ...]
    """For each verdict."""
    explained: tuple[Explained, ...]
    extent: str
    facts: tuple[str, ...]
    memory: Table | None
    method: tuple[str, ...]
    meanings: Table
    builds: tuple[str, ...]
    crates: Table

    @classmethod
    def of(cls, view: ComparisonView) -> Self:
        judged = [(verdict_of(each), each.entry.sides[1]) for each in view.conclusion.findings]
        verdicts, candidates = zip(*sorted(judged, key=lambda each: each[0].rank), strict=True)
        listed = (
            f"{title}: {'; '.join(each.entry.question.case.id for each in found)}"
            for title, found in view.added_and_removed.items()
        )
        changed = view.conclusion.changed_in_memory
        return cls(
            about=_about(view),
            verdicts=verdicts,
            timed=tuple((work_of(each), boundary_of(each)) for each in candidates),
            explained=tuple(map(explained_of, view.explanations)),
            extent=view.extent,
            facts=(*view.caveats, *view.facts, *view.references, *listed),
            memory=memory.table("Case", changed, view.name_of) if changed else None,
            method=tuple(view.method),
            meanings=view.meanings,
            builds=tuple(view.builds),
            crates=view.crates,
        )


def _about(view: ComparisonView) -> Compared:
    comparison, runs = view.comparison, [side.run for side in view.comparison.entries[0].sides]
    builds = [run.build for run in runs if run.build]
    return Compared(
        run=comparison.run_name,
        format=comparison.run.format,
        timestamp=comparison.run.timestamp,
        trial=view.spec.trial,
        sides=view.spec.sides,
        sources=tuple(build.source for build in builds) if len(builds) == 2 else (),
        features=builds[-1].features if builds else (),
        slurm=bool(runs[0].slurm_job),
        counts=verdict_counts(view.conclusion.findings),
    )


def verdict_of(finding: Finding) -> Verdict:
    entry, question = finding.entry, finding.entry.question
    row = question.suite, question.case.id, question.case.labels.operation, question.backends
    found = Verdict(
        *row, entry.threads, finding.verdict, finding.reason or caveats.of_finding(finding)
    )
    if not finding.judgement:
        return found
    times_ns, rates = finding.times_ns, filter(None, map(finding.per_second, (0, 1)))
    marks = (mark for side in map(paired_marks, entry.sides, times_ns) for mark in side)
    return found._replace(
        ratios=(finding.ratio, *finding.judgement.interval),
        times_ns=times_ns,
        rates=tuple(text.rate(each, finding.throughput_unit) for each in rates),
        marks=tuple({mark.name: mark for mark in marks}.values()),
    )


def explained_of(view: ExplanationView) -> Explained:
    question, sentences = view.finding.entry.question, tuple(map(public_text, view.sentences))
    table = view.table(_MOST_FUNCTIONS)
    return Explained(question.suite, question.case.id, view.headline, sentences, table)


def read_comparison(report: Report, code: str) -> Details:
    """Judging one takes seconds, so the result is kept under work/ until its inputs change."""
    runs = [folders.checksum_of(name) for name in manifests.runs_behind(report)]
    key = fingerprint(file_fingerprint(report.manifest), runs, code)
    kept = KEPT / fingerprint(str(report.manifest))
    with suppress(OSError, ValueError):
        own_key, _, content = kept.read_bytes().partition(b"\n")
        if own_key == key.encode():
            return Details.model_validate_json(content)
    view = ComparisonView(comparison_of(manifests.read_comparison_manifest(report.manifest)))
    details = Details.of(view)
    with suppress(OSError):  # A site can be made from a folder that is only readable.
        ignores.claim(KEPT)
        write_atomically(kept, f"{key}\n{details.model_dump_json()}")
    return details

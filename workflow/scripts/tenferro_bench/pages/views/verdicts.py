"""A comparison's rows without their samples. The site keeps these of hundreds of comparisons."""

import math
from typing import NamedTuple

from ...analysis.findings import VERDICTS, Finding
from ...model import text
from . import caveats
from .marks import Mark, paired_marks


class JudgedRow(NamedTuple):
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


def judged_row(finding: Finding) -> JudgedRow:
    entry, question = finding.entry, finding.entry.question
    row = question.suite, question.case.id, question.case.labels.operation, question.backends
    found = JudgedRow(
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

"""The warnings that follow a time wherever it is shown."""

from typing import NamedTuple

from ..analysis.limits import beyond_peak
from ..analysis.statistics import NOISY_COV, Summary
from ..model.manifest import Entry
from ..model.run import Row, Run
from ..report.conditions import other_processes, throttles
from ..report.lines import Line


class Mark(NamedTuple):
    name: str
    detail: str


_NOISY = Mark("NOISY", f"its samples vary by more than {NOISY_COV:.0%}")


def marks(row: Row, summary: Summary | None, run: Run) -> tuple[Mark, ...]:
    if summary is None:
        return ()
    return (*[_NOISY] * summary.noisy, *_of_the_host(row, summary.median_ns, run))


def marks_of(line: Line) -> tuple[Mark, ...]:
    return marks(line.entry.row, line.summary, line.entry.run)


def paired_marks(side: Entry, time_ns: float) -> list[Mark]:
    """Never NOISY: both sides met the same noise, and a verdict's interval has what is left."""
    return _of_the_host(side.row, time_ns, side.run)


def _of_the_host(row: Row, time_ns: float, run: Run) -> list[Mark]:
    found = []
    if flag := beyond_peak(row, time_ns, run.peaks):
        found.append(Mark("BEYOND PEAK", flag))
    if causes := throttles(row):
        found.append(Mark("THROTTLED", f"the card was slowed by {' or '.join(causes)}"))
    if other_processes(row):
        found.append(Mark("SHARED", "other processes were on the card"))
    return found

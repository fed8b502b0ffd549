"""The warnings that follow a time wherever it is shown."""

from typing import NamedTuple

from ...analysis.limits import beyond_peak
from ...analysis.statistics import NOISY_COV, Summary
from ...model.manifest import Entry
from ...model.run import Row, Run
from .conditions import on_battery, other_processes, throttles, was_busy
from .lines import Line, rare_cost
from .provenance import taken_at
from .timed import extra_work, outdated


class Mark(NamedTuple):
    name: str
    detail: str


_NOISY = Mark("NOISY", f"its samples vary by more than {NOISY_COV:.0%}")


def marks(row: Row, summary: Summary | None, run: Run) -> tuple[Mark, ...]:
    if summary is None:
        return ()
    found = [_NOISY] if summary.noisy else []
    if summary.disturbed:
        found.append(Mark("DISTURBED", "it never met a quiet core, so its time may be too long"))
    if work := extra_work(row, run):
        found.append(Mark("NOTE", work))
    if words := outdated(row, run):
        found.append(Mark("OUTDATED", f"it was {words}"))
    if words := taken_at(run):
        found.append(Mark("KEPT", f"it was {words}"))
    if words := rare_cost(row):
        found.append(Mark("RARE COST", words))
    return (*found, *_of_the_host(row, summary.median_ns, run))


def marks_of(line: Line) -> tuple[Mark, ...]:
    found = marks(line.entry.row, line.summary, line.entry.run)
    return (*found, Mark("PAGE FAULTS", line.about_faults)) if line.about_faults else found


def paired_marks(side: Entry, time_ns: float) -> list[Mark]:
    """Never NOISY: both sides met the same noise, and a verdict's interval has what is left."""
    return _of_the_host(side.row, time_ns, side.run)


def _of_the_host(row: Row, time_ns: float, run: Run) -> list[Mark]:
    found = []
    if flag := beyond_peak(row, time_ns, run.peaks):
        found.append(Mark("BEYOND PEAK", flag))
    if was_busy(run):
        found.append(Mark("BUSY HOST", "other programs kept CPUs busy"))
    if on_battery(run):
        found.append(Mark("ON BATTERY", "the machine was unplugged"))
    if causes := throttles(row):
        found.append(Mark("THROTTLED", f"the card was slowed by {' or '.join(causes)}"))
    if other_processes(row):
        found.append(Mark("SHARED", "other processes were on the card"))
    return found

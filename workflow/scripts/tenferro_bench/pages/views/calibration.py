"""What a calibration shows: how far this host's verdicts can be trusted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median

from ...analysis import rates
from ...analysis.rates import Rate, Rates
from ...model.comparison import ComparisonSpec, PairedRow, PairedRun
from ...model.reports import Report
from ...model.text import NOTHING, distinct
from .provenance import describe_host
from .table import Table

_POWER_TARGETS = {0.02: 0.75, 0.03: 0.95, 0.05: 0.95}
_RARE_TARGET = 0.95
_DETECTABLE = 0.80

Bounds = tuple[float, float] | None


@dataclass(frozen=True)
class CalibrationView:
    spec: ComparisonSpec
    runs: Sequence[tuple[PairedRun, list[PairedRow]]]

    @cached_property
    def _paired(self) -> Rates:
        return rates.rates_of([rates.trials_of(rows, run.rule) for run, rows in self.runs])

    @cached_property
    def unpaired(self) -> dict[str, Rate]:
        trials = list(filter(None, (rates.unpaired_trials_of(rows) for _, rows in self.runs)))
        return {name: rate for name, rate, _ in _lines(rates.rates_of(trials))} if trials else {}

    @property
    def threads(self) -> list[int]:
        """A bench chooses its own."""
        if Report.at(self.spec.path).is_of_benches:
            return []
        return distinct(question.threads for question in self.spec.questions)

    @property
    def host(self) -> str:
        return describe_host(self.runs[0][0].runs[0].host)

    @property
    def seconds(self) -> float:
        return median(run.seconds for run, _ in self.runs)

    @property
    def smallest_found(self) -> float | None:
        sizes = self._paired.found.items()
        return next((size for size, rate in sizes if rate.value >= _DETECTABLE), None)

    @property
    def table(self) -> Table:
        headings = ["Figure", "Measured (95% interval)", "Target", ""]
        rows = [[n, _shown(rate), *_against(rate, aim)] for n, rate, aim in _lines(self._paired)]
        if self.unpaired:
            headings.append("All of A, then all of B")
            for row in rows:
                row.append(NOTHING if "interval" in row[0] else _shown(self.unpaired.get(row[0])))
        return Table.of(headings, rows)


def _lines(found: Rates) -> Iterator[tuple[str, Rate, Bounds]]:
    yield "Runs with a false “slower”", found.false_slower, (0, 0.01)
    yield "Runs with a false “faster”", found.false_faster, (0, 0.01)
    yield "Unchanged rows called “same”", found.same, (0.90, 1)
    for size, rate in found.found.items():
        least = _POWER_TARGETS.get(size)
        yield f"Slowdowns of {size:.0%} found", rate, (least, 1) if least else None
    for size, rate in found.found_rare.items():
        yield f"Rare costs of {size:.0%} found", rate, (_RARE_TARGET, 1)
    yield "Unchanged rows whose interval covers 1", found.covered, (0.93, 1)
    yield "Slowed rows whose interval covers the truth", found.covered_planted, (0.93, 1)


def _shown(rate: Rate | None) -> str:
    if not (rate and rate.total):
        return NOTHING
    low, high = rate.interval
    return f"{rate.hits} of {rate.total}, {rate.value:.1%} ({100 * low:.1f}–{high:.1%})"


def _against(rate: Rate, target: Bounds) -> list[str]:
    if target is None or not rate.total:
        return ["", ""]
    least, most = target
    wanted = f"at least {least:.0%}" if least else f"at most {most:.0%}"
    if rate.interval[1] < least or rate.interval[0] > most:
        return [wanted, "MISSED"]
    shown = least <= rate.interval[0] and rate.interval[1] <= most
    return [wanted, "met" if shown else "not excluded"]

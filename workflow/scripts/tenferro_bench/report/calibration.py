"""The page that says how far this host's verdicts can be trusted."""

from collections.abc import Iterator, Sequence
from statistics import median

from ..analysis import rates
from ..analysis.rates import Rate, Rates
from ..model.comparison import ComparisonSpec, PairedRow, PairedRun
from .provenance import describe_host
from .templating import distinct, fill
from .text import NOTHING, table

_POWER_TARGETS = {0.03: 0.80, 0.05: 0.95}
_RARE_TARGET = 0.95
_DETECTABLE = 0.80

Bounds = tuple[float, float] | None


def render(spec: ComparisonSpec, runs: Sequence[tuple[PairedRun, list[PairedRow]]]) -> str:
    ours = rates.rates_of([rates.trials_of(rows, run.rule) for run, rows in runs])
    unpaired = list(filter(None, (rates.unpaired_trials_of(rows) for _, rows in runs)))
    theirs = {name: rate for name, rate, _ in _lines(rates.rates_of(unpaired))} if unpaired else {}
    lines = [
        [name, _shown(rate), *_against(rate, target)]
        + [NOTHING if "interval" in name else _shown(theirs.get(name))] * bool(theirs)
        for name, rate, target in _lines(ours)
    ]
    headings = ["Figure", "Measured (95% interval)", "Target", ""]
    headings += ["All of A, then all of B"] * bool(theirs)
    found = [size for size, rate in ours.found.items() if rate.value >= _DETECTABLE]
    return fill(
        "calibration.md.j2",
        {},
        spec=spec,
        runs=len(runs),
        threads=distinct(question.threads for question in spec.questions),
        host=describe_host(runs[0][0].runs[0].host),
        seconds=median(run.seconds for run, _ in runs),
        table=table(headings, [False] * len(headings), lines),
        smallest=f"{found[0]:.0%}" if found else None,
        unpaired=theirs and f"{rates.UNPAIRED_THRESHOLD:.0%}",
    )


def _lines(found: Rates) -> Iterator[tuple[str, Rate, Bounds]]:
    yield "Runs with a false `slower`", found.false_slower, (0, 0.01)
    yield "Runs with a false `faster`", found.false_faster, (0, 0.01)
    yield "Unchanged rows called `same`", found.same, (0.90, 1)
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
        return [wanted, "**missed**"]
    shown = least <= rate.interval[0] and rate.interval[1] <= most
    return [wanted, "met" if shown else "not excluded"]

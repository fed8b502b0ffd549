"""Finds how many calls take a bench to its steady state.

A comparison's processes are short. A bench whose queue fills, or that cycles through its inputs,
would show them only its first calls. So each id runs for a second, in laps. Noise can only add to
a lap's time, and state comes back at the same call in every process. An id that looks uneven
therefore runs again, and the least time of each lap counts.
"""

import statistics
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from typing import BinaryIO

from ..build.results import Failure
from ..measure.process import Launch, WorkerProcess
from ..model.comparison import Steady
from .runs import each_id
from .timing import load_of, task_of

LOOK_S = 1.0
_LAPS = 128
_LENGTHS = (1, 1, 2, 2)
"""Of an id's runs, in looks. The later ones are for a cycle that takes a whole look."""
_EVEN, _COLD = 0.06, 0.1
"""How far a steady lap may be from the others, and likewise one of the first, short ones."""
_FIRST_LAPS = 4
"""An id that is even from one of these on needs no second look."""
_MOST_CALLS = 1 << 30


@dataclass
class Laps:
    """An id's least time per call in each lap. The first laps double in size."""

    sizes: list[int] = field(default_factory=list)
    call_ns: list[float] = field(default_factory=list)
    growing: int = 0
    """How many laps are shorter than the rest."""
    looked: int = 0
    """How many laps took the first look's time."""

    @property
    def full(self) -> list[float]:
        return self.call_ns[self.growing :]


def _run(laps: Mapping[str, Laps], length: int, name: str, process: WorkerProcess) -> None:
    own, spent_ns, at = laps[name], 0, 0
    process.load(load_of(task_of(name)))
    # With a bound on the later looks' time too, since a state may make calls ever slower.
    while spent_ns < length * LOOK_S * 1e9 * (2 if own.looked else 1) and at < (
        length * own.looked or 16 * _LAPS
    ):
        if at == len(own.sizes):
            own.sizes.append(2**at if at == own.growing else own.sizes[own.growing])
            own.call_ns.append(float("inf"))
        reading = process.time(own.sizes[at], 1)
        own.call_ns[at] = min(own.call_ns[at], max(1, reading.ns) / own.sizes[at])
        if not own.looked and at == own.growing and own.sizes[at] < _MOST_CALLS:
            own.growing += reading.wall_ns < LOOK_S * 1e9 / _LAPS / 1.5
        spent_ns, at = spent_ns + reading.elapsed_ns, at + 1
    own.looked = own.looked or at


def _near(one: float, other: float, share: float = _EVEN) -> bool:
    return abs(one / other - 1) <= share


def when_even(laps: Laps) -> Steady | None:
    """None unless one of its first laps takes as long as the rest do on average."""
    full, looked = laps.full[: laps.looked - laps.growing], sum(laps.sizes[: laps.looked])
    if len(full) < 2:  # Its calls are too slow for a look to show more than a pair does.
        return Steady(looked=looked)
    end = statistics.fmean(full[-max(1, len(full) // 4) :])
    for first, time_ns in enumerate(full[: min(_FIRST_LAPS, 1 + len(full) // 32)]):
        if _near(time_ns, statistics.fmean(full[first:])) and _near(time_ns, end):
            short = range(laps.growing + first)
            cold = [at + 1 for at in short if not _near(laps.call_ns[at], time_ns, _COLD)]
            return Steady(skip=sum(laps.sizes[: max(cold, default=0)]), looked=looked)
    return None


def when_uneven(laps: Laps) -> Steady:
    """Either its laps settle to one time, or they go round in a cycle."""
    full, size, looked = laps.full, laps.sizes[-1], sum(laps.sizes[: laps.looked])
    end = full[-max(2, len(full) * 2 // 5) :]
    low, level, high = statistics.quantiles(end, method="inclusive")
    if _near(low, high) and _near(statistics.fmean(end), level, _EVEN / 2):
        smooth = [statistics.median(full[at : at + 3]) for at in range(len(full) - len(end))]
        last = max((at + 3 for at, each in enumerate(smooth) if not _near(each, level)), default=1)
        return Steady(skip=sum(laps.sizes[: laps.growing + last]), looked=looked)

    def mismatch(lag: int) -> float:
        return statistics.fmean(abs(a - b) for a, b in zip(full[lag:], full, strict=False))

    longest = max(1, (len(full) + laps.growing) // 2)
    lag = min(range(max(1, longest // 4), min(longest + 1, len(full))), key=mismatch)
    spread = statistics.fmean(abs(each - statistics.fmean(full)) for each in full)
    return Steady(window=lag * size if mismatch(lag) < spread / 2 else looked, looked=looked)


def look(
    launches: Sequence[Launch], ids: Sequence[Sequence[str]], log: BinaryIO
) -> list[dict[str, Steady | Failure]]:
    """For each build, how its ids are timed. It need not be precise, so it uses every core."""
    cores = launches[0].threads if launches else 1
    anywhere = [replace(each, paths={**each.paths, "BENCH_CPU": ""}) for each in launches]
    parts = max(1, cores // max(1, sum(map(bool, ids))))
    tasks = [(at, own[part::parts]) for at, own in enumerate(ids) for part in range(parts)]
    found: list[dict[str, Steady | Failure]] = [{} for _ in launches]
    with ThreadPoolExecutor(cores) as pool:
        looks = pool.map(lambda task: _look(anywhere[task[0]], task[1], log), tasks)
        for (at, _), own in zip(tasks, looks, strict=True):
            found[at] |= own
    for at, own in enumerate(found):  # It may have failed only because it was not alone.
        failed = [name for name in ids[at] if isinstance(own[name], Failure)]
        own |= _look(anywhere[at], failed, log)
    return found


def _look(launch: Launch, ids: Sequence[str], log: BinaryIO) -> dict[str, Steady | Failure]:
    laps, found = {name: Laps() for name in ids}, dict[str, Steady | Failure]()
    for length in _LENGTHS:
        step: Callable[[str, WorkerProcess], None] = partial(_run, laps, length)
        for name, failure in each_id(launch, [n for n in ids if n not in found], step, log).items():
            if outcome := failure or when_even(laps[name]):
                found[name] = outcome
    return {name: found.get(name) or when_uneven(laps[name]) for name in ids}

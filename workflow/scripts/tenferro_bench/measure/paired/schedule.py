"""Measures a comparison: pair after pair of processes, for the rows that are still open."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from ...analysis.statistics import mean_interval
from ...analysis.verdicts import judge_all, samples_of
from ...build import link_orders
from ...console import Progress
from ...model.comparison import PairedRow, Rule
from ...model.stopwatch import Stopwatch
from ..round import one_pass, shuffled
from .row import PendingPairedRow
from .side import Side

_LEAST_BUDGET_S = 60
_BUDGET_IN_SCREENS = 4
_LEAST_PAIR_S = 0.001


def screen_and_confirm(
    rows: Sequence[PendingPairedRow],
    rule: Rule,
    budget_s: float | None,
    stopwatch: Stopwatch,
    keep: Callable[[Sequence[PendingPairedRow]], None],
) -> bool:
    """Goes on from whatever pairs the rows have. Returns False if confirming ran out of time.

    `keep` is given the rows of each pair of processes that has finished.
    """
    screen_s = 0.0
    unscreened = [row for row in rows if row.open or not row.firsts]
    taken = min((len(row.firsts) for row in unscreened), default=rule.screen_pairs)
    if (pairs := rule.screen_pairs - taken) > 0:
        _draw_link_orders(unscreened, pairs)
        with Progress("Screening", pairs * len(unscreened)) as progress:
            for _ in range(pairs):
                screen_s += _run_pairs(unscreened, rule, progress, stopwatch)
                keep(unscreened)
    left_s = budget_s or max(_LEAST_BUDGET_S, _BUDGET_IN_SCREENS * screen_s)

    for look in rule.looks:
        samples = [samples_of(row.result()) for row in rows]
        judged = judge_all(samples, rule, [bool(row.planted) for row in rows])
        suspects = [row for row, found in zip(rows, judged, strict=True) if found and found.open]
        if not suspects:
            break
        if (pairs := rule.screen_pairs + look - len(suspects[0].firsts)) <= 0:
            continue
        if left_s < _LEAST_PAIR_S:
            return False
        _draw_link_orders(suspects, pairs)
        title = f"Confirming {len(suspects)}, up to pair {look}"
        with Progress(title, pairs * len(suspects)) as progress:
            for _ in range(pairs):
                if left_s < _LEAST_PAIR_S:
                    return False
                left_s -= _run_pairs(suspects, rule, progress, stopwatch)
                keep(suspects)
    return True


def still_agree(earlier: Sequence[PairedRow], rows: Sequence[PendingPairedRow], rule: Rule) -> bool:
    """Whether a new pair of each row fits its earlier ones. That pair is not kept.

    Nothing else can show that a worker with no `watch` is as it was before an interruption.
    """
    logs = {each.asked[0]: samples_of(each).typical for each in earlier}
    trials = [(row.again(0), logs.get(row.asked[0], [])) for row in rows if row.open]
    if not (trials := [(row, own) for row, own in trials if len(own) > 1]):
        return False
    for sides in dict.fromkeys(row.sides for row, _ in trials):
        own = (row for row, _ in trials if row.sides == sides)
        one_pass(own, lambda row: row.run_pair(rule), [side.worker for side in sides])

    def fits(row: PendingPairedRow, own: Sequence[float]) -> bool:
        centre, _, high = mean_interval(own, 1 - rule.false_alarms / len(trials))
        reach = max(rule.sought_change, (high - centre) * math.sqrt(len(own) + 1))
        return any(abs(new - centre) <= reach for new in samples_of(row.result()).typical)

    return all(fits(row, own) for row, own in trials)


def _draw_link_orders(rows: Sequence[PendingPairedRow], pairs: int) -> None:
    """Links the workers for the next `pairs` pairs, all at once and while no clock runs."""
    sides = dict.fromkeys(side for row in rows for side in row.sides)
    link_orders.draw([side.link_orders for side in sides if side.link_orders], pairs)


def _run_pairs(
    rows: Sequence[PendingPairedRow], rule: Rule, progress: Progress, stopwatch: Stopwatch
) -> float:
    """Gives each row one more pair, and returns the seconds that this took.

    Only one pair of processes is alive at a time. A row that hangs must not use up the others'
    budget, so the time of one that fails does not count.
    """
    started = stopwatch.seconds()

    def take(row: PendingPairedRow) -> None:
        nonlocal started
        before_s, state = stopwatch.seconds(), (row.open, row.alone)
        if row.open or not row.firsts:
            row.run_pair(rule)
        progress.advance("")
        # It is always read, since a pause drops all the time since the last reading.
        spent_s = stopwatch.seconds() - before_s
        started += spent_s if state != (row.open, row.alone) else 0

    for sides in shuffled([*dict.fromkeys(row.sides for row in rows)]):
        with ThreadPoolExecutor() as pool:  # Each copies tens of megabytes.
            list(pool.map(Side.next_link_order, shuffled(sides)))
        own = [row for row in rows if row.sides == sides]
        # A bench's `main` only runs forward.
        own = sorted(own, key=lambda row: row.place) if own[0].task.bench else shuffled(own)
        one_pass(own, take, [side.worker for side in sides])
    return stopwatch.seconds() - started

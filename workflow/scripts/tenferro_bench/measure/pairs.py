"""Measures a comparison: pair after pair of processes, for the rows that are still open."""

import random
from collections.abc import Sequence

from ..analysis.verdicts import judge_all, samples_of
from ..model.comparison import Rule
from ..model.stopwatch import Stopwatch
from ..provision import layouts
from ..provision.progress import Progress
from . import system
from .bout import Bout
from .corner import Corner

_LEAST_BUDGET_S = 60
_BUDGET_IN_SCREENS = 4
_LEAST_PAIR_S = 0.001


def screen_and_confirm(
    bouts: Sequence[Bout], rule: Rule, budget_s: float | None, watch: Stopwatch
) -> bool:
    """Goes on from whatever pairs the bouts have. Returns False if confirming ran out of time."""
    screen_s = 0.0
    if unscreened := [bout for bout in bouts if not bout.firsts]:
        _draw_layouts(unscreened, rule.screen_pairs)
        with Progress("Screening", rule.screen_pairs * len(unscreened)) as progress:
            for _ in range(rule.screen_pairs):
                screen_s += _run_pairs(unscreened, rule, progress, watch)
    left_s = budget_s or max(_LEAST_BUDGET_S, _BUDGET_IN_SCREENS * screen_s)

    for look in rule.looks:
        samples = [samples_of(bout.row()) for bout in bouts]
        judged = judge_all(samples, rule, [bool(bout.planted) for bout in bouts])
        suspects = [bout for bout, found in zip(bouts, judged, strict=True) if found and found.open]
        if not suspects:
            break
        if (pairs := rule.screen_pairs + look - len(suspects[0].firsts)) <= 0:
            continue
        _draw_layouts(suspects, pairs)
        title = f"Confirming {len(suspects)}, up to pair {look}"
        with Progress(title, pairs * len(suspects)) as progress:
            for _ in range(pairs):
                if left_s < _LEAST_PAIR_S:
                    return False
                left_s -= _run_pairs(suspects, rule, progress, watch)
    return True


def _draw_layouts(bouts: Sequence[Bout], pairs: int) -> None:
    """Links those that so many more pairs need, all at once and while no clock runs."""
    corners = dict.fromkeys(corner for bout in bouts for corner in bout.corners)
    layouts.draw([corner.layouts for corner in corners if corner.layouts], pairs)


def _run_pairs(bouts: Sequence[Bout], rule: Rule, progress: Progress, watch: Stopwatch) -> float:
    """Gives each bout one more pair, and returns the seconds that this took.

    Only one pair of processes is alive at a time.
    """
    started = watch.seconds()
    by_corners: dict[tuple[Corner, Corner], list[Bout]] = {}
    for bout in random.sample(bouts, len(bouts)):
        by_corners.setdefault(bout.corners, []).append(bout)
    for corners, own in by_corners.items():
        for corner in random.sample(corners, 2):
            corner.next_layout()
        cpus = corners[0].crew.launch.cpus
        # We run only while the workers wait. On their CPU, we keep it from falling asleep.
        with system.confined_to(cpus and cpus[:1]):
            for bout in own:
                if bout.open or not bout.firsts:
                    bout.run_pair(rule)
                progress.advance("")
                watch.seconds()  # So that a pause takes little other time with it.
        for corner in corners:
            corner.crew.dismiss()
    return watch.seconds() - started

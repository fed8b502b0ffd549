"""Measures a comparison: pair after pair of processes, for the rows that are still open."""

import random
import time
from collections.abc import Sequence

from ..analysis.verdicts import judge_all, log_ratios
from ..model.comparison import Rule
from ..provision import layouts
from ..provision.progress import Progress
from . import system
from .bout import Bout
from .corner import Corner

_LEAST_BUDGET_S = 60
_BUDGET_IN_SCREENS = 4
_LEAST_PAIR_S = 0.001


def screen_and_confirm(bouts: Sequence[Bout], rule: Rule, budget_s: float | None) -> bool:
    """Returns False if confirming ran out of time."""
    screen_s = 0.0
    _draw_layouts(bouts, rule.screen_pairs)
    with Progress("Screening", rule.screen_pairs * len(bouts)) as progress:
        for _ in range(rule.screen_pairs):
            screen_s += _run_pairs(bouts, rule, progress)
    left_s = budget_s or max(_LEAST_BUDGET_S, _BUDGET_IN_SCREENS * screen_s)

    done = 0
    for look in rule.looks:
        samples = [log_ratios(bout.row()) for bout in bouts]
        judged = judge_all(samples, rule, [bool(bout.planted) for bout in bouts])
        suspects = [bout for bout, found in zip(bouts, judged, strict=True) if found and found.open]
        if not suspects:
            break
        _draw_layouts(suspects, look - done)
        title = f"Confirming {len(suspects)}, up to pair {look}"
        with Progress(title, (look - done) * len(suspects)) as progress:
            for _ in range(done, look):
                if left_s < _LEAST_PAIR_S:
                    return False
                left_s -= _run_pairs(suspects, rule, progress)
        done = look
    return True


def _draw_layouts(bouts: Sequence[Bout], pairs: int) -> None:
    """Links those that so many more pairs need, all at once and while no clock runs."""
    corners = dict.fromkeys(corner for bout in bouts for corner in bout.corners)
    layouts.draw([corner.layouts for corner in corners if corner.layouts], pairs)


def _run_pairs(bouts: Sequence[Bout], rule: Rule, progress: Progress) -> float:
    """Gives each bout one more pair, and returns the seconds that this took.

    Only one pair of processes is alive at a time.
    """
    started = time.monotonic()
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
        for corner in corners:
            corner.crew.dismiss()
    return time.monotonic() - started

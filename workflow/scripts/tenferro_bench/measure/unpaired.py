"""All of the baseline and then all of the candidate, so that a calibration can show its errors."""

from collections.abc import Sequence
from functools import partial

from ..model.comparison import PairedRow
from ..model.task import Effort
from .bout import Bout

_EFFORT = Effort(rounds=1, warmups=3, samples=15)


def one_after_the_other(measured: Sequence[Bout]) -> list[PairedRow]:
    """Takes the batches that the paired method chose, and one binary for both sides."""
    sound = [bout for bout in measured if bout.open]
    bouts = [bout.again(bout.planted) for bout in sound]
    for baseline, candidate in {bout.corners for bout in bouts}:
        candidate.crew.launch = baseline.crew.launch
    for side in (0, 1):
        for corner in dict.fromkeys(bout.corners[side] for bout in bouts):
            for bout, before in zip(bouts, sound, strict=True):
                if bout.corners[side] is corner:
                    attempt = bout.attempts[side]
                    attempt.task = attempt.task.model_copy(update={"effort": _EFFORT})
                    attempt.batch = before.attempts[side].batch
                    corner.crew.guarded(attempt, partial(attempt.run_round, 0))
            corner.crew.dismiss()
    return [bout.row().model_copy(update={"unpaired": True}) for bout in bouts]

"""All of the baseline and then all of the candidate, so that a calibration can show its errors."""

from collections.abc import Sequence
from functools import partial

from ..model.comparison import PairedRow
from ..model.task import Effort
from .bout import Bout, matched
from .watch import Watch
from .worker import Worker

_EFFORT = Effort(rounds=1, warmups=3, samples=15)


def one_after_the_other(measured: Sequence[Bout]) -> list[PairedRow]:
    """In the batches of a suite's run, and with one binary for both sides."""
    bouts = [bout.again(bout.planted) for bout in measured if bout.open and not bout.rare]
    for baseline, candidate in dict.fromkeys(bout.corners for bout in bouts):
        candidate.crew.launch = baseline.crew.launch
        for side, corner in enumerate((baseline, candidate)):
            for bout in (bout for bout in bouts if bout.corners[side] is corner):
                corner.crew.guarded(bout.attempts[side], partial(_run, bout, side))
            corner.crew.dismiss()
    return [bout.row().model_copy(update={"unpaired": True}) for bout in bouts]


def _run(bout: Bout, side: int, worker: Worker, watch: Watch) -> None:
    attempt = bout.attempts[side]
    timing = attempt.task.timing.model_copy(update={"tail_ns": None})
    attempt.task = attempt.task.model_copy(update={"effort": _EFFORT, "timing": timing})
    if side == 0:
        attempt.load(worker)
        batches = matched([attempt.size_batch(worker)] * 2, bout.planted)
        attempt.batch, bout.attempts[1].batch = batches
    attempt.run_round(0, worker, watch)

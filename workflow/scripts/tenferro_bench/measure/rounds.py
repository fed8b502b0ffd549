"""Measures a job's rows: several rounds, each in a fresh process and a new order."""

import random
from collections.abc import Mapping
from contextlib import nullcontext
from functools import partial

from ..console import Progress
from ..model.run import Row
from ..model.task import RowKey, Task
from .countdown import Countdown
from .pending import PendingRow
from .scratch import Scratch
from .worker import Worker


def measure(
    tasks: Mapping[RowKey, Task],
    worker: Worker,
    files: Scratch,
    title: str,
    countdown: Countdown | None = None,
) -> list[Row]:
    pending_rows = [PendingRow(key, task, files) for key, task in tasks.items()]
    worker.probes.sample()
    rounds = max((task.effort.rounds for task in tasks.values()), default=0)
    with Progress(title, rounds * len(pending_rows)) as progress:
        for index in range(rounds):
            for pending in random.sample(pending_rows, len(pending_rows)):
                if index < pending.task.effort.rounds:
                    alone = pending.task.nth_call or pending.task.metered
                    with worker.from_cold() if alone else nullcontext():
                        worker.guarded(pending, partial(pending.run_round, index))
                left = f", {countdown.after(pending.key, 1 / rounds)}" if countdown else ""
                progress.advance(f"round {index + 1} of {rounds}{left}")
            worker.stop()
            worker.probes.sample()
    return [pending.result() for pending in pending_rows]

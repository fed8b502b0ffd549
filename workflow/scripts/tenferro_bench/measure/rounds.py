"""Measures a job's rows: several rounds, each in a fresh process and a new order."""

import random
from collections.abc import Mapping
from contextlib import nullcontext
from functools import partial

from ..model.run import Row
from ..model.task import RowKey, Task
from ..provision.progress import Progress
from .attempt import Attempt
from .countdown import Countdown
from .crew import Crew
from .scratch import Scratch


def measure(
    tasks: Mapping[RowKey, Task],
    crew: Crew,
    files: Scratch,
    title: str,
    countdown: Countdown | None = None,
) -> list[Row]:
    attempts = [Attempt(key, task, files) for key, task in tasks.items()]
    crew.sentinels.sample()
    rounds = max((task.effort.rounds for task in tasks.values()), default=0)
    with Progress(title, rounds * len(attempts)) as progress:
        for index in range(rounds):
            for attempt in random.sample(attempts, len(attempts)):
                if index < attempt.task.effort.rounds:
                    alone = attempt.task.nth_call or attempt.task.metered
                    with crew.from_cold() if alone else nullcontext():
                        crew.guarded(attempt, partial(attempt.run_round, index))
                left = f", {countdown.after(attempt.key, 1 / rounds)}" if countdown else ""
                progress.advance(f"round {index + 1} of {rounds}{left}")
            crew.dismiss()
            crew.sentinels.sample()
    return [attempt.row() for attempt in attempts]

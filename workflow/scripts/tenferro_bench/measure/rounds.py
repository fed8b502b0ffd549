"""Measures a job's rows: several rounds, each in a fresh process and a new order."""

import random
from collections.abc import Mapping
from pathlib import Path

from ..model.run import Row
from ..model.task import RowKey, Task
from ..provision.environments import Unavailable
from ..provision.progress import Progress
from .attempt import Attempt, TooLarge
from .crew import Crew
from .scratch import Scratch
from .worker import Crash, Failure, Unsupported


def measure(tasks: Mapping[RowKey, Task], crew: Crew, scratch: Path, title: str) -> list[Row]:
    files = Scratch(scratch)
    attempts = [Attempt(key, task, files, crew.sentinels) for key, task in tasks.items()]
    crew.sentinels.sample()
    rounds = max((task.effort.rounds for task in tasks.values()), default=0)
    with Progress(title, rounds * len(attempts)) as progress:
        for index in range(rounds):
            for attempt in random.sample(attempts, len(attempts)):
                if attempt.open:
                    try:
                        _run(attempt, index, crew)
                    except (Failure, Unavailable) as error:
                        # No worker will start. Trying once a case could take a time-out each.
                        for unfinished in attempts:
                            if unfinished.open:
                                unfinished.close("failed", str(error))
                progress.advance(f"round {index + 1} of {rounds}")
            crew.dismiss()
            crew.sentinels.sample()
    return [attempt.row() for attempt in attempts]


def _run(attempt: Attempt, index: int, crew: Crew) -> None:
    """Whatever goes wrong with a case costs that case. Raises only if no worker starts."""
    worker, watch = crew.current()
    inherited = worker.loads > 0
    try:
        attempt.run_round(index, worker, watch)
    except Unsupported as reason:
        attempt.close("unsupported", str(reason))
    except TooLarge as reason:
        attempt.close("unavailable", str(reason))
    except Failure as failure:
        crew.dismiss()
        if isinstance(failure, Crash) and failure.during == "load" and inherited:
            # A load also frees the case before, which may be the one at fault.
            _run(attempt, index, crew)
        else:
            crew.log.write(f"{attempt.task.workload.op} failed: {failure}\n".encode())
            attempt.close("failed", str(failure))

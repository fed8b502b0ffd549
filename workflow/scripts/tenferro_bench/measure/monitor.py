"""Observes from outside how many threads a worker runs, on which CPUs, and on which card."""

import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from ..host import cards, system
from ..model.run import CardState
from .descendants import Descendants
from .process import Launch, RowFailed

_SPARE_CPUS = 0.3
_RECHECK_NS = 250_000_000


@dataclass(frozen=True)
class Usage:
    wall_ns: int
    cpu_ns: int
    page_faults: int | None
    card: CardState | None = None

    def since(self, start: "Usage") -> "Usage":
        faults = None
        if self.page_faults is not None and start.page_faults is not None:
            faults = self.page_faults - start.page_faults
        if (card := self.card) and start.card:
            throttled = tuple(sorted({*card.throttled, *start.card.throttled}))
            others = start.card.other_processes or 0, card.other_processes or 0
            card = card.model_copy(
                update={
                    "throttled": throttled,
                    "throttle_unknown": card.throttle_unknown or start.card.throttle_unknown,
                    "other_processes": max(others) or card.other_processes,
                }
            )
        return Usage(self.wall_ns - start.wall_ns, self.cpu_ns - start.cpu_ns, faults, card)

    @property
    def busy_cpus(self) -> float:
        return self.cpu_ns / self.wall_ns


class Monitor:
    """Follows a worker and all that it starts, since a command may be a wrapper."""

    def __init__(self, descendants: Descendants, launch: Launch) -> None:
        self._launch, self.cpus, self.card = launch, launch.cpus, launch.card
        self._descendants = descendants
        descendants.refresh()

    @property
    def _processes(self) -> list[psutil.Process]:
        return self._descendants.processes

    @property
    def pids(self) -> list[int]:
        self._descendants.refresh()
        return [process.pid for process in self._processes]

    def usage(self) -> Usage:
        self._descendants.refresh()
        cpu_ns, faults = 0, []
        for process in self._processes:
            with suppress(psutil.Error, OSError):  # It has ended, and the next request will say so.
                cpu_ns += system.cpu_ns(process.pid) or int(sum(process.cpu_times()[:2]) * 1e9)
                if (count := system.page_faults(process.pid)) is not None:
                    faults.append(count)
        return Usage(time.perf_counter_ns(), cpu_ns, sum(faults) if faults else None, self._card())

    def _card(self) -> CardState | None:
        if not self._launch.card:
            return None
        seen = cards.look_at(self._launch.card, self._launch.workers)
        if seen.vacant:
            raise RowFailed("nothing is on the card, so the worker fell back to the CPU")
        return seen.state

    def pause(self) -> None:
        """Stops only these processes. The group's supervisor must run, in case we are killed."""
        for process in self._processes:
            with suppress(ProcessLookupError):
                os.kill(process.pid, signal.SIGSTOP)

    def resume(self) -> None:
        """Wakes the worker on its first CPU.

        Otherwise each side could keep to a CPU of its own, and two CPUs can differ in speed.
        """
        cpus = self._launch.cpus
        home = cpus[:1] if cpus and len(cpus) > 1 else None
        for process in self._processes:
            with suppress(ProcessLookupError), system.confined_to(home, process.pid):
                os.kill(process.pid, signal.SIGCONT)

    def libraries(self) -> set[Path] | None:
        found = [system.numeric_libraries(process.pid) for process in self._processes]
        seen = [names for names in found if names is not None]
        return set[Path]().union(*seen) if seen else None

    def checked_masks(self) -> tuple[tuple[int, ...], ...] | None:
        if self._launch.package:
            return ()  # Nothing was asked of a bench's threads.
        if self._launch.cpus is None:
            return None
        given, seen = set(self._launch.cpus), []
        # Each process is judged alone: a wrapper keeps the whole mask, whatever its child does.
        for masks in filter(None, (system.thread_masks(p.pid) for p in self._processes)):
            reach = set[int]().union(*masks)
            if reach - given:
                raise RowFailed(f"the worker left CPUs {sorted(given)} for {sorted(reach)}")
            if len(reach) < self._launch.threads:
                raise RowFailed(
                    f"{self._launch.threads} threads are confined to CPUs {sorted(reach)}"
                )
            seen += masks
        return tuple(seen)

    def check_busy(self, seen: Usage, batch: Callable[[], object]) -> bool:
        """Fails a worker that keeps more CPUs busy than it was asked to.

        A few batches are too short to prove that, so a worker that looks busy runs for longer.
        Returns whether it had to run for longer.
        """
        limit = self._launch.threads + _SPARE_CPUS
        if seen.busy_cpus <= limit:
            return False
        start = self.usage()
        while time.perf_counter_ns() - start.wall_ns < _RECHECK_NS:
            batch()
        busy = self.usage().since(start).busy_cpus
        if busy > limit:
            raise RowFailed(
                f"asked for {self._launch.threads} thread(s), it kept {busy:.1f} CPUs busy"
            )
        return True

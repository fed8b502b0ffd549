"""A paired run: sets up the rows of one comparison, measures them and stores what was seen."""

import itertools
import random
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ... import console
from ...build import link_orders
from ...build.builds import locked_crates, moved_crates
from ...model.comparison import PairedRow, PairedRun
from ...model.run import FORMAT, timestamp
from ...model.stopwatch import Stopwatch
from ...store import ignores, reuse
from ...store.comparisons import StoredPairs, write_pairs
from ..pending import PendingRow
from ..probe import Probe
from ..recorder import Recorder, timing
from ..scratch import Scratch
from ..specs import CompareSpec, MatchSpec, PairedTask
from .journal import Checkpoint, Journal
from .memory import count_memory
from .row import PendingPairedRow
from .schedule import screen_and_confirm, still_agree
from .side import Side
from .unpaired import one_after_the_other


class Matches(NamedTuple):
    """A comparison's workers and rows, with what its run should say of how they were found."""

    specs: Sequence[MatchSpec]
    notes: tuple[str, ...] = ()
    looked_s: float = 0
    row_type: type[PendingRow] = PendingRow


def run_paired(
    spec: CompareSpec,
    matches: Matches,
    log_file: Path,
    planted: Sequence[tuple[float, bool]] = (),
    *,
    unpaired: bool = False,
    earlier: StoredPairs | None = None,
) -> StoredPairs:
    """For each `planted` slowdown, one row chosen at random is repeated with it.

    An `earlier` comparison that ran out of time is continued, and so is one that was interrupted.
    A new start would give it a second chance to pass.
    """
    started, stopwatch = timestamp(), Stopwatch()
    rule = earlier.run.rule if earlier else spec.rule
    with timing(log_file) as (log, folder), ExitStack() as stack:
        sides = _Sides(log, Scratch(folder), stack, matches.row_type)
        rows = [row for match in matches.specs for row in sides.rows_of(match)]
        if sound := [row for row in rows if row.open]:
            rows += [random.choice(sound).again(size, rare=rare) for size, rare in planted]
        recorders = sides.recorders
        journal = Journal(spec.key, [each.hello for each in recorders], earlier and earlier.name)
        unwatched = any(worker.trust == "nothing" for worker in spec.workers)
        if (
            spec.fresh
            or planted
            or (unwatched and not still_agree(journal.after(Checkpoint()).rows, rows, rule))
        ):
            journal.remove()
        start = journal.after(_as_checkpoint(earlier) if earlier else Checkpoint())
        _go_on_from(start, rows, recorders)

        def keep(done: Sequence[PendingPairedRow]) -> None:
            if not planted:  # A calibration's runs are short, and each is stored.
                seen = tuple(tuple(each.worker.surroundings) for each in recorders)
                seconds, results = start.seconds + stopwatch.seconds(), [r.result() for r in done]
                journal.add(Checkpoint(seconds=seconds, surroundings=seen, rows=tuple(results)))

        in_time = screen_and_confirm(rows, rule, spec.budget_s, stopwatch, keep)
        if earlier and not in_time and _pairs_in(rows) == _pairs_in(earlier.rows):
            return earlier
        if not planted:
            count_memory(rows)
        seconds = start.seconds + stopwatch.seconds()
        if unpaired:
            rows += one_after_the_other(rows)
        link_orders.remove_old()
    results = [row.result() for row in rows]
    peaks = [
        recorder.peaks([result.rows[index % 2] for result in results if index in result.runs])
        for index, recorder in enumerate(recorders)
    ]

    def to_store(result: PairedRow, row: PendingPairedRow) -> PairedRow:
        own = zip(result.runs, result.rows, strict=True)
        stored = tuple(recorders[at].to_store(each, peaks[at], row.task.case) for at, each in own)
        return result.model_copy(update={"rows": stored})

    run = PairedRun(
        format=FORMAT,
        timestamp=started,
        seconds=round(seconds, 1),
        rule=rule,
        runs=tuple(each.record(started, own) for each, own in zip(recorders, peaks, strict=True)),
        crates=_changed_crates(recorders),
        out_of_time=not in_time,
        counted=not planted,
        notes=matches.notes,
        looked_s=matches.looked_s,
    )
    ignores.hide_new_runs(spec.place)
    stored = write_pairs(spec.place, spec.key, run, list(map(to_store, results, rows)))
    journal.remove()
    return stored


def _pairs_in(rows: Sequence[PendingPairedRow | PairedRow]) -> int:
    return sum(len(row.firsts) for row in rows)


def _as_checkpoint(stored: StoredPairs) -> Checkpoint:
    seen = tuple(run.surroundings for run in stored.run.runs)
    return Checkpoint(seconds=stored.run.seconds, surroundings=seen, rows=tuple(stored.rows))


def _go_on_from(
    start: Checkpoint, rows: Sequence[PendingPairedRow], recorders: Sequence[Recorder]
) -> None:
    if not start.rows:
        return
    stored = {asked: row for row in start.rows for asked in row.asked}
    console.say(f"Going on from pair {max(len(row.firsts) for row in start.rows)}")
    for row in rows:
        if earlier := stored.get(row.asked[0]):
            row.go_on_from(earlier)
    for recorder, seen in zip(recorders, start.surroundings, strict=True):
        recorder.worker.surroundings += seen


class _Sides:
    """Starts each side's worker, and gives it its rows."""

    def __init__(
        self, log: BinaryIO, scratch: Scratch, stack: ExitStack, row_type: type[PendingRow]
    ) -> None:
        self.recorders: list[Recorder] = []
        """Baselines and candidates in alternation."""
        self._log, self._scratch, self._stack = log, scratch, stack
        self._row_type = row_type

    def rows_of(self, match: MatchSpec) -> list[PendingPairedRow]:
        before, after = (
            Recorder(worker, self._log, workers=2, scratch=self._scratch.folder)
            for worker in match.workers
        )
        one_build = bool(before.built and after.built and before.built.worker == after.built.worker)
        sides = self._side(before, one_build), self._side(after, one_build)
        probe = Probe(before.spec.machine.host, before.worker.launch.cpus)
        self._stack.callback(probe.remember)
        rows: dict[tuple[str, str], PendingPairedRow] = {}
        for asked, paired in match.rows.items():
            by_side = self._row(before, paired, 0), self._row(after, paired, 1)
            if by_side[0].task.allocates != by_side[1].task.allocates:
                allocating = next(row for row in by_side if row.task.allocates)
                allocating.close("unsupported", "it allocates where the other side reuses")
            keys = by_side[0].key.id, by_side[1].key.id
            new = PendingPairedRow([], paired, sides, by_side, probe, len(rows))
            row = rows.setdefault(keys, new)
            row.asked.append(asked)
            row.task = min(row.task, paired, key=lambda each: each.threshold)
        return list(rows.values())

    def _side(self, recorder: Recorder, one_build: bool) -> Side:
        self._stack.callback(recorder.worker.stop)
        recorder.worker.look_around()
        recorder.greet()
        recorder.worker.stop()
        self.recorders.append(recorder)
        orders = None
        if recorder.built and link_orders.can_shuffle(build := recorder.built.worker.parent):
            orders = self._stack.enter_context(link_orders.LinkOrders(build, replacing=one_build))
        return Side(len(self.recorders) - 1, recorder, orders, self._scratch.folder)

    def _row(self, recorder: Recorder, paired: PairedTask, side: int) -> PendingRow:
        task = reuse.as_taken(paired.tasks[side], recorder.hello)
        row = self._row_type(recorder.spec.lane.row_key(task), task, self._scratch)
        if failure := paired.failures[side] or recorder.failure_of(task):
            row.close(failure.status, failure.reason)
        return row


def _changed_crates(recorders: Sequence[Recorder]) -> dict[str, tuple[str | None, str | None]]:
    locked: tuple[dict[str, str], dict[str, str]] = {}, {}
    for crates, recorder in zip(itertools.cycle(locked), recorders):
        if recorder.built and recorder.built.build.lock:
            crates |= locked_crates(recorder.built.build.key)
    return moved_crates(*locked)

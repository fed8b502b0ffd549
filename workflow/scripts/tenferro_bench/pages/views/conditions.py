"""What the host and the card were doing while a report's rows were timed."""

import math
from collections.abc import Callable, Sequence
from itertools import chain
from typing import TypeVar

from ...analysis.quiet import is_disturbed
from ...model.manifest import Entry
from ...model.run import CardState, Row, Run
from ...model.text import distinct

T = TypeVar("T")

SETTINGS = "The system's settings"


def card_states(row: Row) -> list[CardState]:
    return [each.card for each in row.rounds if each.card and each.batch_ns]


def throttles(row: Row) -> list[str]:
    return sorted({reason for state in card_states(row) for reason in state.throttled})


def throttling(row: Row) -> list[str]:
    """For a CSV, where an empty cell means that there was none."""
    unknown = any(state.throttle_unknown for state in card_states(row))
    return [*throttles(row), "unknown"] if unknown else throttles(row)


def other_processes(row: Row) -> int | None:
    """The most in any round. None where NVML does not list them."""
    counts = [state.other_processes for state in card_states(row)]
    return max((count for count in counts if count is not None), default=None)


def remarks(rows: Sequence[Sequence[Entry]]) -> list[str]:
    """A comparison's row has an entry for each side, and counts once."""
    entries = [entry for row in rows for entry in row]
    timed = [[entry.run for entry in row if entry.row.timed] for row in rows]
    on_card = [own for row in rows if (own := [e.row for e in row if card_states(e.row)])]
    found = [*_on_machines(entries), *_on_settings(timed), *_on_host(timed), *_on_card(on_card)]
    return [*found, *filter(None, [disturbance(entries)])]


def disturbance(entries: Sequence[Entry]) -> str:
    if not (count := sum(is_disturbed(entry.row) for entry in entries)):
        return ""
    return (
        f"DISTURBED: {count} of the rows never met a quiet core, so their times may be too long. "
        "`run --retry-disturbed` measures them again"
    )


def _on_settings(rows: Sequence[Sequence[Run]]) -> list[str]:
    found = distinct(run.host.settings.describe() for run in chain(*rows) if run.host.settings)
    if len(found) > 1:
        return [f"DIFFERENT SETTINGS: these rows were measured under {'; and under '.join(found)}"]
    return [f"{SETTINGS}: {words}" for words in found]


def was_busy(run: Run) -> bool:
    """Whether half of the samples or more were busy. A single one may have caught a brief burst."""
    busy = [seen.is_busy(run.host.logical_cpus) for seen in run.surroundings]
    return any(busy) and 2 * sum(busy) >= len(busy)


def on_battery(run: Run) -> bool:
    return any(seen.on_battery for seen in run.surroundings)


def of_the_host(*runs: Run) -> list[str]:
    """In a few words, for a CSV."""
    checks = {"BUSY HOST": was_busy, "ON BATTERY": on_battery}
    return [words for words, holds in checks.items() if any(map(holds, runs))]


def _count(rows: Sequence[Sequence[T]], holds: Callable[[T], object]) -> int:
    return sum(any(map(holds, row)) for row in rows)


def _shares_cores(run: Run) -> bool:
    return not run.host.card and len(run.pinned_to or ()) > (run.host.own_cores or math.inf)


def _on_host(rows: Sequence[Sequence[Run]]) -> list[str]:
    found = []
    if busy := _count(rows, was_busy):
        runs = filter(was_busy, chain(*rows))
        most = max(seen.other_cpus for run in runs for seen in run.surroundings)
        found.append(
            f"BUSY HOST: other programs kept up to {most} CPUs busy around {busy} of the rows"
        )
    if shared := _count(rows, _shares_cores):
        found.append(f"SHARED CORES: {shared} of the rows had more threads than cores of their own")
    if unplugged := _count(rows, on_battery):
        found.append(f"ON BATTERY: the machine was unplugged around {unplugged} of the rows")
    return found


def _on_machines(entries: Sequence[Entry]) -> list[str]:
    hosts = [entry.run.host for entry in entries]
    places = sorted({h.hostname + (f" ({h.card.uuid})" if h.card else "") for h in hosts})
    if len({host.key for host in hosts}) > 1:
        return [f"These rows come from different kinds of hardware: {', '.join(places)}"]
    if len(places) > 1:
        return [
            f"These rows come from {len(places)} nodes or cards of one kind: {', '.join(places)}"
        ]
    return []


def _on_card(by_row: Sequence[Sequence[Row]]) -> list[str]:
    rows, found = list(chain(*by_row)), []
    if clocks := [state.sm_mhz for row in rows for state in card_states(row) if state.sm_mhz]:
        span = " to ".join(dict.fromkeys(f"{mhz:,}" for mhz in (min(clocks), max(clocks))))
        found.append(f"The card's cores ran at {span} MHz")
    if held := _count(by_row, throttles):
        causes = " or ".join(sorted(set(chain(*map(throttles, rows)))))
        found.append(f"THROTTLED: {held} of the rows were slowed by {causes}; the CSV has them")
    if any(state.throttle_unknown for row in rows for state in card_states(row)):
        found.append("Whether the card was throttled is unknown, since its driver did not say")
    if shared := _count(by_row, other_processes):
        found.append(f"SHARED: other processes were on the card during {shared} of the rows")
    elif None in map(other_processes, rows):
        found.append("Whether other processes were on the card could not be seen")
    if fast := _count(by_row, lambda row: row.task.workload.tf32):
        found.append(f"TF32 was on in {fast} of the rows, whose cases ask for it")
    return found

"""What the card was doing while a report's rows were timed, and which machines they met."""

from collections.abc import Sequence

from ..model.manifest import Entry
from ..model.run import CardState, Row


def card_states(row: Row) -> list[CardState]:
    return [each.card for each in row.rounds if each.card and each.batch_ns]


def throttles(row: Row) -> list[str]:
    return sorted({reason for state in card_states(row) for reason in state.throttled})


def other_processes(row: Row) -> int | None:
    """The most in any round. None where NVML does not list them."""
    counts = [state.other_processes for state in card_states(row)]
    return max((count for count in counts if count is not None), default=None)


def remarks(entries: Sequence[Entry]) -> list[str]:
    return [*_on_machines(entries), *_on_card([e.row for e in entries if card_states(e.row)])]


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


def _on_card(rows: Sequence[Row]) -> list[str]:
    if not rows:
        return []
    found = []
    if clocks := [state.sm_mhz for row in rows for state in card_states(row) if state.sm_mhz]:
        span = " to ".join(dict.fromkeys(f"{mhz:,}" for mhz in (min(clocks), max(clocks))))
        found.append(f"The card's cores ran at {span} MHz")
    if held := [reasons for reasons in map(throttles, rows) if reasons]:
        causes = " or ".join(sorted(set[str]().union(*held)))
        found.append(
            f"THROTTLED: {len(held)} of the rows were slowed by {causes}; the CSV has them"
        )
    others = list(map(other_processes, rows))
    if shared := sum(map(bool, others)):
        found.append(f"SHARED: other processes were on the card during {shared} of the rows")
    elif None in others:
        found.append("Whether other processes were on the card could not be seen")
    if fast := sum(row.task.workload.tf32 for row in rows):
        found.append(f"TF32 was on in {fast} of the rows, whose cases ask for it")
    return found

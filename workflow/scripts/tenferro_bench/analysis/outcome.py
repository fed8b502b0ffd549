"""Whether a report is all well, which decides the exit status."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..model.listing import matches
from ..model.manifest import Entry, KnownFailure, ReportSpec


@dataclass(frozen=True)
class Outcome:
    counts: Counter[str]
    problems: list[Entry]
    """Rows that failed and are not known failures, and those of a backend that is unavailable."""
    beyond_host: list[Entry]
    """Cases that this host cannot run, on a backend that works or is optional."""
    excused: list[tuple[Entry, KnownFailure]]
    mended: list[tuple[Entry, KnownFailure]]
    """Listed as known failures, yet they pass."""

    def tally(self) -> str:
        others = [f"{count} {status}" for status, count in self.counts.items() if status != "ok"]
        passed = f"{self.counts['ok']} of {self.counts.total()} rows passed their checks"
        return ", ".join([passed, *sorted(others)])


def outcome_of(entries: Sequence[Entry], spec: ReportSpec) -> Outcome:
    outcome = Outcome(Counter(entry.row.status for entry in entries), [], [], [], [])
    for entry in entries:
        known = listed(entry, spec.known_failures)
        if known and entry.row.status == "failed":
            outcome.excused.append((entry, known))
        elif known and entry.row.status == "ok":
            outcome.mended.append((entry, known))
        elif entry.row.status == "unavailable" and (
            entry.run.worker or entry.backend in spec.optional
        ):
            outcome.beyond_host.append(entry)
        elif not entry.row.settled:
            outcome.problems.append(entry)
    return outcome


def listed(entry: Entry, known_failures: Sequence[KnownFailure]) -> KnownFailure | None:
    return next((known for known in known_failures if _covers(known, entry)), None)


def _covers(known: KnownFailure, entry: Entry) -> bool:
    worker, source = entry.run.worker, entry.run.build and entry.run.build.source
    same_version = known.version in (worker and worker.version, source and source.release)
    commit = (source and source.commit) or ""
    same_commit = len(known.version) >= 7 and commit.startswith(known.version)
    return (
        known.backend == entry.backend
        and (same_version or same_commit)
        and any(matches(entry.case.id, pattern) for pattern in known.cases)
    )

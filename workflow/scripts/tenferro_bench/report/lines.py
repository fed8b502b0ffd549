"""A report's entries with their figures."""

from dataclasses import dataclass

from ..analysis.statistics import Summary, summarise_row
from ..model.fingerprint import fingerprint
from ..model.manifest import Entry, Route, base_route


@dataclass(frozen=True)
class Line:
    entry: Entry
    route: Route
    summary: Summary | None

    @classmethod
    def of(cls, entry: Entry, routes: dict[str, Route]) -> "Line":
        return cls(
            entry,
            routes.get(base_route(entry.row.task.route or ""), Route()),
            summarise_row(entry.row),
        )

    @property
    def status(self) -> str:
        return "NOISY" if self.summary and self.summary.noisy else self.entry.row.status

    @property
    def route_name(self) -> str:
        """The route that was really taken: none, for a backend that has none."""
        return self.entry.row.task.route or ""

    @property
    def provider(self) -> str:
        worker = self.entry.run.worker
        return (worker.provider or worker.library) if worker else ""

    @property
    def ops_per_batch(self) -> int | None:
        return self.entry.row.calls * self.entry.case.ops_per_call or None

    def per_second(self, amount: int | None) -> float | None:
        return amount / self.summary.median_ns * 1e9 if amount and self.summary else None

    @property
    def op_ns(self) -> float | None:
        return self.summary.median_ns / self.entry.case.ops_per_call if self.summary else None


def anchor(entry: Entry) -> str:
    """Ids may be any text, so a row's link target is a fingerprint."""
    return f"row-{fingerprint(entry.case.id, entry.backend, entry.threads)[:10]}"

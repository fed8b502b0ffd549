"""A validation matrix's rows: a case on a backend, with its figures in each mode."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..model.manifest import Entry, ReportSpec
from ..model.run import Metrics
from . import text
from .lines import Line, lines_of

RESULTS = {
    "ok": "PASS",
    "failed": "FAIL",
    "unsupported": "UNSUPPORTED",
    "unavailable": "UNAVAILABLE",
}


@dataclass(frozen=True)
class Figures:
    """Of one mode."""

    line: Line

    @property
    def result(self) -> str:
        return RESULTS[self.line.entry.row.status]

    @property
    def metrics(self) -> Metrics | None:
        return next((each.metrics for each in self.line.entry.row.rounds), None)

    @property
    def remark(self) -> str:
        line = self.line
        return line.entry.row.reason or line.flag or "NOISY" * (line.status == "NOISY")

    @property
    def power_from(self) -> str:
        return self.metrics.power_from if self.metrics else ""

    def values(self) -> dict[str, float | None]:
        """By the names of FIGURES."""
        metrics, summary, rounds = self.metrics, self.line.summary, self.line.entry.row.rounds
        call_ns, watts = summary.median_ns if summary else None, metrics.watts if metrics else None
        return {
            "compile_ns": metrics.compile_ns if metrics else None,
            "host_bytes": metrics.host_bytes if metrics else None,
            "device_bytes": metrics.device_bytes if metrics else None,
            "cores": rounds[0].cpu_ns / rounds[0].wall_ns if summary else None,
            "call_ns": call_ns,
            "samples_per_s": call_ns and 1e9 / call_ns,
            "watts": watts,
            "joules": watts and call_ns and watts * call_ns / 1e9,
        }


def _size(size: float) -> str:
    return f"{size / 2**20:,.1f} MiB" if size >= 2**20 else f"{size / 2**10:,.0f} KiB"


def _energy(joules: float) -> str:
    units = (("J", 1), ("mJ", 1e-3), ("µJ", 1e-6))
    unit, scale = next((pair for pair in units if joules >= pair[1]), ("nJ", 1e-9))
    return f"{text.number(joules / scale)} {unit}"


FIGURES: dict[str, tuple[str, Callable[[float], str]]] = {
    "compile_ns": ("Compile", text.duration),
    "host_bytes": ("Host memory", _size),
    "device_bytes": ("Device memory", _size),
    "cores": ("Cores", "{:.2f}".format),
    "call_ns": ("Latency", text.duration),
    "samples_per_s": ("Samples/s", text.number),
    "watts": ("Power", lambda watts: f"{text.number(watts)} W"),
    "joules": ("Energy a call", _energy),
}
"""By its column in the CSV, each figure's heading and how it is written."""


@dataclass(frozen=True)
class MatrixRow:
    case: str
    operation: str
    backend: str
    threads: int
    modes: dict[str, Figures]

    @property
    def result(self) -> str:
        """The worse of its modes'."""
        found = {figures.result for figures in self.modes.values()}
        return next(
            word for word in ("FAIL", "UNAVAILABLE", "UNSUPPORTED", "PASS") if word in found
        )


def rows_of(spec: ReportSpec, entries: Sequence[Entry]) -> list[MatrixRow]:
    rows: dict[tuple[str, str, int], MatrixRow] = {}
    for line in lines_of(spec, entries):
        entry = line.entry
        mode, _, case = entry.case.id.partition("/")
        new = MatrixRow(case, entry.case.labels.operation, entry.backend, entry.threads, {})
        rows.setdefault((case, entry.backend, entry.threads), new).modes[mode] = Figures(line)
    return list(rows.values())


def shown_figures(rows: Sequence[MatrixRow]) -> list[str]:
    """Those that some row has."""
    values = [figures.values() for row in rows for figures in row.modes.values()]
    return [name for name in FIGURES if any(own[name] is not None for own in values)]


def power_sources(rows: Sequence[MatrixRow]) -> list[tuple[bool, str]]:
    """Each counter that was read, and each reason why none was."""
    metrics = (figures.metrics for row in rows for figures in row.modes.values())
    return sorted({(each.watts is not None, each.power_from) for each in metrics if each})


def coverage(rows: Sequence[MatrixRow]) -> dict[str, dict[str, str]]:
    """By operation and backend, the rows that passed in both modes, and any that failed."""
    counts: dict[str, dict[str, Counter[str]]] = {}
    whole: dict[str, Counter[str]] = {}
    for row in rows:
        for backends in (counts.setdefault(row.operation, {}), whole):
            backends.setdefault(row.backend, Counter())[row.result] += 1

    def words(own: Counter[str]) -> str:
        return f"{own['PASS']} of {own.total()}" + f", {own['FAIL']} FAIL" * bool(own["FAIL"])

    return {
        operation: {backend: words(own) for backend, own in backends.items()}
        for operation, backends in [*counts.items(), ("All together", whole)]
    }

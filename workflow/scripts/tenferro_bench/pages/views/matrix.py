"""What a validation matrix shows: each case on each backend, with its figures in both modes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from ...model import text
from ...model.run import Metrics
from . import conditions
from .frames import MEASUREMENT, Columns, as_reported, frame_of, pivot
from .lines import Line
from .suite import SuiteView
from .table import Cell, Heading, Table, numeric

_RESULTS = {
    "failed": "FAIL",
    "unavailable": "UNAVAILABLE",
    "unsupported": "UNSUPPORTED",
    "ok": "PASS",
}
_MODES = {"latency": "one call awaited", "throughput": "many calls in flight"}


def _size(size: float) -> str:
    return f"{size / 2**20:,.1f} MiB" if size >= 2**20 else f"{size / 2**10:,.0f} KiB"


def _energy(joules: float) -> str:
    units = (("J", 1), ("mJ", 1e-3), ("µJ", 1e-6))
    unit, scale = next((pair for pair in units if joules >= pair[1]), ("nJ", 1e-9))
    return f"{text.number(joules / scale)} {unit}"


def _metrics(line: Line) -> Metrics | None:
    return next((each.metrics for each in line.entry.row.rounds), None)


def _metric(name: str) -> Callable[[Line], Any]:
    return lambda line: getattr(_metrics(line), name, None)


def _cores(line: Line) -> float | None:
    return (first := line.entry.row.rounds[0]).cpu_ns / first.wall_ns if line.summary else None


def _joules(line: Line) -> float | None:
    watts: float | None = _metric("watts")(line)
    return watts * line.summary.median_ns / 1e9 if watts and line.summary else None


_FIGURES: dict[str, tuple[str, Callable[[Line], Any], Callable[[float], str]]] = {
    "compile_ns": ("Compile", _metric("compile_ns"), text.duration),
    "host_bytes": ("Host memory", _metric("host_bytes"), _size),
    "device_bytes": ("Device memory", _metric("device_bytes"), _size),
    "cores": ("Cores", _cores, "{:.2f}".format),
    "call_ns": ("Latency", MEASUREMENT["median_ns"], text.duration),
    "samples_per_s": ("Samples/s", lambda line: line.per_second(1), text.number),
    "watts": ("Power", _metric("watts"), lambda watts: f"{text.number(watts)} W"),
    "joules": ("Energy per call", _joules, _energy),
}
"""By its column in the CSV: each figure's heading, its value, and how it is written."""

_KEYS: Columns[Line] = {
    "case": lambda line: line.entry.case.id.partition("/")[2],
    **{name: MEASUREMENT[name] for name in ("operation", "backend", "threads")},
}
_OF_A_MODE: Columns[Line] = {
    "result": lambda line: _RESULTS[line.entry.row.status],
    "reason": MEASUREMENT["reason"],
    **{name: value for name, (_, value, _) in _FIGURES.items()},
    "power_from": lambda line: _metric("power_from")(line) or "",
    **{name: MEASUREMENT[name] for name in ("cov", "flag", "run")},
}


@dataclass(frozen=True)
class MatrixView:
    suite: SuiteView
    """It has each case twice, in a section for each mode."""

    about_coverage = (
        "The rows that passed their checks in both modes. A row is a case at one thread count."
    )
    about_figures = (
        "Each row below ran in a new process of its own.",
        "Compile is the time from asking for the case to the end of its first call, so it "
        "includes reading the inputs.",
        "Memory is what the process gained at its peak, cores are its CPU time over wall time, "
        "and latency is the median time per call.",
        "A figure that no row has is left out here, and empty in the CSV.",
    )

    @cached_property
    def _lines(self) -> dict[tuple[str], list[Line]]:
        return self.suite.grouped("section")

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The modes side by side, with the columns of the CSV."""
        modes = (
            frame_of({**_KEYS, **_OF_A_MODE}, self._lines[mode,])
            .set_index(list(_KEYS))
            .add_prefix(f"{mode}_")
            for mode in _MODES
        )
        frame = pd.concat(modes, axis="columns").reset_index()
        frame.insert(0, "suite", self.suite.spec.suite)
        warnings = conditions.of_the_host(*(entry.run for entry in self.suite.entries))
        return as_reported(frame, self.suite.spec).assign(caveats="; ".join(warnings))

    @property
    def facts(self) -> list[str]:
        metrics = filter(None, map(_metrics, self.suite.lines))
        sources = sorted({(each.watts is not None, each.power_from) for each in metrics})
        return self.suite.facts(
            *(
                f"Power is read from {source}" if read else f"Power and energy are empty: {source}"
                for read, source in sources
            )
        )

    @property
    def coverage(self) -> Table:
        """By operation and backend, the rows that passed in both modes, and any that failed."""
        results = self.frame[[f"{mode}_result" for mode in _MODES]]
        rows = self.frame[["operation", "backend"]].assign(
            passed=(results == "PASS").all(axis=1), failed=(results == "FAIL").any(axis=1), rows=1
        )

        def by_operation(own: pd.DataFrame) -> Iterator[tuple[str, ...]]:
            counts = own.groupby(["operation", "backend"], sort=False).sum().astype(str)
            failures = (", " + counts.failed + " FAIL").where(counts.failed != "0", "")
            words = counts.passed + " of " + counts.rows + failures
            yield from pivot(words, backends).fillna("takes no part").itertuples()

        backends = self.suite.backends
        return Table.of(
            ["Operation", *numeric(*backends)],
            [*by_operation(rows), *by_operation(rows.assign(operation="All together"))],
        )

    @property
    def modes(self) -> dict[str, Table]:
        """By title. They have the figures that some row has."""
        shown = [
            (heading, value, written)
            for heading, value, written in _FIGURES.values()
            if any(value(line) is not None for line in self.suite.lines)
        ]

        def row(line: Line) -> list[Cell | str]:
            entry, noise = line.entry, "NOISY" if line.status == "NOISY" else ""
            result = Cell(_RESULTS[entry.row.status], status=entry.row.status)
            figures = [Cell.of(value(line), written) for _, value, written in shown]
            names = [str(_KEYS["case"](line)), entry.backend]
            return [
                *names,
                Cell.of(entry.threads),
                result,
                *figures,
                entry.row.reason or line.flag or noise,
            ]

        headings: list[Heading | str] = ["Case", "Backend", *numeric("Threads"), "Result"]
        headings += [*numeric(*(heading for heading, _, _ in shown)), "Remark"]
        return {
            f"{mode.capitalize()} mode: {meaning}": Table.of(headings, map(row, self._lines[mode,]))
            for mode, meaning in _MODES.items()
        }

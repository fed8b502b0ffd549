"""What a suite's report shows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pandas as pd

from ...analysis.outcome import Outcome, outcome_of
from ...analysis.ratios import Estimate
from ...analysis.statistics import NOISY_COV
from ...model import text
from ...model.listing import base_route
from ...model.manifest import Entry, Manifest, ReportSpec
from ...model.text import NOTHING, distinct
from ...store import manifests
from . import conditions, provenance, ratios
from .frames import MEASUREMENT, as_reported, frame_of, pivot
from .lines import Line, lines_of, route_key
from .ratios import Ratio
from .table import Cell, Heading, Table, numeric

_MOST_HIGHEST = 10
_MOST_NAMED = 5


@dataclass(frozen=True)
class SuiteView:
    spec: ReportSpec
    entries: Sequence[Entry]
    floors: Sequence[Entry] = ()

    @classmethod
    def of(cls, manifest: Manifest) -> Self:
        return cls(manifest.spec, *manifests.entries_and_floors(manifest))

    @classmethod
    def read(cls, manifest: Path) -> Self:
        return cls.of(manifests.read_manifest(manifest))

    @cached_property
    def lines(self) -> list[Line]:
        return lines_of(self.spec, self.entries, self.floors)

    @cached_property
    def frame(self) -> pd.DataFrame:
        """A row for each line."""
        frame = frame_of(MEASUREMENT, self.lines).assign(suite=self.spec.suite)
        return as_reported(frame, self.spec)

    @property
    def sheet(self) -> pd.DataFrame:
        """The CSV's rows."""
        return self.frame.join(ratios.ratio_frame(self.lines, self.line_ratios))

    def grouped(self, *columns: str) -> dict[Any, list[Line]]:
        """The lines by the values of these columns, in the order of their first lines."""
        lines = pd.Series(self.lines, dtype=object)
        groups = lines.groupby([self.frame[name] for name in columns], sort=False)
        return {key: list(own) for key, own in groups}

    def side_by_side(
        self, backends: Sequence[str], section: str | None = None
    ) -> dict[int, list[list[Line | None]]]:
        """By thread count, a row for each case, with each of these backends' lines."""
        rows = self.frame if section is None else self.frame[self.frame.section == section]
        places = rows.reset_index().set_index(["threads", "case", "backend"])["index"]
        wide = pivot(places, backends)
        return {
            int(threads): [
                [None if pd.isna(place) else self.lines[int(place)] for place in case]
                for case in wide.loc[[threads]].to_numpy()
            ]
            for threads in rows.threads.unique()
        }

    @cached_property
    def outcome(self) -> Outcome:
        return outcome_of(self.entries, self.spec)

    @property
    def backends(self) -> list[str]:
        return distinct(entry.backend for entry in self.entries)

    @property
    def threads(self) -> list[int]:
        return distinct(entry.threads for entry in self.entries)

    @property
    def hosts(self) -> list[str]:
        return distinct(provenance.describe_host(entry.run.host) for entry in self.entries)

    @property
    def libraries(self) -> list[str]:
        return provenance.describe_backends(self.entries)

    def facts(self, *remarks: str) -> list[str]:
        """What was measured, where, and under which conditions."""
        place = f"On: {'; '.join(self.hosts)}, under the profile {self.spec.profile}"
        found = conditions.remarks([[each] for each in self.entries])
        scope = provenance.describe_scope(self.spec.covered, self.entries)
        return [*self.libraries, place, *scope, *found, *filter(None, remarks), *self.spec.notes]

    @property
    def noise(self) -> str:
        if not (noisy := int((self.frame.status == "NOISY").sum())):
            return ""
        limit, advice = text.percent(NOISY_COV), "so read them with their intervals"
        return f"NOISY: {noisy} of the rows vary by more than {limit}, {advice}"

    @cached_property
    def all_ratios(self) -> list[Ratio]:
        return ratios.all_ratios(self.lines, self.frame)

    @cached_property
    def pair_ratios(self) -> list[Ratio]:
        """Each measurement once for each pair of backends that do the same work."""
        return ratios.once_each(each for each in self.all_ratios if each.is_fair)

    @property
    def left_out(self) -> dict[str, int]:
        """By why their rows do different work, the number of ratios that count nowhere."""
        unfair = ratios.once_each(each for each in self.all_ratios if not each.is_fair)
        return dict(Counter(each.different_work for each in unfair).most_common())

    @property
    def line_ratios(self) -> list[Ratio | None]:
        """One for each line."""
        by_line = {id(each.subject): each for each in ratios.one_a_line(self.all_ratios)}
        return [by_line.get(id(line)) for line in self.lines]

    @property
    def floors_table(self) -> Table:
        """The lowest floor of each backend and route, and its rows in each regime."""
        rows = self.sheet.dropna(subset="floor_ns")
        rows = rows.assign(floor_ns=rows.floor_ns / rows.ops_per_call)
        return Table.of(
            ["Backend", "Route", *numeric("Threads", "Floor", "Latency rows", "Throughput rows")],
            (
                [
                    *(str(each) or NOTHING for each in key),
                    text.duration(own.floor_ns.min()),
                    *(str((own.regime == each).sum()) for each in ("latency", "throughput")),
                ]
                for key, own in rows.groupby(["backend", "route", "threads"])
            ),
        )

    @cached_property
    def gaps(self) -> list[Ratio]:
        """How far each of tenferro's lines is behind the fastest other library."""
        return ratios.to_the_fastest(self.all_ratios)

    @property
    def means(self) -> Table:
        pairs = distinct(each.pair for each in self.pair_ratios)
        found = ratios.means(self.pair_ratios, "subject.entry.threads", "subject.family", "pair")
        cells = {key: mean.describe() for key, mean in found.items()}
        wide = pivot(pd.Series(cells), pairs).fillna(NOTHING)
        rows = (
            [ratios.regime_name(regime), family, str(count), *own]
            for (regime, count, family), *own in wide.itertuples()
        )
        return Table.of(["Regime", "Family", *numeric("Threads", *pairs)], rows)

    @property
    def highest(self) -> Table:
        def time(line: Line) -> list[Cell | str]:
            median_ns = line.summary.median_ns if line.summary else None
            return [line.entry.backend, Cell.of(median_ns, text.duration)]

        def row(each: Ratio) -> list[Cell | str]:
            entry, regime = each.subject.entry, Cell(ratios.regime_name(each.regime))
            case = [Cell.case(entry), regime, Cell.of(entry.threads)]
            notes = [each.lead, "paired" if each.paired else "unpaired"]
            if each.subject.disturbed or each.reference.disturbed:
                notes.append("disturbed")
            times = [*time(each.subject), *time(each.reference)]
            return [*case, *times, each.describe(), ", ".join(notes)]

        headings: list[Heading | str] = ["Case", "Regime", *numeric("Threads"), "Backend"]
        headings += [*numeric("Time"), "Reference", *numeric("Time", "Ratio"), "Lead"]
        return Table.of(headings, map(row, ratios.highest(self.pair_ratios, _MOST_HIGHEST)))

    @property
    def in_short(self) -> list[Table]:
        """For a terminal: the ratios by family and the largest gaps, or else the times."""
        if not self.pair_ratios:
            timed = self.frame[self.frame.median_ns.notna()]
            medians = timed.groupby(["family", "backend", "threads"], sort=False).median_ns
            spans = medians.agg(["count", "min", "max"])
            rows = (
                [family, backend, str(threads), str(count), *map(text.duration, times)]
                for (family, backend, threads), count, *times in spans.itertuples()
            )
            figures = numeric("Threads", "Rows", "Quickest", "Slowest")
            return [Table.of(["Family", "Backend", *figures], rows)]
        gaps = (
            [
                each.subject.entry.case.id,
                ratios.regime_name(each.regime),
                str(each.subject.entry.threads),
                each.pair,
                each.describe(),
                each.lead,
            ]
            for each in ratios.highest(self.pair_ratios, _MOST_HIGHEST // 2)
        )
        return [
            self.means,
            Table.of(
                [
                    "Largest gaps",
                    "Regime",
                    *numeric("Threads"),
                    "Backends",
                    *numeric("Ratio"),
                    "Lead",
                ],
                gaps,
            ),
        ]

    @property
    def about_pairing(self) -> str:
        """Which ratios are paired, and how many of those are as close as was asked."""
        paired = [each for each in self.pair_ratios if each.paired]
        unpaired = len(self.pair_ratios) - len(paired)
        if not (paired and (job := paired[0].subject.entry.row.paired)):
            return "These ratios are unpaired: each backend ran in a job of its own."
        close = sum(
            Estimate(r.value, r.interval, True).is_within(job.goal.precision) for r in paired
        )
        which = (
            f"Of these ratios, {unpaired} are unpaired. The others" if unpaired else "These ratios"
        )
        return (
            f"{which} are paired: the backends took turns. "
            f"{close} of their {text.counted(len(paired), 'interval')} "
            f"came within {text.percent(job.goal.precision)} before the budget ended."
        )

    @property
    def about_probes(self) -> str:
        """How many of the batches count."""
        taken = sum(len(each.batch_ns) for entry in self.entries for each in entry.row.rounds)
        if not any(entry.row.best_probe_ns for entry in self.entries):
            return ""
        return (
            "A batch counts only if a short probe found the core at its best speed before and "
            "after it. Other batches are taken again. "
            f"{self.frame.samples.sum()} of {taken} batches count."
        )

    @cached_property
    def sections(self) -> dict[str, list[Line]]:
        """Those that have lines, in the suite's order."""
        found = self.grouped("section")
        return {key: found[key,] for key in self.spec.sections if (key,) in found}

    @property
    def examples(self) -> Table:
        """The first timed case of each operation and route, in the first section.

        The quickest case would often be quick by chance.
        """
        rows = self.frame[self.frame.section == next(iter(self.sections))]
        rows = rows[rows.groupby("case").median_ns.transform("count") > 0]
        lines = [self.lines[index] for index in rows.index]
        rows = rows.assign(
            route=[line.entry.case.route or NOTHING for line in lines],
            lane=rows.backend + ", t" + rows.threads.astype(str),
            time=[
                text.duration(own.summary.median_ns) if own.summary else own.status for own in lines
            ],
        )
        firsts = rows.drop_duplicates(["operation", "route"])
        rows = rows[rows.case.isin(firsts.case)]
        lanes = distinct(rows.lane)
        times = rows.pivot(index="case", columns="lane", values="time").fillna("takes no part")
        return Table.of(
            ["Operation", "Route", "Case", *numeric(*lanes)],
            (
                [operation, route, Cell.case(self.entries[index]), *times.loc[case, lanes]]
                for index, operation, route, case in firsts[
                    ["operation", "route", "case"]
                ].itertuples()
            ),
        )

    @property
    def not_run_here(self) -> dict[tuple[int, str], list[Entry]]:
        """Each backend's first row that this host cannot run.

        The key is the count of such rows and their reason, so that a shared cause is told once.
        """
        found: dict[tuple[int, str], list[Entry]] = {}
        for backend in self.backends:
            if own := [entry for entry in self.outcome.beyond_host if entry.backend == backend]:
                found.setdefault((len(own), own[0].row.reason), []).append(own[0])
        return found

    @property
    def intents(self) -> Table:
        """A line for each question that a suite asks, and for the other cases of each issue."""
        alike: dict[tuple[str, tuple[int, ...]], dict[str, Entry]] = {}
        for entry in (each for each in self.entries if each.case.intent or each.case.issues):
            key = entry.case.intent, entry.case.issues
            alike.setdefault(key, {}).setdefault(entry.case.id, entry)
        rows: list[list[Cell | str]] = []
        for (intent, issues), cases in alike.items():
            first, *others = cases
            named = ", ".join(others) if len(others) < _MOST_NAMED else f"{len(others)} more"
            numbers = ", ".join(map(str, issues))
            rows.append([numbers, intent or NOTHING, Cell.case(cases[first]), named or NOTHING])
        return Table.of(["Issues", "Question", "First case", "Other cases"], rows)

    @property
    def routes(self) -> Table:
        """Those that were asked for or taken, each with its arms."""
        arms: dict[str, list[str]] = {}
        for entry in self.entries:
            for key in (route_key(entry), base_route(entry.case.route or "")):
                arms.setdefault(key, []).append(entry.case.arm)
        rows = [
            [key, ", ".join(distinct(filter(None, arms[key]))), route.inside, route.outside]
            for key, route in self.spec.routes.items()
            if key in arms and (route.inside or route.outside)
        ]
        frame = pd.DataFrame(
            rows, columns=["Route", "Arms", "Inside the clock", "Outside the clock"]
        )
        if (frame.Arms == "").all():
            frame = frame.drop(columns="Arms")
        return Table.of(frame.columns, frame.replace("", NOTHING).itertuples(index=False))

    @property
    def worker_notes(self) -> list[tuple[str, str]]:
        return distinct(
            (entry.run.worker.library, note)
            for entry in self.entries
            if entry.run.worker and (entry.case.route or not entry.run.build)
            for note in entry.run.worker.notes
        )

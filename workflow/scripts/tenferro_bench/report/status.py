"""The status page: for each machine, its unit tests and its confirmed changes of speed."""

import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from ..analysis.findings import Conclusion, Finding, conclude
from ..model.comparison import Comparison
from ..model.unit_tests import UnitTests
from . import comparison_rows, conditions, provenance, text
from .templating import Markup, distinct, fill

_COLOURS = {"slower": "red", "faster": "green"}


@dataclass(frozen=True)
class MachineStatus:
    comparisons: Sequence[Comparison]
    """Of one pair of sides, under one profile."""
    tests: UnitTests | None
    log: Path

    @cached_property
    def conclusions(self) -> list[Conclusion]:
        return list(map(conclude, self.comparisons))

    def of(self, *verdicts: str) -> list[Finding]:
        return [f for verdict in verdicts for each in self.conclusions for f in each.of(verdict)]

    @property
    def hosts(self) -> list[str]:
        runs = (each.run.runs[0] for each in self.comparisons)
        return distinct(provenance.describe_host(run.host) for run in runs)

    @property
    def remarks(self) -> list[str]:
        entries = [side for each in self.comparisons for e in each.entries for side in e.sides]
        trials = (f"A trial: {why}" for each in self.comparisons for why in each.outline.trial)
        return [*distinct(trials), *conditions.remarks(entries)]


def render(machines: Sequence[MachineStatus], page: Path, base_url: str | None) -> str:
    """A wiki is a repository of its own, so there the links start from `base_url`."""

    def link(path: Path | str) -> Markup:
        if base_url:
            return Markup(quote(f"{base_url.rstrip('/')}/{path}", safe=":/%"))
        return Markup(quote(provenance.link(str(path), page.as_posix())))

    filters: dict[str, Callable[..., object]] = {
        "link": link,
        "percentiles": _percentiles,
        "speedup": _speedup,
        "backend": comparison_rows.backend_of,
        "host": provenance.describe_host,
    }
    return fill("status.md.j2", filters, machines=machines)


def _percentiles(finding: Finding, side: int) -> Markup:
    """The cells of p50 and p10, in ms, over the batches of the pairs behind the verdict."""
    assert finding.judgement
    row = finding.entry.row.rows[side]
    samples = [
        ns / row.calls for pair in finding.judgement.pairs for ns in row.rounds[pair].batch_ns
    ]
    deciles = statistics.quantiles(samples, n=10, method="inclusive")
    return Markup(" | ".join(text.number(deciles[at] / 1e6) for at in (4, 0)))


def _speedup(finding: Finding) -> Markup:
    """GitHub strips colours from HTML, and keeps them in mathematics."""
    colour, value = _COLOURS[finding.verdict], text.ratio(1 / finding.ratio)
    return Markup(rf"$${{\color{{{colour}}}{value}\times}}$$ {finding.verdict}")

"""What a comparison was asked to show, and where its report goes."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from ..catalog.cases import Case
from ..catalog.spelling import suggest
from ..model.base import UserError
from ..model.places import RESULT, TRIAL
from .backends import ResolvedBackend
from .request import Request, Requests
from .sides import Side, side_of

Kind = Literal["compare", "calibrate"]


@dataclass(frozen=True)
class SuitePairing:
    request: Request
    matches: tuple[tuple[ResolvedBackend, ResolvedBackend], ...]
    reference: Request | None

    def meetings(self) -> list[tuple[int, tuple[ResolvedBackend, ResolvedBackend], list[Case]]]:
        """By thread count, each match with the timed cases in which both take part."""
        found = [
            (threads, pair, timed)
            for pair in self.matches
            for threads, cases in self.request.cases_at(pair[0].name, pair[1].name).items()
            if (timed := [case for case in cases if _comparable(case)])
        ]
        return sorted(found, key=lambda meeting: meeting[0])

    @property
    def notes(self) -> tuple[str, ...]:
        counting = ", ".join(c.listing.id for c in self.request.cases if c.route.counts)
        note = f"Allocation counts have no time to compare, and `run` shows them: {counting}."
        cold = ", ".join(c.listing.id for c in self.request.cases if c.route.nth_call)
        cold_note = f"A process's first calls cannot take turns, and `run` shows them: {cold}."
        return (*self.request.notes, *[note] * bool(counting), *[cold_note] * bool(cold))


def _comparable(case: Case) -> bool:
    return not (case.route.counts or case.route.nth_call)


@dataclass(frozen=True)
class Pairing:
    kind: Kind
    profile: str
    sides: tuple[Side, Side]
    name: str
    """Its suites, as they stand in a path."""
    suites: tuple[SuitePairing, ...]
    trial: tuple[str, ...]

    @property
    def place(self) -> str:
        labels = [side.label for side in self.sides]
        between = "..".join(labels) if self.kind == "compare" else labels[0]
        return f"{self.profile}/{self.kind}/{between}"

    def path(self, *, trial: bool = False) -> Path:
        # A calibration is of this host on this day, and its many runs are not for git.
        private = trial or self.trial or self.kind == "calibrate"
        return (TRIAL if private else RESULT) / self.place / f"{self.name}.md"


def suites_in(name: str) -> list[str]:
    """`cpu/a+b` stands for cpu/a and cpu/b."""
    group, names = name.split("/")
    return [f"{group}/{each}" for each in names.split("+")]


def pair_up(
    requests: Requests, kind: Kind, profile: str, typed: Sequence[str], suites: Sequence[str]
) -> Pairing:
    config = requests.config
    baseline, candidate = (side_of(text, config) for text in typed)
    reference = config.reference if kind == "compare" else None
    if reference and reference not in config.all_backends():
        hint = suggest(reference, config.all_backends())
        raise UserError(f"reference: no backend is called {reference!r}{hint}")

    names, paired = sorted(requests.expand(profile, suites)), []
    trial: list[str] = []
    for name in names:
        ours, theirs = (
            requests.request(profile, name, backend=side.backend, source=side.source)
            for side in (baseline, candidate)
        )
        pairing = SuitePairing(ours, tuple(_matches(ours.participants, theirs.participants)), None)
        if pairing.meetings():
            beside = requests.request(profile, name, backend=reference) if reference else None
            paired.append(replace(pairing, reference=beside))
            trial += ours.trial + theirs.trial
    if not paired:
        raise requests.nothing_left(", ".join(names))
    groups, stems = zip(*(each.request.suite.name.split("/") for each in paired), strict=True)
    if len(set(groups)) > 1:
        raise UserError(f"suites of {' and '.join(sorted(set(groups)))} need a comparison each")
    name, reasons = f"{groups[0]}/{'+'.join(stems)}", tuple(dict.fromkeys(trial))
    return Pairing(kind, profile, (baseline, candidate), name, tuple(paired), reasons)


def _matches(
    baselines: Sequence[ResolvedBackend], candidates: Sequence[ResolvedBackend]
) -> Iterator[tuple[ResolvedBackend, ResolvedBackend]]:
    """Two sources meet backend by backend. A single backend meets each of the other side's."""
    for ours, theirs in itertools.product(baselines, candidates):
        if ours.name == theirs.name or 1 in (len(baselines), len(candidates)):
            yield ours, theirs

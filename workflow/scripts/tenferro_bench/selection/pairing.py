"""What a comparison was asked to show, and where its report goes."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..catalog.cases import Case
from ..catalog.spelling import unknown
from ..criterion.request import BenchRequest
from ..model.base import UserError
from ..model.fingerprint import fingerprint
from ..model.reports import Kind, Report
from .backends import ResolvedBackend, resolve_once
from .request import Request
from .requests import Requests
from .sides import Side, side_of, source_of_benches

_LONGEST_NAME = 240
"""A file's name may have 255 bytes, with its suffix."""


@dataclass(frozen=True)
class SuitePairing:
    request: Request
    matches: tuple[tuple[ResolvedBackend, ResolvedBackend], ...]
    reference: Request | None

    def rows(self) -> list[tuple[int, tuple[ResolvedBackend, ResolvedBackend], list[Case]]]:
        """By thread count, each match with the timed cases in which both take part."""
        found = [
            (threads, pair, timed)
            for pair in self.matches
            for threads, cases in self.request.cases_at(pair[0].name, pair[1].name).items()
            if (timed := [case for case in cases if _comparable(case)])
        ]
        return sorted(found, key=lambda each: each[0])

    @property
    def notes(self) -> tuple[str, ...]:
        cases = self.request.cases
        left_out = {
            "Allocation counts have no time to compare": [c for c in cases if c.route.counts],
            "A process's first calls cannot take turns": [c for c in cases if c.route.nth_call],
        }
        return self.request.notes + tuple(
            f"{why}, and `run` shows them: {', '.join(case.listing.id for case in own)}."
            for why, own in left_out.items()
            if own
        )


def _comparable(case: Case) -> bool:
    return not (case.route.counts or case.route.nth_call)


@dataclass(frozen=True)
class Pairing:
    kind: Kind
    profile: str
    sides: Sequence[Side]
    """A calibration has one, and so has the explanation of one backend."""
    name: str
    """Its suites, as they stand in a path."""
    suites: tuple[SuitePairing, ...]
    trial: tuple[str, ...]

    @property
    def labels(self) -> list[str]:
        return [side.label for side in self.sides]

    @property
    def report(self) -> Report:
        # A calibration describes this host today, so it is never published.
        trial, label = self.kind != "compare" or bool(self.trial), self.suites[0].request.label
        return Report(self.kind, self.profile, self.name, "..".join(self.labels), trial, label)


def pair_up(
    requests: Requests, kind: Kind, profile: str, typed: Sequence[str], suites: Sequence[str]
) -> Pairing:
    config = requests.config
    sides = [side_of(text, config) for text in typed]
    reference = config.reference if kind == "compare" else None
    if reference and (problem := unknown("backend", [reference], config.all_backends())):
        raise UserError(f"reference: {problem}")

    names = sorted(requests.expand(profile, suites))
    paired: list[SuitePairing] = []
    trial: list[str] = []
    for name in names:
        ours, theirs = (
            requests.request(profile, name, backend=side.backend, source=side.source)
            for side in (sides[0], sides[-1])
        )
        pairing = SuitePairing(ours, tuple(_matches(ours.backends, theirs.backends)), None)
        if pairing.rows():
            beside = requests.request(profile, name, backend=reference) if reference else None
            paired.append(replace(pairing, reference=beside))
            trial += ours.trial + theirs.trial
    if not paired:
        raise requests.nothing_left(", ".join(names))
    groups, stems = zip(*(each.request.suite.name.split("/") for each in paired), strict=True)
    if len(set(groups)) > 1:
        raise UserError(f"suites of {' and '.join(sorted(set(groups)))} need a comparison each")
    if len(joined := "+".join(stems)) > _LONGEST_NAME:
        joined = f"{len(stems)}-suites-{fingerprint(stems)[:8]}"
    reasons = tuple(dict.fromkeys(trial))
    return Pairing(kind, profile, sides, f"{groups[0]}/{joined}", tuple(paired), reasons)


def _matches(
    baselines: Sequence[ResolvedBackend], candidates: Sequence[ResolvedBackend]
) -> Iterator[tuple[ResolvedBackend, ResolvedBackend]]:
    """Pairs backends of the same name. A side's only backend pairs with all of the other's."""
    for ours, theirs in itertools.product(baselines, candidates):
        if ours.name == theirs.name or 1 in (len(baselines), len(candidates)):
            yield ours, theirs


def pair_up_benches(
    requests: Requests, kind: Kind, profile: str, typed: Sequence[str], patterns: Sequence[str]
) -> BenchRequest:
    config = requests.config.model_copy(update={"bench": patterns})
    sources = [resolve_once(source_of_benches(text, config)) for text in typed]
    return BenchRequest.of(config, kind, profile, requests.machine(profile, "cpu"), sources)

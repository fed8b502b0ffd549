"""What a report was asked to show, and whether that may be published."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import get_args

from ..catalog.cases import Case
from ..catalog.config import Config, Target
from ..catalog.spelling import suggest
from ..catalog.suites import Suite, load_suite, suite_files
from ..host.identity import this_host
from ..model.base import UserError
from ..model.manifest import ReportSpec, known_among
from ..model.places import RESULT, TRIAL
from ..model.task import Device, Mode
from ..report.text import counted
from . import machines
from .backends import Backends, ResolvedBackend
from .orders import Machine, NodeOrder

ASKED_AS_TRIAL = ("it was asked for as one",)

_METERED_BATCH_NS = {"cpu": 10_000_000, "cuda": 100_000_000}
"""A row's batches must span many steps of an energy counter: RAPL's are 1 ms, NVML's up to 100."""


@dataclass(frozen=True)
class Request:
    profile: str
    machine: Machine
    suite: Suite
    cases: tuple[Case, ...]
    participants: tuple[ResolvedBackend, ...]
    threads: tuple[int, ...]
    trial: tuple[str, ...]
    """Each way in which it departs from what the profile publishes."""
    notes: tuple[str, ...]
    matrix: bool = False

    def as_matrix(self) -> "Request":
        """Each case in both modes, but for those that time no ordinary call."""
        batch_ns = _METERED_BATCH_NS[self.machine.device]
        plain = [c for c in self.cases if not (c.route.setup or c.route.counts or c.route.nth_call)]
        if not plain:
            raise UserError(f"the chosen cases of {self.suite.name} time no ordinary call")
        cases = (case.in_matrix(mode, batch_ns) for case in plain for mode in get_args(Mode))
        return replace(self, cases=tuple(cases), matrix=True)

    def cases_at(self, *backends: str) -> dict[int, list[Case]]:
        """By thread count, the cases in which all these backends take part."""
        found: dict[int, list[Case]] = {}
        for case in (case for case in self.cases if case.absent.isdisjoint(backends)):
            for threads in [case.threads] if case.threads else self.threads:
                found.setdefault(threads, []).append(case)
        return dict(sorted(found.items()))

    def path(self, *, trial: bool = False) -> Path:
        folder = (TRIAL if trial or self.trial else RESULT) / self.profile
        return (folder / "matrix" if self.matrix else folder) / f"{self.suite.name}.md"


class Requests:
    """Answers for one configuration on this host or, on a `cluster`, on its nodes."""

    def __init__(self, config: Config, *, cluster: bool = False) -> None:
        self.config, self.cluster = config, cluster
        self.host = this_host(None if cluster else config.cpus)
        self._here = cache(lambda device: machines.this_machine(self.host, device))
        self.backends = Backends(config)
        self.suite = cache(lambda name: load_suite(name, config))

    def target(self, profile: str) -> Target:
        if profile not in self.config.targets:
            hint = suggest(profile, self.config.targets)
            raise UserError(f"no target profile is called {profile!r}{hint}")
        return self.config.targets[profile]

    def suites_of(self, profile: str) -> list[str]:
        return _suites_like(self.target(profile).suites)

    def machine(self, profile: str, device: Device) -> Machine:
        config, target = self.config, self.target(profile)
        if not self.cluster:
            return self._here(device)
        node = NodeOrder(cpus=config.cpus, hardware=target.hardware)
        return machines.some_node(config.slurm_for(target), device, node)

    def select(self, profile: str, names: Sequence[str]) -> list[Request]:
        """The requests of those suites that the filters leave something of."""
        names = self.expand(profile, names)
        requests = [self.request(profile, name) for name in names]
        if chosen := [request for request in requests if request.cases and request.participants]:
            return chosen
        raise self.nothing_left(", ".join(names) or f"the profile {profile}")

    def expand(self, profile: str, names: Sequence[str]) -> list[str]:
        every = [name for name in self.suites_of(profile) if name not in self.config.skip]
        lower = map(str.lower, names)
        named = (every if name == "all" else _suites_like([name]) or [name] for name in lower)
        found = [suite for own in named for suite in own]
        self.check_filters(found)
        return list(dict.fromkeys(found))

    def nothing_left(self, what: str) -> UserError:
        return UserError(f"nothing in {what} fits the chosen cases, backends and coverage")

    def check_filters(self, names: Iterable[str]) -> None:
        """Refuses a word that selects nothing in any of these suites: it must be a typo."""
        config, known = self.config, suite_files()
        for key in ("skip", "cases_of", "values"):
            for name in set(getattr(config, key)) - known.keys():
                raise UserError(f"{key}: no suite is called {name!r}{suggest(name, known)}")
        chosen = [case for name in config.cases_of for case in self.suite(name).cases]
        for pattern in {pattern for own in config.cases_of.values() for pattern in own}:
            if not any(case.answers_to(pattern) for case in chosen):
                raise UserError(f"cases_of: no case matches {pattern!r}")
        if not (config.cases or config.backends or config.issue):
            return
        suites = [self.suite(name) for name in names]
        cases = [case for suite in suites for case in suite.cases]
        for pattern in self.config.cases or ():
            if not any(case.answers_to(pattern) for case in cases):
                ids = {case.listing.id for case in cases}
                hint = suggest(pattern, ids) or "; `list SUITE` shows the ids"
                raise UserError(f"cases: no case matches {pattern!r}{hint}")
        issues = {issue for case in cases for issue in case.listing.issues}
        for issue in sorted(set(config.issue or ()) - issues):
            listed = ", ".join(map(str, sorted(issues))) or "none"
            raise UserError(f"issue: these suites have no case for {issue}; they have {listed}")
        offered = {name for suite in suites for name in self._offered(suite)}
        for name in set(self.config.backends or ()) - offered:
            raise UserError(f"backends: these suites have no {name!r}{suggest(name, offered)}")

    def request(
        self, profile: str, name: str, *, backend: str | None = None, source: str | None = None
    ) -> Request:
        """For one side of a comparison, give its backend or its tenferro source."""
        config, target, suite = self.config, self.target(profile), self.suite(name)
        if name not in _suites_like([*target.suites, *target.by_name]):
            raise UserError(f"the profile {profile} does not list {name} under its `suites`")
        machine = self.machine(profile, config.device or suite.device)
        machines.check_hardware(profile, target.hardware, machine)
        usable, rehearsed = machine.host.usable_cpus, machine.device != suite.device

        # An issue's diagnostics are part of its numbers.
        coverage = config.coverage or ("full" if config.issue else target.coverage)
        patterns = config.cases_of.get(name) or config.cases
        cases = [c for c in suite.cases if _is_chosen(c, coverage, patterns, config.issue)]

        offered = self._offered(suite)
        own = [n for n in offered if n in (target.backends or suite.backends)]
        usual = [n for n in offered if n in own or n in config.workers]
        chosen = [n for n in offered if n in config.backends] if config.backends else usual
        if backend:
            chosen, own = [backend], [backend] * (backend not in config.workers)
        elif source:
            chosen, own = ([n for n in names if config.follows_pin(n)] for names in (chosen, own))
        as_usual, known = chosen == own, config.all_backends()
        for stranger in (n for n in chosen if known[n].device not in (None, suite.device)):
            raise UserError(f"{stranger} is not a backend for {suite.device}, the device of {name}")
        left_out = [n for n in chosen if rehearsed and known[n].needs_a_card]
        chosen = [n for n in chosen if n not in left_out]
        cases = [case for case in cases if not case.absent.issuperset(chosen)]
        busy = [n for n in chosen if any(n not in case.absent for case in cases)]
        participants = [self.backends.participant(n, target, source) for n in busy]
        for case in (case for case in cases if (case.threads or 1) > usable):
            raise UserError(
                f"{case.listing.id} needs {case.threads} threads, and this host has {usable} usable"
            )

        threads, own_threads, notes = self._threads(suite.threads or target.threads, usable)
        if left_out:
            notes += (f"These run only on a GPU, and take no part: {', '.join(left_out)}.",)
        standard = config.model_copy(
            update={"effort": "standard", "samples": None, "warmups": None}
        )
        departures = {
            "it ran on the CPU device, so none of its times is a GPU's": rehearsed,
            "its sizes are reduced": config.reduced,
            "it took this machine's own libraries": config.standalone,
            "only some cases were selected": bool(patterns or config.issue),
            "the effort is not the standard one": config.chosen_effort()
            != standard.chosen_effort(),
            "the coverage is not the profile's": config.coverage not in (None, target.coverage),
            "the thread counts are not the profile's": threads != own_threads,
            "instances were added": bool(config.instances) and any(c.instance for c in cases),
            "patterns were added": any(case.added for case in cases),
            "the suite's values were replaced": suite.changed,
            "the backends are not the profile's": not as_usual,
        }
        trial = [reason for reason, departs in departures.items() if departs]
        trial += [reason for participant in participants for reason in participant.departures()]
        return Request(
            profile, machine, suite, tuple(cases), tuple(participants), threads, tuple(trial), notes
        )

    def spec(self, request: Request, path: Path) -> ReportSpec:
        suite, trial = request.suite, request.trial
        if not trial and path.is_relative_to(TRIAL):
            trial = ASKED_AS_TRIAL
        names, known = [each.name for each in request.participants], self.config.all_backends()
        insisted = (*self.config.require, *(self.config.backends or ()))
        return ReportSpec(
            path=path.as_posix(),
            profile=request.profile,
            suite=suite.name,
            title=suite.title,
            about=suite.about,
            sections=suite.sections,
            routes=suite.routes,
            cases=tuple(case.listing for case in request.cases),
            headings=suite.headings,
            backends=tuple(names),
            optional=tuple(n for n in names if known[n].optional and n not in insisted),
            trial=trial,
            notes=request.notes,
            known_failures=known_among(
                self.config.known_failures,
                {(n, case.listing.id) for n in names for case in request.cases},
            ),
        )

    def _offered(self, suite: Suite) -> list[str]:
        known = self.config.all_backends()
        for name in set(suite.backends) - known.keys():
            problem = f"no backend is called {name!r}{suggest(name, known)}"
            raise suite.document.error(["backends"], problem)
        workers = self.config.workers.items()
        joining = [name for name, worker in workers if worker.device in (None, suite.device)]
        return list(dict.fromkeys([*suite.backends, *joining]))

    def _threads(
        self, wanted: Sequence[int], usable: int
    ) -> tuple[tuple[int, ...], tuple[int, ...], tuple[str, ...]]:
        """The counts to run, the profile's own as they fit this host, and what to say of that."""
        has = f"this host has {counted(usable, 'usable CPU')}"
        own = tuple(sorted({min(count, usable) for count in wanted}))
        if asked := self.config.threads:
            if max(asked) > usable:
                raise UserError(f"threads: {max(asked)} were asked for, but {has}")
            return tuple(sorted(set(asked))), own, ()
        notes = tuple(
            f"The profile asks for {count} threads, but {has}; those rows use {usable}."
            for count in wanted
            if count > usable
        )
        return own, own, notes


def _is_chosen(
    case: Case, coverage: str, patterns: Sequence[str] | None, issues: Sequence[int] | None
) -> bool:
    if issues and set(issues).isdisjoint(case.listing.issues):
        return False
    if patterns and case.listing.id in patterns:  # An exact id is wanted whatever its coverage.
        return True
    return coverage in ("full", case.coverage) and any(map(case.answers_to, patterns or ["*"]))


def _suites_like(patterns: Sequence[str]) -> list[str]:
    return [name for name in suite_files() if any(fnmatchcase(name, p) for p in patterns)]

"""Turns one configuration into requests."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

from .. import console
from ..catalog.cases import Case
from ..catalog.config import Config, Target
from ..catalog.spelling import unknown
from ..catalog.suites import Suite, load_suite, refuse_misnamed
from ..host.identity import secret, this_host, with_its_packages
from ..measure.specs import Machine, NodeSpec
from ..model.base import UserError
from ..model.manifest import Covered
from ..model.task import Device, Lane, Subject
from . import filters, machines
from .backends import Backends
from .request import Request
from .trials import trial_reasons


class Requests:
    """Answers for one configuration on this host or, on a `cluster`, on its nodes."""

    def __init__(self, config: Config, *, cluster: bool = False) -> None:
        self.config, self.cluster = config, cluster
        # A kit may meet another node each time, and goes on from the last if the two are alike.
        self.host = this_host(
            None if cluster else config.cpus, config.machine, node=config.standalone
        )
        if config.standalone:
            self.host = with_its_packages(self.host)
        self.salt = secret(config.machine)
        self._here = cache(
            partial(
                machines.this_machine, self.host, own_cpus=bool(config.cpus), node=config.standalone
            )
        )
        self.backends = Backends(config)
        self.suite = cache(lambda name: load_suite(name, config))
        self._names: set[str] = set()

    def with_keys(self, keys: Mapping[str, object]) -> "Requests":
        """The keys must not change what a suite holds, since the suites are not read again."""
        other = copy.copy(self)
        other.config = self.config.model_copy(update=keys)
        other.backends = Backends(other.config)
        return other

    def target(self, profile: str) -> Target:
        if problem := unknown("target profile", [profile], self.config.targets):
            raise UserError(problem)
        return self.config.targets[profile]

    def suites_of(self, profile: str) -> list[str]:
        return filters.suites_like(self.config, self.target(profile).suites)

    def select(self, profile: str, names: Sequence[str]) -> list[Request]:
        """A request per suite that still has cases and backends after filtering."""
        names = self.expand(profile, names)
        requests = [self.request(profile, name) for name in names]
        if chosen := [request for request in requests if request.cases and request.backends]:
            return chosen
        raise self.nothing_left(", ".join(names) or f"the profile {profile}")

    def expand(self, profile: str, patterns: Sequence[str]) -> list[str]:
        every = [name for name in self.suites_of(profile) if name not in self.config.skip]
        found: list[str] = []
        patterns = [pattern.lower() for pattern in patterns]
        for name in patterns:
            found += every if name == "all" else filters.suites_like(self.config, [name]) or [name]
        if "all" in patterns:
            refuse_misnamed()
        self.check_filters(found)
        return list(dict.fromkeys(found))

    def check_filters(self, names: Sequence[str]) -> None:
        config = self.config
        filtered = config.cases or config.exclude or config.backends or config.issue
        suites = [self.suite(name) for name in names if filtered or name in config.cases_of]
        filters.check_filters(config, suites)
        self._names |= filters.names_of(case for suite in suites for case in suite.cases)

    def readable(self, names: Iterable[str]) -> list[str]:
        """The suites that load. A typo in a suite that nobody named must not stop a search."""
        found = []
        for name in names:
            try:
                found.append(self.suite(name).name)
            except UserError as error:
                console.say(f"warning: {error}; that suite is left out")
        return found

    def nothing_left(self, what: str) -> UserError:
        return UserError(f"nothing in {what} fits the chosen cases, backends and coverage")

    def request(
        self, profile: str, name: str, *, backend: str | None = None, source: str | None = None
    ) -> Request:
        """For one side of a comparison, give its backend or its tenferro source."""
        config, target, suite = self.config, self.target(profile), self.suite(name)
        machine = self._machine_for(profile, suite)
        usable = machine.host.usable_cpus
        names, usual_backends = filters.chosen_backends(config, target, suite, backend, source)
        threads, notes = filters.chosen_threads(config, target, suite, usable)

        on_card = [name for name in names if config.all_backends()[name].needs_a_card]
        if on_card and machine.device != suite.device:
            notes.append(f"These run only on a GPU, and take no part: {', '.join(on_card)}.")
            names = [name for name in names if name not in on_card]
        cases = _runnable(filters.chosen_cases(config, target, suite, self._names), names, usable)
        names = [name for name in names if any(name not in case.absent for case in cases)]

        backends = tuple(self.backends.resolve(name, target, source) for name in names)
        notes += filters.unknown_routes(cases, backends)
        coverage = filters.chosen_coverage(config, target)
        covered = Covered(
            suite=suite.name, coverage=coverage, cases=len(cases), all_cases=len(suite.cases)
        )
        request = Request(
            profile,
            machine,
            suite,
            cases,
            backends,
            threads,
            tuple(notes),
            covered,
            label=config.name or "",
        )
        reasons = trial_reasons(request, config, target, usual_backends=usual_backends)
        return replace(request, trial=reasons)

    def _machine_for(self, profile: str, suite: Suite) -> Machine:
        """Refuses a suite that the profile is not for."""
        config, target = self.config, self.target(profile)
        listed = filters.suites_like(config, [*target.suites, *target.by_name])
        if suite.name not in listed and not suite.is_given_as_a_file:
            raise UserError(f"the profile {profile} does not list {suite.name} under its `suites`")
        return self.machine(profile, config.device or suite.device)

    def lane(self, subject: Subject, machine: Machine, threads: int) -> Lane:
        return Lane(subject=subject, host=machine.host.key, threads=threads, salt=self.salt)

    def machine(self, profile: str, device: Device) -> Machine:
        """Refuses a machine that the profile is not for."""
        config, target = self.config, self.target(profile)
        if self.cluster:
            node = NodeSpec(cpus=config.cpus, hardware=target.hardware, machine=config.machine)
            return machines.some_node(config.slurm_for(target), device, node)
        machines.check_hardware(profile, target.hardware, self._here(device))
        return self._here(device)


def _runnable(cases: Sequence[Case], backends: Sequence[str], usable: int) -> tuple[Case, ...]:
    """The cases that at least one of the backends takes part in."""
    found = tuple(case for case in cases if not case.absent.issuperset(backends))
    if wide := next((case for case in found if (case.threads or 1) > usable), None):
        raise UserError(
            f"{wide.listing.id} needs {wide.threads} threads, and this host has {usable} usable"
        )
    return found

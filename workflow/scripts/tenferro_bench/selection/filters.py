"""The settings that choose among a suite's cases, backends and thread counts."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from .. import console
from ..build.adapters import shipped_routes
from ..catalog.cases import Case
from ..catalog.config import Config, Target
from ..catalog.spelling import suggest, unknown
from ..catalog.suites import Suite, suite_files
from ..model.base import UserError
from ..model.listing import base_route, exactly, patterns_in
from ..model.text import counted
from .backends import ResolvedBackend


def check_filters(config: Config, suites: Sequence[Suite]) -> None:
    """Refuses a word that selects nothing in any of these suites, since it must be a typo."""
    for key in ("skip", "cases_of", "values"):
        if problem := unknown("suite", getattr(config, key), suite_files(config.suite_files)):
            raise UserError(f"{key}: {problem}")
    for suite in suites:
        if typo := _unmatched(config.cases_of.get(suite.name, ()), suite.cases):
            raise UserError(f"cases_of: no case matches {typo!r}")
    cases = [case for suite in suites for case in suite.cases]
    for key in ("cases", "exclude"):
        if typo := _unmatched(getattr(config, key) or (), cases):
            hint = suggest(typo, {c.listing.id for c in cases}) or "; `list SUITE` shows the ids"
            if key == "cases":
                raise UserError(f"{key}: no case matches {typo!r}{hint}")
            # The config may leave out a case of another suite.
            console.say(f"warning: {key}: no case matches {typo!r}{hint}")
    issues = {issue for case in cases for issue in case.listing.issues}
    if others := set(config.issue or ()) - issues:
        listed = ", ".join(map(str, sorted(issues))) or "none"
        raise UserError(f"issue: these suites have no case for {min(others)}; they have {listed}")
    offered = {name for suite in suites for name in offered_backends(config, suite)}
    if absent := set(config.backends or ()) - offered:
        name = min(absent)
        raise UserError(f"backends: these suites have no {name!r}{suggest(name, offered)}")


def _unmatched(typed: Sequence[str], cases: Sequence[Case]) -> str | None:
    patterns = patterns_in(typed, names_of(cases)) if typed else []
    return next(
        (p for p in patterns if not any(case.listing.answers_to(p) for case in cases)), None
    )


def names_of(cases: Iterable[Case]) -> set[str]:
    """The cases' ids, and the names of their instances."""
    names = set()
    for case in cases:
        names.add(case.listing.id)
        if case.instance:
            names.add(case.listing.labels.operation)
    return names


def chosen_coverage(config: Config, target: Target) -> str:
    """An issue's diagnostics are part of its numbers."""
    return config.coverage or ("full" if config.issue else target.coverage)


def chosen_cases(config: Config, target: Target, suite: Suite, others: set[str]) -> list[Case]:
    """`others` are the names in the other suites that were asked for."""
    coverage = chosen_coverage(config, target)
    typed = config.cases_of.get(suite.name) or config.cases
    patterns = set(patterns_in(typed, others | names_of(suite.cases))) if typed else set()
    excluded = patterns_in(config.exclude, others | names_of(suite.cases)) if config.exclude else []

    def is_chosen(case: Case) -> bool:
        if any(map(case.listing.answers_to, excluded)):
            return False
        if config.issue and set(config.issue).isdisjoint({*case.listing.issues} - {*case.borrowed}):
            return False
        if exactly(case.listing.id) in patterns:  # An exact id is wanted at any coverage.
            return True
        return coverage in ("full", case.coverage) and any(
            map(case.listing.answers_to, patterns or ["*"])
        )

    return list(filter(is_chosen, suite.cases))


def offered_backends(config: Config, suite: Suite) -> list[str]:
    """The suite's own, and then the user's workers."""
    if problem := unknown("backend", suite.backends, config.all_backends()):
        raise suite.document.error(["backends"], problem)
    joining = [name for name, own in config.workers.items() if own.device in (None, suite.device)]
    return list(dict.fromkeys([*suite.backends, *joining]))


def chosen_backends(
    config: Config, target: Target, suite: Suite, backend: str | None, source: str | None
) -> tuple[list[str], bool]:
    """Their names, and whether they are those that the profile publishes."""
    offered = offered_backends(config, suite)
    usual = [name for name in offered if name in (target.backends or suite.backends)]
    chosen = [name for name in offered if name in (config.backends or [*usual, *config.workers])]
    if backend:
        chosen = [backend]
        usual = [] if backend in config.workers else [backend]
    elif source:
        chosen = list(filter(config.follows_pin, chosen))
        usual = list(filter(config.follows_pin, usual))
    known = config.all_backends()
    if unfit := [name for name in chosen if known[name].device not in (None, suite.device)]:
        raise UserError(
            f"{unfit[0]} is not a backend for {suite.device}, the device of {suite.name}"
        )
    return chosen, chosen == usual


def unknown_routes(cases: Sequence[Case], backends: Sequence[ResolvedBackend]) -> list[str]:
    """A warning for each route that no shipped backend has.

    There is none if the user's own worker or adapter takes part, since it may have any route.
    """
    typed = {base_route(case.listing.route) for case in cases if case.listing.route}
    if not typed or not all(backend.is_shipped for backend in backends):
        return []
    known = shipped_routes()
    return [
        f"warning: no shipped backend has the route {name!r}. They have {', '.join(known)}."
        for name in sorted(typed - set(known))
    ]


def usual_threads(target: Target, suite: Suite, usable: int) -> tuple[int, ...]:
    """The counts that the profile publishes, as they fit a host with so many usable CPUs."""
    return tuple(sorted({min(count, usable) for count in suite.threads or target.threads}))


def chosen_threads(
    config: Config, target: Target, suite: Suite, usable: int
) -> tuple[tuple[int, ...], list[str]]:
    """The counts to run, and a note on each that had to be lowered."""
    has = f"this host has {counted(usable, 'usable CPU')}"
    if config.threads:
        if max(config.threads) > usable:
            raise UserError(f"threads: {max(config.threads)} were asked for, but {has}")
        return tuple(sorted(set(config.threads))), []
    notes = [
        f"The profile asks for {count} threads, but {has}; those rows use {usable}."
        for count in suite.threads or target.threads
        if count > usable
    ]
    return usual_threads(target, suite, usable), notes


def suites_like(config: Config, patterns: Sequence[str]) -> list[str]:
    known = suite_files(config.suite_files)
    return [name for name in known if any(fnmatchcase(name, pattern) for pattern in patterns)]

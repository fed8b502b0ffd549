"""The settings that choose among a suite's cases, backends and thread counts."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase

from ..catalog.cases import Case
from ..catalog.config import Config, Target
from ..catalog.spelling import suggest, unknown
from ..catalog.suites import Suite, suite_files
from ..model.base import UserError
from ..views.text import counted


def check_filters(config: Config, load: Callable[[str], Suite], names: Iterable[str]) -> None:
    """Refuses a word that selects nothing in any of these suites, since it must be a typo."""
    for key in ("skip", "cases_of", "values"):
        if problem := unknown("suite", getattr(config, key), suite_files(config.suite_files)):
            raise UserError(f"{key}: {problem}")
    chosen = [case for name in config.cases_of for case in load(name).cases]
    if typo := _unmatched(itertools.chain(*config.cases_of.values()), chosen):
        raise UserError(f"cases_of: no case matches {typo!r}")
    if not (config.cases or config.backends or config.issue):
        return
    suites = list(map(load, names))
    cases = [case for suite in suites for case in suite.cases]
    if typo := _unmatched(config.cases or (), cases):
        hint = suggest(typo, {case.listing.id for case in cases}) or "; `list SUITE` shows the ids"
        raise UserError(f"cases: no case matches {typo!r}{hint}")
    issues = {issue for case in cases for issue in case.listing.issues}
    if others := set(config.issue or ()) - issues:
        listed = ", ".join(map(str, sorted(issues))) or "none"
        raise UserError(f"issue: these suites have no case for {min(others)}; they have {listed}")
    offered = {name for suite in suites for name in offered_backends(config, suite)}
    if absent := set(config.backends or ()) - offered:
        name = min(absent)
        raise UserError(f"backends: these suites have no {name!r}{suggest(name, offered)}")


def _unmatched(patterns: Iterable[str], cases: Sequence[Case]) -> str | None:
    return next((p for p in patterns if not any(case.answers_to(p) for case in cases)), None)


def chosen_cases(config: Config, target: Target, suite: Suite) -> list[Case]:
    # An issue's diagnostics are part of its numbers.
    coverage = config.coverage or ("full" if config.issue else target.coverage)
    patterns = config.cases_of.get(suite.name) or config.cases

    def is_chosen(case: Case) -> bool:
        if config.issue and set(config.issue).isdisjoint(case.listing.issues):
            return False
        if patterns and case.listing.id in patterns:  # An exact id is wanted at any coverage.
            return True
        return coverage in ("full", case.coverage) and any(map(case.answers_to, patterns or ["*"]))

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
        chosen, usual = [backend], [] if backend in config.workers else [backend]
    elif source:
        chosen, usual = (list(filter(config.follows_pin, names)) for names in (chosen, usual))
    known = config.all_backends()
    if unfit := [name for name in chosen if known[name].device not in (None, suite.device)]:
        raise UserError(
            f"{unfit[0]} is not a backend for {suite.device}, the device of {suite.name}"
        )
    return chosen, chosen == usual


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

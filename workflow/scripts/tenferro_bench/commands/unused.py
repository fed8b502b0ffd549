"""Refuses a flag that would have no effect.

A config file's keys are not refused, since they may be meant for other commands.
"""

from collections.abc import Iterator, Mapping, Sequence

from ..catalog.config import Config
from ..catalog.suites import load_suite
from ..model.base import UserError
from ..selection.pairing import Pairing
from ..selection.request import Request
from .flags import spelt


def refuse_in_run(typed: Sequence[str], config: Config, requests: Sequence[Request]) -> None:
    names = {each.name for request in requests for each in request.backends}
    reasons = dict(_of_the_cases(config, requests))
    if not any(map(config.follows_pin, names)):
        reasons["tenferro"] = "none of the chosen backends is a build of it"
    reasons |= _of_backends(config, names)
    if not config.paired:
        reasons["precision"] = "it is for --paired"
    if not (config.paired or config.standalone):
        reasons["budget_s"] = "it is for --paired or --standalone"
    if all(len(request.backends) < 2 for request in requests):
        reasons["paired"] = "no chosen suite has two backends"
    if any(request.matrix for request in requests):
        reasons["paired"] = "each row of a matrix has a process to itself"
        reasons["budget_s"] = "a matrix is measured whole"
    if config.effort == "check":
        of_timing = ["samples", "warmups", "wait_s", "retry_disturbed", "paired"]
        reasons |= dict.fromkeys(of_timing, "--effort check times nothing")
    _refuse(typed, reasons)


def refuse_in_comparison(typed: Sequence[str], config: Config, pairing: Pairing) -> None:
    names = {each.name for suite in pairing.suites for match in suite.matches for each in match}
    if config.reference:
        names.add(config.reference)
    reasons = dict(_of_the_cases(config, [suite.request for suite in pairing.suites]))
    reasons |= _of_backends(config, names)
    reasons["no_default_features"] = "it is for --bench"
    if all(side.backend for side in pairing.sides):
        reasons["backends"] = "the sides name their backends"
        if not any(map(config.follows_pin, names)):
            reasons["tenferro"] = "neither side is a build of it"
    _refuse(typed, reasons)


def refuse_with_benches(typed: Sequence[str]) -> None:
    of_suites = [
        "backends",
        "coverage",
        "device",
        "fresh_backends",
        "instances",
        "issue",
        "patterns",
        "reduced",
        "reference",
    ]
    reasons = dict.fromkeys(of_suites, "it is for suites, and --bench takes none")
    _refuse(typed, reasons | {"threads": "a bench chooses its own threads"})


def _of_backends(config: Config, names: set[str]) -> dict[str, str]:
    backends, reasons = (config.all_backends()[name] for name in names), {}
    builds = (backend for backend in backends if not (backend.command or backend.library))
    if not any("blas" in (backend.features or ["blas"]) for backend in builds):
        reasons["features"] = "none of the chosen backends is a build that takes them"
    if absent := set(config.fresh_backends) - names:
        reasons["fresh_backends"] = f"{min(absent)} is not among the chosen backends"
    return reasons


def _of_the_cases(config: Config, requests: Sequence[Request]) -> Iterator[tuple[str, str]]:
    cases = [case for request in requests for case in request.cases]
    if not any(case.instance for case in cases):
        yield "instances", "none of the chosen cases is an einsum instance"
    if not any(case.added for case in cases):
        yield "patterns", "none of the chosen cases comes from that file"
    usual = config.model_copy(update={"reduced": False})
    suites = (request.suite for request in requests if config.reduced)
    if all(suite.cases == load_suite(suite.name, usual).cases for suite in suites):
        yield "reduced", "none of the chosen suites has reduced sizes"
    if all(case.threads and case.threads not in (config.threads or ()) for case in cases):
        yield "threads", "each of the chosen cases has a thread count of its own"


def _refuse(typed: Sequence[str], reasons: Mapping[str, str]) -> None:
    if unused := [flag for flag in typed if flag in reasons]:
        raise UserError(f"{spelt(unused[0])} would have no effect, because {reasons[unused[0]]}")

"""Whose unit tests were asked for."""

from dataclasses import dataclass

from ..model.base import UserError
from ..model.reports import Report
from ..selection.backends import ResolvedBackend
from ..selection.requests import Requests
from ..selection.sides import side_of


@dataclass(frozen=True)
class Tested:
    report: Report
    backend: ResolvedBackend
    command: tuple[str, ...]
    """Empty if the config names none."""
    trial: tuple[str, ...] = ()


def tested(requests: Requests, profile: str, typed: str, *, trial: bool) -> Tested:
    config, side = requests.config, side_of(typed, requests.config)
    name = side.backend or next(filter(config.follows_pin, config.all_backends()), None)
    if name is None:
        raise UserError(f"no backend is a build of tenferro, so {typed} has no unit tests to run")
    backend = requests.backends.resolve(name, requests.target(profile), side.source)
    usual = config.rust.unit_tests if backend.recipe else ()
    report = Report("unit-tests", profile, side.label, trial=trial, label=config.name or "")
    return Tested(report, backend, config.all_backends()[name].unit_tests or usual)

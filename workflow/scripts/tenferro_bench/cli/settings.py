"""What a command was told: by its flags, by variables and by config files."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from .. import console
from ..catalog.config import Config, load_config, merged
from ..catalog.suites import is_suite_file, name_of_file
from ..model.base import ExitStatus, UserError
from ..model.places import LOCAL_PROFILE
from ..model.reports import Kind, Report
from ..report.terminal import announce
from ..selection.pairing import Pairing, pair_up
from ..selection.requests import Requests
from ..views.text import one_line
from . import engine, options, results, unused, variables
from .options import Flags


class Settings:
    def __init__(self, flags: Flags, suites: Sequence[str] | None = None, **defaults: str) -> None:
        """`defaults` are the command's own, for flags that were not given."""
        keys = options.given(flags)
        self.dry: bool = keys.pop("dry_run", False)
        self.csv: Path | None = keys.pop("csv", None)
        config_files, slurm = keys.pop("config_files", []), keys.pop("slurm", False)
        self.typed = list(keys)
        results.check_csv(self.csv)
        self.suites, suite_files = _suites_and_files(suites or ["all"])

        unset = [key for key in flags if key not in keys and key not in defaults]
        layers = variables.in_effect(os.environ, unset, self.suites if suites is not None else [])
        for layer in layers:
            ((key, value),) = layer.content.items()
            console.say(one_line(f"{layer.origin} sets {key} to {json.dumps(value)}"))
        keys = {**defaults, **keys, **({"suite_files": suite_files} if suite_files else {})}
        target = keys.pop("target", None) or merged(layers).get("target", LOCAL_PROFILE)
        self.target: str = target.lower()
        layers = [layer for layer in layers if "target" not in layer.content]
        self.requests = Requests(load_config(config_files, keys, layers), cluster=slurm)

    @property
    def config(self) -> Config:
        return self.requests.config

    def update(self, **keys: object) -> None:
        self.requests = Requests(self.config.model_copy(update=keys), cluster=self.requests.cluster)

    def pair_up(self, kind: Kind, baseline: str, candidate: str) -> Pairing:
        self.update(baseline=baseline, candidate=candidate)
        pairing = pair_up(self.requests, kind, self.target, (baseline, candidate), self.suites)
        unused.refuse_in_comparison(self.typed, self.config, pairing)
        return pairing

    def make(self, reports: Sequence[Report]) -> ExitStatus:
        """Makes the reports, and says how they came out."""
        engine.make(self.requests, reports, dry=self.dry)
        return ExitStatus.OK if self.dry else announce(reports, strict=self.config.strict)

    def print_paths(self, reports: Sequence[Report]) -> None:
        results.print_paths(reports, None if self.dry else self.csv)


def required(suites: list[str] | None, flags: Flags) -> list[str]:
    if not (suites or flags["issue"]):
        raise UserError("name a suite, such as cpu/small_work or `all`, or give --issue")
    return suites or ["all"]


def _suites_and_files(typed: Sequence[str]) -> tuple[list[str], list[Path]]:
    """The suites' names, and the files among them."""
    words: list[str] = []
    for text in typed:
        words += [text] if os.path.isfile(text) else filter(None, map(str.strip, text.split(",")))  # noqa: PTH113
    files = {word: Path(word).expanduser() for word in words if is_suite_file(Path(word))}
    return [name_of_file(files[w]) if w in files else w for w in words], list(files.values())

"""What a command was told: by its flags, by variables and by config files."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from .. import console
from ..catalog.config import load_config, merged
from ..catalog.files import Document
from ..jobs.request import Requests
from ..model.base import ExitStatus
from ..model.places import LOCAL_PROFILE
from ..report.text import one_line
from . import engine, options, variables


class Settings:
    def __init__(
        self,
        files: Sequence[Path] | None,
        suites: Sequence[str] = (),
        *,
        slurm: bool = False,
        **flags: object,
    ) -> None:
        """A flag that is None was not given, and a variable may stand in for it."""
        unset = [key for key, value in flags.items() if value is None]
        layers = variables.in_effect(os.environ, unset, suites)
        for layer in layers:
            ((key, value),) = layer.content.items()
            console.say(one_line(f"{layer.origin} sets {key} to {json.dumps(value)}"))
        given = options.given(**flags)
        self.typed = dict(given)
        self.flags = merged([*layers, Document(None, given)])
        self.target: str = self.flags.pop("target", LOCAL_PROFILE).lower()
        self._files = files or []
        given.pop("target", None)
        keys = [layer for layer in layers if "target" not in layer.content]
        self.requests = Requests(load_config(self._files, given, keys), cluster=slurm)

    def make(self, reports: Sequence[Path], *, dry: bool = False) -> ExitStatus:
        """If all is not well, the workflow has announced the reports."""
        return engine.make(reports, self._files, self.flags, dry=dry, slurm=self.requests.cluster)

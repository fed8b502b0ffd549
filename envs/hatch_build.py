"""Tells a wheel which commit it was made from, since every run that it stores names that."""

import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CommitStamp(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        place = "COMMIT" if self.target_name == "sdist" else "tenferro_bench/bundled/COMMIT"
        if (of_an_sdist := Path(self.root, "COMMIT")).exists():
            build_data["force_include"][str(of_an_sdist)] = place
        if version == "editable" or not Path(self.root, ".git").exists():
            return
        describe = ["git", "describe", "--always", "--abbrev=40", "--exclude=*", "--dirty=+"]
        with suppress(OSError, subprocess.CalledProcessError):
            commit = subprocess.check_output(describe, cwd=self.root).strip()
            self._folder = tempfile.TemporaryDirectory()
            (stamp := Path(self._folder.name, "COMMIT")).write_bytes(commit)
            build_data["force_include"][str(stamp)] = place

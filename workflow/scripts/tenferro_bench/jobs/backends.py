"""Turns a backend's entry in the config into what is run, and the subject that it stands for."""

import os
import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..catalog.config import Backend, Config, Target
from ..model.base import UserError
from ..model.fingerprint import file_fingerprint, fingerprint, folder_fingerprints
from ..model.task import Subject
from ..provision import sources
from ..provision.recipe import Recipe, code_fingerprints, find_adapter
from ..provision.toolchain import find_toolchain


@dataclass(frozen=True)
class Participant:
    """A backend, resolved: it has either a command or the recipe of its build."""

    name: str
    subject: Subject
    env: dict[str, str]
    command: tuple[str, ...] = ()
    recipe: Recipe | None = None

    def departures(self) -> list[str]:
        """Why its rows may not be published."""
        if self.recipe is None:
            return []
        faults = {
            "has uncommitted edits": self.recipe.resolved.source.edits is not None,
            "has patched crates": bool(self.recipe.patches),
            "is an unoptimised build": not self.recipe.optimised,
        }
        return [f"{self.name} {fault}" for fault, holds in faults.items() if holds]


# A branch may move and files may change. One process sees one state of a source.
resolve_once = cache(sources.resolve)


class Backends:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._resolved: dict[tuple[str, tuple[str, ...]], Participant] = {}

    def participant(self, name: str, target: Target) -> Participant:
        config, backend = self._config, self._config.all_backends()[name]
        features = tuple(sorted(set(backend.features or config.features or target.features)))
        if (name, features) not in self._resolved:
            env = config.env | backend.env
            if backend.command:
                found = Participant(
                    name, _command_subject(name, backend, env), env, backend.command
                )
            else:
                recipe = self._recipe(backend, features, env)
                found = Participant(name, recipe.subject, env, recipe=recipe)
            self._resolved[name, features] = found
        return self._resolved[name, features]

    def _recipe(self, backend: Backend, features: tuple[str, ...], env: dict[str, str]) -> Recipe:
        config, rust = self._config, self._config.rust
        adapter = find_adapter(rust.adapter, features)
        patches = {crate: folder.expanduser().resolve() for crate, folder in rust.patches.items()}

        def recipe(*, optimised: bool) -> Recipe:
            return Recipe(
                resolved=resolve_once(backend.tenferro or config.tenferro),
                features=features,
                optimised=optimised,
                toolchain=find_toolchain(rust.toolchain),
                flags=rust.flags,
                patches=patches,
                env=env,
                adapter=adapter,
                code=code_fingerprints(adapter, patches),
            )

        chosen = recipe(optimised=rust.optimised is not False)
        if rust.optimised is None and config.effort == "check" and not chosen.built:
            return recipe(optimised=False)  # It will do for a check, and takes far less time.
        return chosen


def _command_subject(name: str, backend: Backend, env: dict[str, str]) -> Subject:
    """The program, its script and what the user lists. Other arguments may be files it writes."""
    program = shutil.which(backend.command[0])
    script = next(filter(os.path.isfile, backend.command[1:]), None)
    contents: list[object] = [file_fingerprint(Path(file)) for file in (program, script) if file]
    for path in backend.watch:
        if not path.exists():
            raise UserError(f"the backend {name} watches {path}, which does not exist")
        contents.append(folder_fingerprints(path) if path.is_dir() else file_fingerprint(path))
    return Subject(core=fingerprint(backend.command, program, contents, env))

"""Compiles an adapter, without those of its families that do not fit the source."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, BinaryIO

from ..console import Progress
from .adapters import family_of
from .build_directory import BuildDirectory
from .cargo import CompileError, rendered
from .cargo_settings import debug_info_options


class AdapterError(CompileError):
    """The source compiles, and the adapter does not compile against it."""


def compile_worker(
    directory: BuildDirectory, log: BinaryIO, env: Mapping[str, str]
) -> dict[str, str]:
    """Returns the families that were left out, with the compiler's messages."""
    broken: dict[str, str] = {}
    # The compiler stops at the first stage with errors, so one pass may not show them all.
    while errors := _build(directory, log, env):
        if shared := [error for error in errors if _family_at_fault(error) in (None, *broken)]:
            raise AdapterError(rendered(shared[0]))
        for error in reversed(errors):
            broken[str(_family_at_fault(error))] = rendered(error)
        for family in broken:
            directory.leave_out(family)
    return broken


def _family_at_fault(error: Mapping[str, Any]) -> str | None:
    span = next(span for span in error["message"]["spans"] if span["is_primary"])
    while span["expansion"]:  # A macro is at fault where it is used.
        span = span["expansion"]["span"]
    return family_of(span["file_name"])


def _build(
    directory: BuildDirectory, log: BinaryIO, env: Mapping[str, str]
) -> list[dict[str, Any]]:
    """The errors in the adapter's own code. Any other failure raises CompileError."""
    recipe, cargo = directory.recipe, directory.cargo
    title = f"Building tenferro {recipe.resolved.source.describe()}"
    progress = Progress(title, len(directory.crates()), ticking=True)
    arguments = ["build", "--bin", "worker", "--profile", recipe.profile]
    arguments += debug_info_options(directory.lock, recipe.profile, recipe.debug_info)
    errors = replace(cargo, env={**cargo.env, **env}).compile(arguments, log, progress).errors
    ours = [e for e in errors if e["target"]["name"] == "worker" and e["message"]["spans"]]
    if errors and not ours:
        raise CompileError(rendered(errors[0]))
    return ours

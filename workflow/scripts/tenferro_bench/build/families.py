"""Compiles an adapter, without those of its families that do not fit the source."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, BinaryIO

from ..console import Progress
from .adapters import family_of
from .build_directory import BuildDirectory
from .cargo import Compiled, CompileError, rendered
from .cargo_settings import debug_info_options


class AdapterError(CompileError):
    """The source compiles, and the adapter does not compile against it."""


def compile_worker(
    directory: BuildDirectory, log: BinaryIO, env: Mapping[str, str]
) -> tuple[Compiled, dict[str, str]]:
    """Also returns the families that were left out, with the compiler's messages."""
    broken: dict[str, str] = {}
    # The compiler stops at the first stage with errors, so one pass may not show them all.
    while errors := (compiled := _build(directory, log, env)).errors:
        if shared := [error for error in errors if _family_at_fault(error) in (None, *broken)]:
            raise AdapterError(rendered(shared[0]))
        for error in reversed(errors):
            broken[str(_family_at_fault(error))] = rendered(error)
        for family in broken:
            directory.leave_out(family)
    return compiled, broken


def _family_at_fault(error: Mapping[str, Any]) -> str | None:
    span = next(span for span in error["message"]["spans"] if span["is_primary"])
    while span["expansion"]:  # A macro is at fault where it is used.
        span = span["expansion"]["span"]
    return family_of(span["file_name"])


def _build(directory: BuildDirectory, log: BinaryIO, env: Mapping[str, str]) -> Compiled:
    """Its errors are those in the adapter's own code. Any other failure raises CompileError."""
    recipe, cargo = directory.recipe, directory.cargo
    title = f"Building tenferro {recipe.resolved.source.describe()}"
    progress = Progress(title, len(directory.crates()), ticking=True)
    arguments = ["build", "--bin", "worker", "--profile", recipe.profile]
    arguments += debug_info_options(directory.lock, recipe.profile, recipe.debug_info)
    compiled = cargo.with_variables(env).compile(arguments, log, progress)
    ours = [e for e in compiled.errors if e["target"]["name"] == "worker" and e["message"]["spans"]]
    if compiled.errors and not ours:
        raise CompileError(rendered(compiled.errors[0]))
    return replace(compiled, errors=ours)

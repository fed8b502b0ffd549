"""Makes a tenferro worker in the cache."""

import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from ..host import disk
from ..model.base import Unavailable, UserError
from ..model.fingerprint import file_fingerprint
from ..model.places import drafted, write_atomically
from ..model.run import NO_ADAPTER_FITS, Build
from . import link_orders
from .build_directory import BuildDirectory
from .cargo import Compiled, CompileError
from .cargo_settings import tool_environment
from .families import AdapterError, compile_worker
from .recipe import Recipe, cached_build
from .shared_folder import hold_build_directory
from .toolchain import Toolchain

NO_ADAPTER_NEEDED = (
    "`compare BASE CANDIDATE --bench NAME` needs no adapter: it times the source's own "
    "criterion benches."
)


def require_linker() -> None:
    """macOS has a `cc` without Xcode's tools too, which only offers to install them."""
    if sys.platform == "darwin":
        if subprocess.run(["/usr/bin/xcode-select", "-p"], capture_output=True).returncode:
            raise Unavailable("Rust needs a C linker. Run `xcode-select --install`.")
    elif not shutil.which("cc"):
        raise Unavailable("Rust needs a C linker, and there is no `cc`. Install build-essential.")


def clear_the_host(toolchain: Toolchain, flags: Sequence[str], folder: Path, message: str) -> None:
    """After a build has failed with this message. Raises if an empty program fails too."""
    disk.require_room(folder, message)
    with tempfile.TemporaryDirectory() as scratch:
        for own in dict.fromkeys([(), tuple(flags)]):
            done = subprocess.run(
                [toolchain.bin / "rustc", "-", *own, "--out-dir", scratch],
                input=b"fn main() {}",
                env=tool_environment(toolchain, folder, online=False),
                capture_output=True,
            )
            if done.returncode:
                said = f"not even an empty program builds: {done.stderr.decode(errors='replace')}"
                raise UserError(f"rust.flags: {said}") if own else Unavailable(f"here, {said}")


def build(recipe: Recipe, log: BinaryIO) -> Recipe:
    """Returns the recipe with the adapter that compiled.

    A version number does not say which API a checkout has. Only the compiler can.
    Raises Unavailable or CompileError, and then leaves nothing that passes as a build.
    """
    refusals: list[tuple[Recipe, CompileError | UserError]] = []
    while True:
        try:
            _make(recipe, log)
            break
        except (CompileError, UserError) as error:
            clear_the_host(recipe.toolchain, recipe.flags, recipe.build_directory, str(error))
            log.write(f"The adapter {recipe.adapter.name} does not fit: {error}\n".encode())
            refusals.append((recipe, error))
        if not recipe.fallbacks:
            # An adapter that got as far as the compiler is the one that was meant.
            errors = [error for _, error in refusals]
            first = min(errors, key=lambda error: isinstance(error, UserError))
            if isinstance(first, AdapterError):
                raise CompileError(f"{NO_ADAPTER_FITS}. {NO_ADAPTER_NEEDED}\n{first}")
            raise first
        recipe = recipe.with_fallback()
    for refused, reason in refusals:
        write_atomically(refused.misfit_note, str(reason))
    return recipe


def record_of(recipe: Recipe) -> Build:
    """The record of a finished build."""
    made = Build.model_validate_json((recipe.folder / "build.json").read_bytes())
    # One commit has one build, whichever clone or URL it was first asked for by.
    asked = recipe.resolved.source
    return made if asked.release else made.model_copy(update={"source": asked})


def keep_worker(executable: Path, folder: Path) -> None:
    shutil.copy(executable, folder / "worker")
    (folder / "worker.hash").write_text(file_fingerprint(executable), encoding="utf-8")


def hash_of(worker: Path) -> str:
    """The fingerprint of its bytes, as it was built."""
    return worker.with_suffix(".hash").read_text(encoding="utf-8")


def is_intact(worker: Path) -> bool:
    with suppress(FileNotFoundError):
        return file_fingerprint(worker) == hash_of(worker)
    return False


def locked_crates(key: str) -> dict[str, str]:
    """The versions in a build's lock file, by crate."""
    return versions_in((cached_build(key) / "Cargo.lock").read_text(encoding="utf-8"))


def moved_crates(
    before: Mapping[str, str], after: Mapping[str, str]
) -> dict[str, tuple[str | None, str | None]]:
    names = sorted({*before, *after}) if before and after else []
    return {n: (before.get(n), after.get(n)) for n in names if before.get(n) != after.get(n)}


def versions_in(lock: str) -> dict[str, str]:
    versions: dict[str, list[str]] = {}
    for crate in tomllib.loads(lock).get("package", ()):
        commit = crate.get("source", "#(path)").partition("#")[2][:12]
        versions.setdefault(crate["name"], []).append(f"{crate['version']} {commit}".strip())
    return {name: ", ".join(found) for name, found in versions.items()}


def _make(recipe: Recipe, log: BinaryIO) -> None:
    if is_intact(recipe.worker):
        return
    require_linker()
    with hold_build_directory(recipe.build_directory):
        if is_intact(recipe.worker):  # Another command has built it while this one waited.
            return
        with drafted(recipe.folder, replacing=True, name=recipe.build_directory.name[:8]) as draft:
            _compile_into(draft, BuildDirectory(recipe), log)


def _compile_into(folder: Path, build_directory: BuildDirectory, log: BinaryIO) -> None:
    recipe, source = build_directory.recipe, build_directory.prepare()
    keep_link = recipe.optimised and recipe.debug_info is None

    def compile_in(directory: BuildDirectory) -> tuple[Compiled, dict[str, str]]:
        env = link_orders.recording(directory.package / "src/main.rs", folder, keep_link=keep_link)
        return compile_worker(directory, log, env | {"BENCH_BIN": "worker"})

    shared, output = build_directory.shared, build_directory.output
    with shared.noting_reads() as known:
        compiled, broken = compile_in(build_directory)
        known |= compiled.sources(build_directory.package)
    if shared.is_named_in(output):
        # It is built where it will stay, and goes there again with the draft.
        apart = BuildDirectory(recipe, recipe.folder.resolve() / "own")
        apart.prepare()
        for _ in shared.attempts_apart(compiled, apart.top / "target"):
            compile_in(apart)
            if not shared.is_named_in(apart.output):
                break
        output = apart.top.rename(folder / "own") / apart.output.relative_to(apart.top)
    found = {
        "broken": broken,
        "adapter": recipe.adapter.name,
        "source": source,
        "rustc": recipe.toolchain.version(),
        "linker": _linker_of(recipe),
        "lock": file_fingerprint(build_directory.lock),
    }
    keep_worker(output, folder)
    shutil.copy(build_directory.lock, folder)
    record = recipe.provenance().model_copy(update=found).model_dump_json()
    (folder / "build.json").write_text(record, encoding="utf-8")
    link_orders.keep_link_inputs(folder, recipe.toolchain)


def _linker_of(recipe: Recipe) -> str | None:
    """Cargo prefers the linker of the host's own target to one under a `cfg(...)` condition."""
    conditional = (linker for name, linker in recipe.linkers.items() if name.startswith("cfg("))
    own = recipe.linkers.get(recipe.toolchain.host()) if recipe.linkers else None
    return own or next(conditional, None)

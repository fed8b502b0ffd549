"""Makes a tenferro worker in the cache."""

import shutil
import tempfile
import tomllib
from pathlib import Path
from typing import BinaryIO

from ..model.base import UserError
from ..model.fingerprint import file_fingerprint
from ..model.run import Build
from . import layouts
from .cargo import compile_worker
from .environments import Unavailable
from .recipe import Recipe, build_folder
from .workshop import SOURCE_LOCK, CompileError, Workshop

NO_LINKER = (
    "Rust needs a C linker, and there is no `cc`. "
    "Install build-essential, or on macOS run `xcode-select --install`."
)


def build(recipe: Recipe, log: BinaryIO) -> Build:
    """Raises Unavailable or CompileError, and then leaves nothing that passes as a build."""
    if not recipe.worker.exists():
        _make_with_any_adapter(recipe, log)
    made = Build.model_validate_json((recipe.folder / "build.json").read_bytes())
    # One commit has one build, whichever clone or URL it was first asked for by.
    source = made.source.model_copy(update={"origin": recipe.resolved.source.origin})
    return made.model_copy(update={"source": source})


def locked_crates(key: str) -> dict[str, str]:
    """The versions in a build's lock file, by crate."""
    lock = tomllib.loads((build_folder(key) / "Cargo.lock").read_text(encoding="utf-8"))
    versions: dict[str, list[str]] = {}
    for crate in lock["package"]:
        commit = crate.get("source", "").partition("#")[2][:12]
        versions.setdefault(crate["name"], []).append(f"{crate['version']} {commit}".strip())
    return {name: ", ".join(found) for name, found in versions.items()}


def _make_with_any_adapter(recipe: Recipe, log: BinaryIO) -> None:
    """A version number does not say which API a checkout has. Only the compiler can."""
    if not shutil.which("cc"):
        raise Unavailable(NO_LINKER)
    refusals: list[Exception] = []
    for adapter in recipe.adapters:
        try:
            return _make(Workshop(recipe, adapter), log)
        except (CompileError, UserError) as error:
            log.write(f"The adapter {adapter.name} does not fit: {error}\n".encode())
            refusals.append(error)
    # An adapter that got as far as the compiler is the one that was meant.
    raise min(refusals, key=lambda error: isinstance(error, UserError))


def _make(workshop: Workshop, log: BinaryIO) -> None:
    recipe = workshop.recipe
    source = workshop.prepare()
    recipe.folder.parent.mkdir(parents=True, exist_ok=True)
    for abandoned in recipe.folder.parent.glob(".draft-*"):
        shutil.rmtree(abandoned)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=recipe.folder.parent) as scratch:
        draft, inputs = Path(scratch, "build"), Path(scratch, "link.tar")
        shuffling = layouts.record_link(workshop, inputs) if recipe.shuffled else {}
        found = {
            "broken": compile_worker(workshop, log, shuffling),
            "adapter": workshop.adapter.name,
            "source": source,
            "rustc": recipe.toolchain.version(),
            "lock": file_fingerprint(workshop.lock),
        }
        draft.mkdir()
        shutil.copy(recipe.cargo_output, draft / "worker")
        shutil.copy(workshop.lock, draft)
        (draft / SOURCE_LOCK).write_bytes(workshop.source_lock)
        record = recipe.provenance().model_copy(update=found).model_dump_json()
        (draft / "build.json").write_text(record, encoding="utf-8")
        layouts.relink(recipe, inputs, draft, log)
        shutil.rmtree(recipe.folder, ignore_errors=True)
        draft.rename(recipe.folder)

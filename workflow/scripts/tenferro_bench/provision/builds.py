"""Compiles a tenferro worker into the cache."""

import json
import shutil
import subprocess
from typing import BinaryIO

from ..model.fingerprint import file_fingerprint
from ..model.places import draft_of
from ..model.run import Build
from .environments import Unavailable
from .progress import Progress
from .recipe import Recipe
from .tether import tethered
from .workshop import CompileError, Workshop


def build(recipe: Recipe, log: BinaryIO) -> Build:
    """Raises Unavailable or CompileError, and then leaves nothing that passes as a build."""
    if not recipe.worker.exists():
        _make(recipe, log)
    made = Build.model_validate_json((recipe.folder / "build.json").read_bytes())
    # One commit has one build, whichever clone or URL it was first asked for by.
    source = made.source.model_copy(update={"origin": recipe.resolved.source.origin})
    return made.model_copy(update={"source": source})


def _make(recipe: Recipe, log: BinaryIO) -> None:
    if not shutil.which("cc"):
        raise Unavailable(
            "Rust needs a C linker, and there is no `cc`. "
            "Install build-essential, or on macOS run `xcode-select --install`."
        )
    workshop = Workshop(recipe)
    source = workshop.prepare()
    _compile(workshop, log)
    found = {
        "source": source,
        "rustc": recipe.toolchain.version(),
        "lock": file_fingerprint(workshop.lock),
    }
    draft = draft_of(recipe.folder)
    draft.mkdir(parents=True)
    shutil.copy(recipe.cargo_output, draft / "worker")
    shutil.copy(workshop.lock, draft)
    record = recipe.provenance().model_copy(update=found).model_dump_json()
    (draft / "build.json").write_text(record, encoding="utf-8")
    shutil.rmtree(recipe.folder, ignore_errors=True)
    draft.rename(recipe.folder)


def _compile(workshop: Workshop, log: BinaryIO) -> None:
    recipe = workshop.recipe
    title = f"Building tenferro {recipe.resolved.source.describe()}"
    command = workshop.command(
        "build", "--bin", "worker", "--profile", recipe.profile, "--message-format", "json"
    )
    errors, finished = [], set()
    with (
        Progress(title, len(workshop.crates()), ticking=True) as progress,
        tethered(
            command,
            cwd=workshop.package,
            env=workshop.environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
        ) as cargo,
    ):
        assert cargo.stdout
        for event in (json.loads(line) for line in cargo.stdout if line.startswith(b"{")):
            if event["reason"] == "compiler-message":
                log.write(event["message"]["rendered"].encode())
                if event["message"]["level"] == "error":
                    errors.append(event["message"]["rendered"])
            elif event["reason"] == "compiler-artifact":
                crate, target = event["package_id"], event["target"]
                if crate not in finished and target["kind"] != ["custom-build"]:
                    finished.add(crate)
                    progress.advance(target["name"])
        if cargo.wait():
            raise CompileError(errors[0].strip() if errors else _last_error(log))


def _last_error(log: BinaryIO) -> str:
    log.seek(0)
    text = log.read().decode(errors="replace")
    return text[text.rfind("\nerror") + 1 :].strip()[:2000]

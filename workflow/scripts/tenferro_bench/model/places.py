"""Where things live. Relative paths start at the current folder."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).resolve().parents[1]

BUNDLED = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[2]
"""The Snakefile, config, envs and workers: inside the wheel, or the checkout itself."""

PYTHON_WORKER = BUNDLED / "workflow/workers/python"

RUNS = Path("data/results")
RESULT = Path("result")
TRIAL = RESULT / "trial"
GAPS = RESULT / "gaps.md"
STATUS = RESULT / "status.md"
SITE = Path("site/index.html")
WORK = Path("work")
COMMITTED = WORK / "committed"
SCRATCH = WORK / "scratch"
STATE = WORK / "state"

DRAFT = ".draft-"
LOCAL_PROFILE = "local"

STARTED_IN = "TENFERRO_BENCH_STARTED_IN"
"""Inside a crate, the variable that has the folder in which the user stands."""

_TAG = ".tenferro-bench"
_FINGERPRINTED = re.compile(rf"([\w.-]+-)?[0-9a-f]{{16}}(\.lock)?|{re.escape(DRAFT)}[0-9a-f]{{8}}")


def as_typed(path: str | Path) -> Path:
    """A path of the user's. It starts where they stand, which inside a crate is not our folder."""
    return Path(os.environ.get(STARTED_IN, ""), Path(path).expanduser())


def cache() -> Path:
    chosen = os.environ.get("TENFERRO_BENCH_CACHE")
    return as_typed(chosen).absolute() if chosen else platformdirs.user_cache_path("tenferro-bench")


def own_folder(folder: Path) -> Path:
    """Makes a folder and tags it as ours, since the user may keep other things in the cache."""
    if not folder.exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _TAG).touch()
    return folder


def is_ours(path: Path) -> bool:
    """Whether we made it, and so may remove it: by its name, or by `own_folder`."""
    return bool(_FINGERPRINTED.fullmatch(path.name)) or (path / _TAG).exists()


def public_instance(sha256: str) -> Path:
    return cache() / "instances" / f"{sha256}.json"


def write_atomically(path: Path, content: str | bytes) -> None:
    """Whatever happens, the file holds all of the old content or all of the new."""
    write_together({path: content})


def write_together(contents: Mapping[Path, str | bytes]) -> None:
    """Each file is written atomically, and none is replaced unless there was room for all."""
    drafts = {path: draft_of(path) for path in contents}
    try:
        for path, content in contents.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with drafts[path].open("wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


@contextmanager
def drafted(folder: Path, *, replacing: bool = False, name: str = "") -> Iterator[Path]:
    """Gives an empty folder, which becomes `folder` if the block fills it without an error.

    Under a lock, give the draft a `name`. What a killed process left under it is then removed.
    """
    draft, old = folder.with_name(DRAFT + name) if name else draft_of(folder), draft_of(folder)
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    try:
        yield draft
        if replacing and folder.exists():
            folder.rename(old)
        draft.rename(folder)
    finally:
        if old.exists() and not folder.exists():
            old.rename(folder)
        for leftover in (draft, old):
            shutil.rmtree(leftover, ignore_errors=True)


def draft_of(path: Path) -> Path:
    """A hidden name beside `path`, under which to make it."""
    return path.with_name(f"{DRAFT}{secrets.token_hex(4)}")

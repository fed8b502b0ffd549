"""Inside a crate, we work in a folder of our own, and leave the crate's files alone."""

import os
import re
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from .places import RESULT, RUNS, STARTED_IN, write_atomically

FOLDER = ".tenferro-bench"

_OF_A_CHECKOUT = "workflow/scripts/tenferro_bench"
_A_PATH = re.compile(
    r"(?<![^\s'\"`(])(?:config|data|result|site|work|\.snakemake)/[^\s'\"`]*[^\s'\"`.,;:)]"
)


def top() -> Path | None:
    """The repository in which the command was started, if that is inside a crate."""
    return Path.cwd().parent if STARTED_IN in os.environ else None


def _around(start: Path) -> Path | None:
    above = []
    for folder in (start, *start.parents):
        above.append(folder)
        if os.path.exists(folder / ".git"):  # noqa: PTH110
            break
    manifests = [each for each in above if os.path.exists(each / "Cargo.toml")]  # noqa: PTH110
    if start.name == FOLDER:
        return start.parent
    if not manifests or any((each / _OF_A_CHECKOUT).is_dir() for each in above):
        return None
    if any(start.glob(f"{RUNS}/*/*/*/*/run.yaml")) or any(start.glob(f"{RESULT}/*/[cg]pu/*.svg")):
        return None
    return above[-1] if (above[-1] / ".git").exists() else manifests[-1]


@contextmanager
def entered(*, create: bool) -> Iterator[None]:
    """Does nothing outside a crate."""
    os.environ.pop(STARTED_IN, None)
    crate = _around(start := Path.cwd())
    if crate and create and not (crate / FOLDER / ".gitignore").exists():
        write_atomically(crate / FOLDER / ".gitignore", "*\n")
    if not (crate and (crate / FOLDER).is_dir()):
        yield
        return
    os.environ[STARTED_IN] = str(start)
    try:
        with chdir(crate / FOLDER):
            yield
    finally:
        del os.environ[STARTED_IN]


def shown(path: Path) -> Path:
    """A path of ours, from where the user stands."""
    start = os.environ.get(STARTED_IN)
    return Path(os.path.relpath(path, start)) if start and not path.is_absolute() else path


def with_paths_shown(text: str) -> str:
    """Likewise for those in a message. An id may look like one, so the file must exist."""
    if not top():
        return text
    return _A_PATH.sub(lambda p: str(shown(Path(p[0]))) if os.path.exists(p[0]) else p[0], text)  # noqa: PTH110

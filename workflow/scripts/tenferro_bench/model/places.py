"""Where things live. Relative paths start at the current folder."""

import os
import secrets
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).resolve().parents[1]

BUNDLED = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[2]
"""The Snakefile, config, envs and workers: inside the wheel, or the checkout itself."""

RUNS = Path("data/results")
RESULT = Path("result")
TRIAL = RESULT / "trial"
UNIT_TESTS = "unit-tests"
"""The folder of these logs, beside a profile's reports."""
WORK = Path("work")
SCRATCH = WORK / "scratch"
REFUSAL = WORK / "refusal"
"""Left by a job that met a user's mistake, since Snakemake does not pass exit statuses on."""

LOCAL_PROFILE = "local"


def cache() -> Path:
    chosen = os.environ.get("TENFERRO_BENCH_CACHE")
    return Path(chosen).absolute() if chosen else platformdirs.user_cache_path("tenferro-bench")


def public_instance(sha256: str) -> Path:
    return cache() / "instances" / f"{sha256}.json"


def write_atomically(path: Path, content: str | bytes) -> None:
    """Whatever happens, the file holds all of the old content or all of the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = draft_of(path)
    try:
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def draft_of(path: Path) -> Path:
    """A hidden name beside `path`, under which to make it."""
    return path.with_name(f".draft-{secrets.token_hex(4)}")

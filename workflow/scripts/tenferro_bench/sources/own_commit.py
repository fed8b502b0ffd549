"""The commit of the harness itself."""

from contextlib import suppress
from functools import cache

from ..model.base import UserError
from ..model.places import BUNDLED
from .git import git

STAMP = "COMMIT"
"""A wheel and a kit have it among their bundled files."""
_MEASURING_CODE = ("Snakefile", "envs", "workflow")


@cache
def own_commit() -> str | None:
    """With a + after it if its code has uncommitted edits. None if it came from no repository."""
    if (BUNDLED / STAMP).exists():
        return (BUNDLED / STAMP).read_text(encoding="utf-8") or None
    if (BUNDLED / ".git").exists():
        with suppress(UserError):
            status = ["--no-optional-locks", "status", "--porcelain", "--", *_MEASURING_CODE]
            return git("-C", BUNDLED, "rev-parse", "HEAD") + (
                "+" if git("-C", BUNDLED, *status) else ""
            )
    return None

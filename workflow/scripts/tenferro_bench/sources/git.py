"""Calls git."""

import os
import re
import subprocess
from pathlib import Path

from ..model.base import UserError

_CREDENTIALS = re.compile(r"(https?://)[^/\s]*@")
NETWORK_FAILURE = re.compile(
    r"(?i)resolve (host|proxy|address)|(could ?n.t|could not|failed to|unable to) connect|timed out"
    r"|connection (refused|reset)|network (is|error|failure)|--offline|download of .* failed"
    r"|failed to download|HTTP response|tunnel failed"
)
"""In what git or cargo says."""
_OF_THE_CALLERS_REPOSITORY = {
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH"),
}


def public(text: str) -> str:
    """Without the tokens and passwords that a URL can carry."""
    return _CREDENTIALS.sub(r"\1", text)


def git(*arguments: str | Path, env: dict[str, str] | None = None, stdin: str = "") -> str:
    return os.fsdecode(git_bytes(*arguments, env=env, stdin=stdin)).rstrip("\n")


def git_bytes(*arguments: str | Path, env: dict[str, str] | None = None, stdin: str = "") -> bytes:
    # Inside a hook or a rebase these name the caller's repository, not the one that we mean.
    inherited = {
        name: value for name, value in os.environ.items() if name not in _OF_THE_CALLERS_REPOSITORY
    }
    # With replaced objects, a commit's id would no longer name its content.
    plain = ["--no-replace-objects", "-c", "core.fsmonitor=false", "-c", "core.splitIndex=false"]
    try:
        done = subprocess.run(
            ["git", *plain, *arguments],
            input=os.fsencode(stdin),
            capture_output=True,
            env=inherited | {"LC_ALL": "C"} | (env or {}),
        )
    except FileNotFoundError:
        raise UserError("git is not installed, and this needs it") from None
    if done.returncode:
        raise UserError(os.fsdecode(done.stderr).strip())
    return done.stdout

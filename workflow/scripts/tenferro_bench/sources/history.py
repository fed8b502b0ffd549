"""What git says of the order of commits."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import PurePosixPath

from ..model.base import UserError
from .git import git
from .sources import DEEPEN, Resolved
from .trees import Tree


def commits_between(older: Resolved, newer: Resolved) -> dict[str, str]:
    """With their subjects, the newer commit and its first parents that descend from the older."""
    start, end = str(older.source.commit), str(newer.source.commit)
    assert older.git_dir and newer.git_dir
    ask = partial(git, env=Tree(end, list(dict.fromkeys([newer.git_dir, older.git_dir]))).env())
    if not (later := set(ask("rev-list", "--ancestry-path", f"{start}..{end}").split())):
        raise UserError(_why_no_history(older, newer, ask))
    log = ["log", "--reverse", "--first-parent", "--no-show-signature", "-z", "--format=%H %s"]
    lines = (line.partition(" ") for line in ask(*log, f"{start}..{end}").rstrip("\0").split("\0"))
    return {commit: subject for commit, _, subject in lines if commit in later}


def _why_no_history(older: Resolved, newer: Resolved, ask: Callable[..., str]) -> str:
    before, after = older.source.describe(), newer.source.describe()
    if older.source.commit == newer.source.commit:
        return f"both ends are {before}"
    base = None
    with suppress(UserError):  # They have no merge base.
        base = ask("merge-base", str(older.source.commit), str(newer.source.commit))
    if base == newer.source.commit:
        return f"{before} comes after {after}; give the older commit first"
    if newer.source.depth is None:
        return f"this shallow clone has no path from {before} to {after}; {DEEPEN}"
    mend = f"start from {base[:12]}, where they part" if base else "they share no history"
    return f"{before} is no ancestor of {after}; {mend}"


def merge_base(one: Resolved, other: Resolved) -> str:
    assert other.git_dir
    commits = str(one.source.commit), str(other.source.commit)
    try:
        return git("--git-dir", other.git_dir, "merge-base", *commits)
    except UserError:
        mend = f"; {DEEPEN}" if other.source.depth is None else ""
        raise UserError(
            f"{one.source.describe()} and {other.source.describe()} have no merge base{mend}"
        ) from None


def changed_lock(newer: Resolved, commit: str) -> tuple[str, str] | None:
    """The text of Cargo.lock before and after a commit, if that commit changed no other file."""
    assert newer.git_dir
    ask = partial(git, "--git-dir", newer.git_dir)
    changed = ask("diff-tree", "-r", "-z", "--name-status", f"{commit}^", commit).split("\0")
    match changed:
        case ["M", path, ""] if PurePosixPath(path).name == "Cargo.lock":
            return ask("show", f"{commit}^:{path}"), ask("show", f"{commit}:{path}")
    return None


def patch_id(commit: Resolved) -> str:
    """Equal for commits that make the same edits. Empty if it makes none."""
    assert commit.git_dir
    ask = partial(git, "--git-dir", commit.git_dir)
    edits = ask("diff-tree", "-p", "--diff-merges=first-parent", str(commit.source.commit))
    return ask("patch-id", "--stable", stdin=edits + "\n").partition(" ")[0]


def ancestors(newest: Resolved, *options: str) -> list[str]:
    """The commit itself comes first. The options are those of `git rev-list`."""
    assert newest.git_dir
    return git("--git-dir", newest.git_dir, "rev-list", *options, str(newest.source.commit)).split()


def latest_tag(newest: Resolved) -> str | None:
    assert newest.git_dir
    with suppress(UserError):  # There is none.
        asked = ["describe", "--tags", "--abbrev=0", str(newest.source.commit)]
        return git("--git-dir", newest.git_dir, *asked)
    return None

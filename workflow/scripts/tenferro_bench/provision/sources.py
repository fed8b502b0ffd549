"""tenferro sources: a release, PATH, PATH@REV or GIT_URL@REV.

The user's repository is only ever read. Snapshots and clones go into the cache.
"""

import os
import re
import shutil
import tempfile
from functools import partial
from pathlib import Path, PurePosixPath

from ..host import locks
from ..model.base import Record, UserError
from ..model.fingerprint import fingerprint
from ..model.places import cache
from ..model.run import Source
from .git import git, public

_RELEASE = re.compile(r"v?(\d+\.\d+\.\d+(?:-[0-9A-Za-z.-]+)?)")
_URL = re.compile(r"(\w[\w+.-]*://[^/]*/[^@]*|(?:[\w.-]+@)?\w[\w.-]*:(?!//)[^@]+)(?:@(.*))?", re.S)
_OFFLINE = "Check the URL and the network. A commit that was fetched before needs neither."
_FORMS = "give a release (0.9.0), a checkout's PATH, PATH@REV or GIT_URL@REV"


class Resolved(Record):
    source: Source
    git_dir: Path | None = None
    """Where the commit's objects are."""


def parse(text: str) -> tuple[str, str, str | None]:
    """The kind of a source (release, path or url), what it names, and its revision."""
    if release := _RELEASE.fullmatch(text):
        return "release", release[1], None
    # A folder's name may hold an @, and so may a revision such as HEAD@{1}.
    splits = [(text[: at.start()], text[at.end() :]) for at in re.finditer("@", text)]
    for path, revision in [(text, None), *reversed(splits)]:
        if path and os.path.isdir(folder := os.path.expanduser(path)):  # noqa: PTH111, PTH112
            return "path", folder, revision
    if url := _URL.fullmatch(text):
        if not url[2]:
            raise UserError(f"tenferro: {public(url[1])} needs a revision; add @main, say")
        return "url", url[1], url[2]
    raise UserError(f"tenferro: {public(text)!r} is no release, folder or URL; {_FORMS}")


def resolve(text: str) -> Resolved:
    kind, place, revision = parse(text)
    if kind == "release":
        return Resolved(source=Source(origin="release", release=place))
    if kind == "url":
        assert revision
        git_dir = _clone(place, revision)
        return _resolved(git_dir, public(place), _commit(git_dir, revision, public(place)), None)

    folder = Path(place).resolve()
    try:
        found = git("-C", folder, "rev-parse", "--absolute-git-dir", "--show-prefix").split("\n")
    except UserError:
        raise UserError(f"tenferro: {folder} is not a git checkout; {_FORMS}") from None
    if found[1:]:
        raise UserError(f"tenferro: {folder} is inside a git checkout; give its top folder")
    git_dir = Path(found[0])
    commit = _commit(git_dir, "HEAD" if revision is None else revision, str(folder))
    edits = _snapshot(folder, git_dir) if revision is None else None
    return _resolved(git_dir, str(folder), commit, edits)


def _resolved(git_dir: Path, origin: str, commit: str, edits: str | None) -> Resolved:
    """With the commit's place in history, so that the site needs no repository to order it."""
    ask = partial(git, "--git-dir", git_dir)
    shallow = ask("rev-parse", "--is-shallow-repository") == "true"
    source = Source(
        origin=origin,
        commit=commit,
        edits=edits,
        depth=None if shallow else int(ask("rev-list", "--count", commit)),
        committed=int(ask("rev-list", "-1", "--timestamp", commit).split()[0]),
    )
    return Resolved(source=source, git_dir=git_dir)


def history(older: Resolved, newer: Resolved) -> dict[str, str]:
    """Each commit after the older, up to the newer along first parents, with its subject."""
    start, end = older.source.commit, newer.source.commit
    assert newer.git_dir
    log = ["log", "--reverse", "--first-parent", "--ancestry-path", "-z", "--format=%H %s"]
    try:
        lines = git("--git-dir", newer.git_dir, *log, "--no-show-signature", f"{start}..{end}")
    except UserError:
        lines = ""  # The repository does not have the older commit.
    if not lines:
        raise UserError(
            f"{older.source.describe()} is no ancestor of {newer.source.describe()}; "
            "give the older commit first"
        )
    return dict(line.split(" ", 1) for line in lines.rstrip("\0").split("\0"))


def files_of(resolved: Resolved) -> dict[str, str]:
    """By path, the id of each file's content."""
    assert resolved.git_dir
    tree, env = (
        resolved.source.edits or resolved.source.commit,
        _private(resolved.git_dir, Path(os.devnull)),
    )
    entries = git("ls-tree", "-r", "-z", "--full-tree", str(tree), env=env).split("\0")
    return {path: about.split()[2] for about, path in (e.split("\t", 1) for e in entries if e)}


def changed_lock(newer: Resolved, commit: str) -> tuple[str, str] | None:
    """Its text before and after a commit that changed no other file."""
    assert newer.git_dir
    ask = partial(git, "--git-dir", newer.git_dir)
    changed = ask("diff-tree", "-r", "-z", "--name-status", f"{commit}^", commit).split("\0")
    match changed:
        case ["M", path, ""] if PurePosixPath(path).name == "Cargo.lock":
            return ask("show", f"{commit}^:{path}"), ask("show", f"{commit}:{path}")
    return None


def export(resolved: Resolved, folder: Path) -> None:
    """Makes the folder hold the source. Unchanged files keep their times, for cargo's sake."""
    assert resolved.git_dir
    tree = resolved.source.edits or resolved.source.commit
    folder.mkdir(parents=True, exist_ok=True)
    index = folder.with_suffix(".index")
    # The build directory's lock is ours, so an index lock can only be that of a killed export.
    index.with_suffix(".index.lock").unlink(missing_ok=True)
    env = _private(resolved.git_dir, index) | {"GIT_WORK_TREE": str(folder)}
    git("-C", folder, "read-tree", "--reset", "-u", "--no-sparse-checkout", str(tree), env=env)
    git("-C", folder, "clean", "-ffdxq", env=env)


def _commit(git_dir: Path, revision: str, origin: str) -> str:
    try:
        name = f"{revision}^{{commit}}"
        return git("--git-dir", git_dir, "rev-parse", "--verify", "--end-of-options", name)
    except UserError:
        raise UserError(f"tenferro: {origin} has no commit {revision!r}") from None


def _snapshot(folder: Path, git_dir: Path) -> str | None:
    """A tree of the files as they are now, so that later edits cannot reach the build."""
    status = ["--no-optional-locks", "status", "--porcelain", "--untracked-files=normal"]
    # git does not look at a file that is marked assume-unchanged or skip-worktree.
    marked = (entry for entry in git("-C", folder, "ls-files", "-z", "-v").split("\0") if entry)
    unseen = "".join(f"{e[2:]}\0" for e in marked if e[0] != "H" and (folder / e[2:]).is_file())
    if not (unseen or git("-C", folder, *status)):
        return None
    with tempfile.TemporaryDirectory() as scratch:
        index = Path(scratch, "index")
        shutil.copy2(git_dir / "index", index)
        env = _private(git_dir, index) | {"GIT_WORK_TREE": str(folder)}
        for unmark in ("--no-assume-unchanged", "--no-skip-worktree"):
            git("-C", folder, "update-index", unmark, "-z", "--stdin", env=env, stdin=unseen)
        listing = ["ls-files", "-z", "--modified", "--others", "--exclude-standard"]
        changed = git("-C", folder, *listing, "--exclude=/target/", env=env)
        update = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"]
        git("-C", folder, *update, env=env, stdin=changed)
        tree = git("-C", folder, "write-tree", env=env)
    return None if tree == git("-C", folder, "rev-parse", "HEAD^{tree}") else tree


def _private(git_dir: Path, index: Path) -> dict[str, str]:
    """Variables under which git reads the repository's objects and writes only into ours."""
    snapshots = cache() / "snapshots" / fingerprint(str(git_dir))
    snapshots.mkdir(parents=True, exist_ok=True)
    objects = git("--git-dir", git_dir, "rev-parse", "--git-path", "objects")
    quoted = objects.replace("\\", "\\\\").replace('"', '\\"')
    return {
        "GIT_DIR": str(git_dir),
        "GIT_INDEX_FILE": str(index),
        "GIT_OBJECT_DIRECTORY": str(snapshots),
        "GIT_ALTERNATE_OBJECT_DIRECTORIES": f'"{quoted}"',
    }


def _clone(url: str, revision: str) -> Path:
    clone = cache() / "clones" / fingerprint(public(url))
    clone.mkdir(parents=True, exist_ok=True)
    with locks.hold(clone.with_suffix(".lock"), "another fetch"):
        if not (clone / "HEAD").exists():
            git("init", "--bare", "--quiet", clone)
        # A commit that we have needs no network. A branch may have moved, and always does.
        if re.fullmatch("[0-9a-f]{7,40}", revision):
            try:
                _commit(clone, revision, url)
            except UserError:
                pass
            else:
                return clone
        refs = ["+refs/*:refs/*"]
        if revision.startswith("HEAD"):
            refs.append("+HEAD:refs/remote-head")
        try:
            git("--git-dir", clone, "fetch", "--quiet", "--prune", "--", url, *refs)
        except UserError as error:
            raise UserError(public(f"tenferro: cannot fetch {url}: {error}\n{_OFFLINE}")) from None
        git("--git-dir", clone, "symbolic-ref", "HEAD", "refs/remote-head")
    return clone

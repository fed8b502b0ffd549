"""tenferro sources: a release, PATH, PATH@REV or GIT_URL@REV.

The user's repository is only ever read. Snapshots and clones go into the cache.
"""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from .. import console
from ..host import locks
from ..model import crate
from ..model.base import Record, UserError
from ..model.fingerprint import fingerprint
from ..model.places import as_typed, cache
from ..model.run import Source
from .git import NETWORK_FAILURE, git, public
from .trees import Tree, snapshot, submodule_git_dirs

_RELEASE = re.compile(r"v?(\d+\.\d+\.\d+(?:-[0-9A-Za-z.-]+)?)")
_URL = re.compile(r"(\w[\w+.-]*://[^/]*/[^@]*|(?:[\w.-]+@)?\w[\w.-]*:(?!//)[^@]+)(?:@(.*))?", re.S)
_OFFLINE = "\nCheck the URL and the network. A commit that was fetched before needs neither."
DEEPEN = "run `git fetch --unshallow` there"
_FORMS = "give a release (0.9.0), a checkout's PATH, PATH@REV or GIT_URL@REV"


class Resolved(Record):
    source: Source
    git_dir: Path | None = None
    """Where the commit's objects are."""
    submodules: tuple[Path, ...] = ()
    """Likewise for its submodules."""
    url: str | None = None

    def tree(self) -> Tree:
        """With its edits and its submodules."""
        assert self.git_dir
        own = Tree(str(self.source.edits or self.source.commit), [self.git_dir, *self.submodules])
        return own.whole(self._fetch_submodule)

    @contextmanager
    def as_a_checkout(self, folder: Path) -> Iterator[None]:
        """For that long, git takes a folder that has its files for a clone at its commit."""
        assert self.git_dir
        shutil.rmtree(own := folder / ".git", ignore_errors=True)
        try:
            git("clone", "--quiet", "--bare", "--shared", "--", self.git_dir, own)
            ask = partial(git, "-C", folder)
            ask("config", "core.bare", "false")
            ask("update-ref", "--no-deref", "HEAD", str(self.source.commit))
            ask("read-tree", "HEAD")
            yield
        finally:
            shutil.rmtree(own, ignore_errors=True)

    def _fetch_submodule(self, parent: Tree, path: str, commit: str) -> Path | None:
        """A build may not need the submodule, so a failure to get it is only a warning."""
        problem = "it is not checked out; run `git submodule update --init --recursive` there"
        if self.url and (url := parent.url_of(path)):
            if url.startswith(("./", "../")):
                url = _below(self.url, url)
            try:
                return _clone(url, commit)
            except UserError as error:
                problem = str(error)
        console.say(
            f"warning: the submodule {path} of {self.source.describe()} is left out: {problem}"
        )
        return None


def parse(text: str) -> tuple[str, str, str | None]:
    """The kind of a source (release, path or url), what it names, and its revision."""
    if release := _RELEASE.fullmatch(text):
        return "release", release[1], None
    # A folder's name may hold an @, and so may a revision such as HEAD@{1}.
    splits = [(text[: at.start()], text[at.end() :]) for at in re.finditer("@", text)]
    for path, revision in [(text, None), *reversed(splits)]:
        if path and os.path.isdir(folder := as_typed(path)):  # noqa: PTH112
            return "path", str(folder) if folder.is_absolute() else path, revision
    if url := _URL.fullmatch(text):
        if not url[2]:
            raise UserError(f"{_key()}: {public(url[1])} needs a revision; add @main, say")
        return "url", url[1], url[2]
    raise UserError(f"{_key()}: {public(text)!r} is no release, folder or URL; {_FORMS}")


def name_of(origin: str) -> str:
    """A repository goes by the last part of its URL or path."""
    return re.split("[/:]", origin.rstrip("/"))[-1].removesuffix(".git")


def resolve(text: str) -> Resolved:
    kind, place, revision = parse(text)
    if kind == "release":
        return Resolved(source=Source(origin="release", release=place))
    if kind == "url":
        assert revision
        git_dir = _clone(place, revision)
        found = _resolved(git_dir, public(place), _commit(git_dir, revision, public(place)), None)
        return found.model_copy(update={"url": public(place)})
    folder = Path(place).resolve()
    try:
        asked = ["rev-parse", "--absolute-git-dir", "--is-bare-repository", "--show-prefix"]
        own, bare, *prefix = git("-C", folder, *asked).split("\n")
    except UserError as error:
        if "not a git repository" in str(error):
            raise UserError(f"{_key()}: {folder} is not a git checkout; {_FORMS}") from None
        raise UserError(f"{_key()}: git refuses {folder}: {error}") from None
    if prefix:
        raise UserError(f"{_key()}: {folder} is inside a git checkout; give its top folder")
    git_dir = Path(own)
    commit = _commit(git_dir, "HEAD" if revision is None else revision, str(folder))
    submodules = submodule_git_dirs(folder, git_dir)
    edits = (
        snapshot(folder, [git_dir, *submodules]) if revision is None and bare == "false" else None
    )
    found = _resolved(git_dir, str(folder), commit, edits.name if edits else None)
    return found.model_copy(update={"submodules": tuple(submodules)})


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


class CannotFetch(UserError):
    pass


class NoSuchRevision(UserError):
    pass


def _commit(git_dir: Path, revision: str, origin: str) -> str:
    verify = partial(git, "--git-dir", git_dir, "rev-parse", "--verify", "--end-of-options")
    try:
        # In two steps, since `:/text` would take a suffix for more of its text.
        commit = verify(f"{verify(revision)}^{{commit}}")
    except UserError as error:
        # git's last line only says that it needed a revision.
        if reason := str(error).removesuffix("fatal: Needed a single revision").strip():
            raise UserError(f"{_key()}: git refuses {revision!r} in {origin}: {reason}") from None
        hint = _where_else(git_dir, revision)
        raise NoSuchRevision(f"{origin} has no commit {revision!r}{hint}") from None
    name = re.split(r"[~^]|@\{", revision)[0]
    both = set()
    with suppress(UserError):
        both = {verify(f"refs/{kind}/{name}^{{commit}}") for kind in ("tags", "heads")}
    if len(both) > 1:
        raise UserError(
            f"{origin} has both a tag and a branch {name}; write tags/{name} or heads/{name}"
        )
    return commit


def _where_else(git_dir: Path, revision: str) -> str:
    ask = partial(git, "--git-dir", git_dir)
    remote = ask("for-each-ref", "--format=%(refname:short)", "refs/remotes").split("\n")
    if found := [name for name in remote if name.partition("/")[2] == revision]:
        return f"; did you mean {found[0]}?"
    shallow = ask("rev-parse", "--is-shallow-repository") == "true"
    return f". It is a shallow clone; {DEEPEN}" if shallow else ""


def _below(url: str, relative: str) -> str:
    """A submodule's URL may start from that of its repository."""
    for part in relative.split("/"):
        url = url.rstrip("/")
        if part == "..":
            url = re.sub(r"[^/:]+$", "", url)
        elif part != ".":
            url = f"{url}/{part}"
    return url.replace(":/", ":", 1) if "://" not in url else url


def _clone(url: str, revision: str) -> Path:
    clone = cache() / "clones" / fingerprint(public(url))
    clone.mkdir(parents=True, exist_ok=True)
    with locks.hold(clone.with_suffix(".lock"), "another fetch"):
        # A commit that we have needs no network. A branch may have moved, so it is fetched.
        if re.fullmatch("[0-9a-f]{7,64}", revision):
            with suppress(UserError):
                _commit(clone, revision, url)
                return clone
        refs = ["+refs/*:refs/*"]
        if revision.startswith("HEAD"):
            refs.append("+HEAD:refs/remote-head")
        try:
            if not (clone / "HEAD").exists():
                first = git("ls-remote", "--", url).partition("\t")[0]
                hashes = "sha256" if len(first) == 64 else "sha1"
                git("init", "--bare", "--quiet", f"--object-format={hashes}", clone)
            git("--git-dir", clone, "fetch", "--quiet", "--prune", "--", url, *refs)
        except UserError as error:
            mend = _OFFLINE if NETWORK_FAILURE.search(str(error)) else ""
            raise CannotFetch(public(f"cannot fetch {url}: {error}{mend}")) from None
        git("--git-dir", clone, "symbolic-ref", "HEAD", "refs/remote-head")
    return clone


def _key() -> str:
    """As the user knows the setting that names a source."""
    return "repo" if crate.top() else "tenferro"

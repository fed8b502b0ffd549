"""A repository's files at one commit, or as they are now, with those of its submodules.

git reads the user's objects, and writes only into the cache.
"""

import glob
import io
import os
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..model.base import UserError
from ..model.fingerprint import fingerprint
from ..model.places import cache
from .git import git, git_bytes

_SUBMODULE = "160000"
_QUICKLY = ("-c", "core.trustctime=false")
"""We set the files' times of access, which changes their ctime."""


@dataclass(frozen=True)
class Tree:
    name: str
    """The id of a commit or a tree."""
    git_dirs: Sequence[Path]
    """The repository's own, and then those of its submodules."""

    def files(self) -> dict[str, str]:
        """By path, the id of each file's content."""
        return {path: content for _, content, path in self._entries()}

    def entries(self) -> dict[str, tuple[str, str]]:
        """By path, each file's mode and the id of its content."""
        return {path: (mode, content) for mode, content, path in self._entries()}

    def submodules(self) -> dict[str, str]:
        """By path, each submodule's commit."""
        return {path: commit for mode, commit, path in self._entries() if mode == _SUBMODULE}

    def read(self, name: str) -> bytes:
        return git_bytes("cat-file", "blob", name, env=self.env())

    def read_all(self, names: Sequence[str]) -> list[bytes]:
        asked = "".join(f"{name}\n" for name in names)
        stream = io.BytesIO(git_bytes("cat-file", "--batch", stdin=asked, env=self.env()))
        return [stream.read(int(stream.readline().split()[2]) + 1)[:-1] for _ in names]

    def with_files(self, files: Mapping[str, tuple[str, str] | str | None], of: "Tree") -> "Tree":
        """Each file is an entry `of` another tree, or a text, or None to remove it."""
        joined = Tree(self.name, list(dict.fromkeys([*self.git_dirs, *of.git_dirs])))
        with tempfile.TemporaryDirectory() as scratch:
            env, lines = joined.env(Path(scratch, "index")) | {"GIT_WORK_TREE": scratch}, []
            for path, file in files.items():
                if isinstance(file, str):
                    file = "100644", git("hash-object", "-w", "--stdin", stdin=file, env=env)
                lines.append(f"{' '.join(file or ('0', '0' * len(self.name)))}\t{path}\0")
            git("-C", scratch, "read-tree", "--no-sparse-checkout", self.name, env=env)
            update = ["update-index", "--add", "--replace", "-z", "--index-info"]
            git("-C", scratch, *update, stdin="".join(sorted(lines)), env=env)
            return Tree(git("write-tree", env=env), joined.git_dirs)

    def of_folder(self, folder: Path, but: Path | None = None) -> "Tree":
        """All that a folder holds now, with its objects beside this tree's."""
        env, others = (
            self._env_in(folder),
            [f":(exclude,literal){but.relative_to(folder)}"] if but else [],
        )
        git(
            "-C",
            folder,
            *_QUICKLY,
            "add",
            "--all",
            "--force",
            "--sparse",
            "--",
            ".",
            *others,
            env=env,
        )
        return Tree(git("write-tree", env=env), self.git_dirs)

    def has(self, commit: str) -> bool:
        env = self.env()
        return not git("cat-file", "--batch-check", stdin=commit, env=env).endswith("missing")

    def url_of(self, submodule: str) -> str | None:
        asked = ["config", "--null", "--blob", f"{self.name}:.gitmodules", "--list"]
        try:
            listed = git(*asked, env=self.env())
        except UserError:
            return None
        keys = dict(entry.partition("\n")[::2] for entry in listed.split("\0"))
        own = (key for key, value in keys.items() if key.endswith(".path") and value == submodule)
        return keys.get(next(own, "").removesuffix("path") + "url")

    def whole(self, fetch: Callable[["Tree", str, str], Path | None]) -> "Tree":
        """With each submodule's files in its place. `fetch` gives the git folder of one that is
        not here, or None to leave it out."""
        parts = {}
        for path, commit in self.submodules().items():
            if self.has(commit):
                parts[path] = Tree(commit, self.git_dirs).whole(fetch)
            elif fetched := fetch(self, path, commit):
                parts[path] = Tree(commit, [*self.git_dirs, fetched]).whole(fetch)
        return self.with_parts(parts)

    def with_parts(self, parts: dict[str, "Tree"]) -> "Tree":
        if not parts:
            return self
        git_dirs = [*self.git_dirs, *(each for part in parts.values() for each in part.git_dirs)]
        joined = Tree(self.name, list(dict.fromkeys(git_dirs)))
        with tempfile.TemporaryDirectory() as scratch:
            env = joined.env(Path(scratch, "index")) | {"GIT_WORK_TREE": scratch}
            read_tree = ["-C", scratch, "read-tree", "--no-sparse-checkout"]
            git(*read_tree, self.name, env=env)
            for path, part in parts.items():
                git("-C", scratch, "update-index", "--force-remove", "--", path, env=env)
                git(*read_tree, f"--prefix={path}/", part.name, env=env)
            return Tree(git("write-tree", env=env), joined.git_dirs)

    def export(self, folder: Path, but: Path | None = None) -> None:
        """Makes the folder hold these files. Unchanged ones keep their times, for cargo's sake."""
        folder.mkdir(parents=True, exist_ok=True)
        env = self._env_in(folder)
        # After a cache was restored, git must look at each file to know that it is unchanged.
        git("-C", folder, *_QUICKLY, "update-index", "-q", "--refresh", env=env)
        plainly = ("--no-sparse-checkout", "--no-recurse-submodules")
        git("-C", folder, *_QUICKLY, "read-tree", "--reset", "-u", *plainly, self.name, env=env)
        kept = [f"--exclude=/{glob.escape(str(but.relative_to(folder)))}/"] if but else []
        git("-C", folder, "clean", "-ffdxq", *kept, env=env)

    def _env_in(self, folder: Path) -> dict[str, str]:
        """The folder is ours alone, so a lock on its index is that of a killed export."""
        index = folder.with_name(f"{folder.name}.{len(self.name)}.index")
        index.with_suffix(".index.lock").unlink(missing_ok=True)
        return self.env(index) | {"GIT_WORK_TREE": str(folder)}

    def _entries(self) -> list[tuple[str, str, str]]:
        listed = git("ls-tree", "-r", "-z", "--full-tree", self.name, env=self.env())
        entries = (entry.split("\t", 1) for entry in listed.split("\0") if entry)
        return [(about.split()[0], about.split()[2], path) for about, path in entries]

    def env(self, index: Path = Path(os.devnull)) -> dict[str, str]:
        """The variables under which git sees all of its objects."""
        ours = [cache() / "snapshots" / fingerprint(str(each)) for each in self.git_dirs]
        for folder in ours:
            folder.mkdir(parents=True, exist_ok=True)
        theirs = [git("--git-dir", d, "rev-parse", "--git-path", "objects") for d in self.git_dirs]
        others = (str(f).replace("\\", "\\\\").replace('"', '\\"') for f in (*theirs, *ours[1:]))
        return {
            "GIT_DIR": str(self.git_dirs[0]),
            "GIT_INDEX_FILE": str(index),
            "GIT_OBJECT_DIRECTORY": str(ours[0]),
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": os.pathsep.join(f'"{each}"' for each in others),
        }


def submodule_git_dirs(folder: Path, git_dir: Path) -> list[Path]:
    """Includes the submodules that only an older commit has."""
    common = Path(git("--git-dir", git_dir, "rev-parse", "--git-common-dir"))
    kept = [p.parent for top in (git_dir, common) for p in top.glob("modules/**/objects")]
    return sorted({*kept, *(_git_dir_of(each) for each in _checked_out(folder, recursive=True))})


def _checked_out(folder: Path, *, recursive: bool = False) -> list[Path]:
    if not (folder / ".gitmodules").exists():
        return []
    entries = git("-C", folder, "ls-files", "-z", "--stage").split("\0")
    paths = (folder / e.split("\t", 1)[1] for e in entries if e.startswith(_SUBMODULE))
    own = [path for path in paths if (path / ".git").exists()]
    if not recursive:
        return own
    return own + [each for path in own for each in _checked_out(path, recursive=True)]


def _git_dir_of(folder: Path) -> Path:
    return Path(git("-C", folder, "rev-parse", "--absolute-git-dir"))


def snapshot(folder: Path, git_dirs: Sequence[Path]) -> Tree | None:
    """The files as they are now, so that later edits cannot reach the build. None with no edits."""
    head = Tree(git("-C", folder, "rev-parse", "HEAD^{tree}"), git_dirs)
    edited = {
        path.relative_to(folder).as_posix(): found
        for path in _checked_out(folder)
        if (found := snapshot(path, [_git_dir_of(path), *git_dirs[1:]]))
    }
    now = _own_files(folder, head).with_parts(edited)
    return None if now.name == head.name else now


def _own_files(folder: Path, head: Tree) -> Tree:
    status = ["--no-optional-locks", "status", "--porcelain", "--untracked-files=normal"]
    # git does not look at a file that is marked assume-unchanged or skip-worktree.
    marked = (entry for entry in git("-C", folder, "ls-files", "-z", "-v").split("\0") if entry)
    unseen = "".join(f"{e[2:]}\0" for e in marked if e[0] in "hsS" and (folder / e[2:]).is_file())
    if not (unseen or git("-C", folder, *status, "--ignore-submodules=dirty")):
        return head
    with tempfile.TemporaryDirectory() as scratch:
        index = Path(scratch, "index")
        shutil.copy2(head.git_dirs[0] / "index", index)
        env = head.env(index) | {"GIT_WORK_TREE": str(folder)}
        for unmark in ("--no-assume-unchanged", "--no-skip-worktree"):
            git("-C", folder, "update-index", unmark, "-z", "--stdin", env=env, stdin=unseen)
        listing = ["ls-files", "-z", "--modified", "--others", "--exclude-standard"]
        changed = git("-C", folder, *listing, "--exclude=/target/", env=env)
        update = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"]
        git("-C", folder, *update, env=env, stdin=changed)
        return Tree(git("-C", folder, "write-tree", env=env), head.git_dirs)

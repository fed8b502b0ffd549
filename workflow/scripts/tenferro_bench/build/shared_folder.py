"""The folder in which cargo builds every commit, so that only what differs is compiled again.

It only makes a build quicker, and must never change one. Two things could:

- Cargo does not know all that a build script or a macro reads. So a package is compiled again if
  any of its files has changed, or a file elsewhere that was read without cargo's knowledge.
- A program that holds this folder's path would read another commit's files. It is built again in
  a folder of its own.
"""

import json
import os
import re
import shlex
import shutil
import tomllib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ..host import locks, reads
from ..model.places import write_atomically
from ..sources.trees import Tree
from .adapters import RUST_WORKERS
from .cargo import Compiled
from .mirror import write_if_changed

REMAPPED = "/tenferro-bench"
"""Stands for the folder in panic messages and debug information."""
_CARGO_READS = re.compile(
    r"(.*/)?(Cargo\.(toml|lock)|\.cargo/.*|src/.*\.rs|(benches|examples|src/bin|tests)/)"
)
_LEAVES_ITS_FOLDER = re.compile(
    rb'"git"|"\.\.|/\.\.|parent\(|ancestors\(|pop\(|metadata|(?i:workspace)'
)


def hold_build_directory(folder: Path) -> locks.Lock:
    """The host's lock is not enough, since containers and a cluster's nodes can share a cache."""
    lock = locks.hold(folder / "lock", "another build in this cache")
    _bring_times_back(folder)
    return lock


def _bring_times_back(folder: Path) -> None:
    """Cargo goes by file times, so a crate with a time in the future would always look current.

    All files move back by the same amount, which keeps their order.
    """
    files = {name: stat for name, stat in reads.entries(folder) if not name.endswith("/")}
    (folder / "lock").touch()  # A file server has a clock of its own.
    latest_ns = max(stat.st_mtime_ns for stat in files.values())
    if (ahead_ns := latest_ns - (folder / "lock").stat().st_mtime_ns) > 0:
        for name, stat in files.items():
            times_ns = stat.st_atime_ns, stat.st_mtime_ns - ahead_ns - 10**9
            os.utime(folder / name, ns=times_ns, follow_symlinks=False)


class SharedFolder:
    """Use it only under `hold_build_directory`."""

    def __init__(self, folder: Path) -> None:
        self.top = folder.resolve()
        self.source, self.target = self.top / "source", self.top / "target"
        self._times, self._unknown, self._watching = (
            self.top / name for name in ("times.json", "read.json", "watching")
        )

    def variables(self, own: Path | None = None, flags: Sequence[str] = ()) -> dict[str, str]:
        """For rustc-wrapper.sh, in this folder or in a program's `own`."""
        wrapper = self.top / "rustc-wrapper"
        write_if_changed(wrapper, (RUST_WORKERS / "rustc-wrapper.sh").read_bytes())
        wrapper.chmod(0o755)
        remaps = [f"--remap-path-prefix={top}={REMAPPED}" for top in (self.top, own) if top]
        return {"RUSTC_WRAPPER": str(wrapper), "BENCH_FLAGS": shlex.join([*flags, *remaps])}

    def lay_out(self, tree: Tree) -> None:
        """Makes `source` hold the tree, and has cargo forget what that may change."""
        self.source.mkdir(parents=True, exist_ok=True)
        if self._watching.exists():  # That build was killed.
            self._note_reads(())
        earlier, found = _load(self._times, {}), self._file_times()
        tree.export(self.source)
        now = self._file_times()
        changed = {
            path
            for path in {*earlier, *found, *now}
            if not earlier.get(path) == found.get(path) == now.get(path)
            and Path(path).name != "Cargo.lock"
        }
        unknown = set(_load(self._unknown, []))
        was_read = any(
            reads.would_be_seen(path, unknown, is_new=(path in earlier) != (path in now))
            for path in changed
            if not _CARGO_READS.fullmatch(path)
        )
        packages = self._packages(now)
        stale = {_owner(path, packages) for path in changed}
        stale |= {folder for folder in packages if self._may_read(folder, packages, was_read)}
        if changed:
            self._forget({f: each for f, each in packages.items() if f in stale}, packages)
        write_atomically(self._times, json.dumps(self._file_times()))

    def _file_times(self) -> dict[str, int]:
        found = reads.entries(self.source)
        return {name: stat.st_mtime_ns for name, stat in found if not name.endswith("/")}

    def _packages(self, paths: Collection[str]) -> dict[Path, dict[str, Any]]:
        """By folder, the manifests."""
        found: dict[Path, dict[str, Any]] = {}
        for path in (Path(each) for each in paths if Path(each).name == "Cargo.toml"):
            with suppress(ValueError, OSError):  # It is a template, or cargo will complain.
                manifest = tomllib.loads((self.source / path).read_text(encoding="utf-8-sig"))
                found |= {path.parent: manifest} if "name" in manifest.get("package", ()) else {}
        return found

    def _may_read(self, folder: Path, packages: dict[Path, dict[str, Any]], was_read: bool) -> bool:
        """Whether its build script, or a macro that it uses, may have read a changed file.

        A script may also read what rustc reads anyway, or only ask whether a file is there.
        """
        manifest = packages[folder]
        script = self.source / folder / str(manifest["package"].get("build", "build.rs"))
        if script.is_file():
            return was_read or bool(_LEAVES_ITS_FOLDER.search(script.read_bytes()))
        return was_read and not manifest.keys().isdisjoint(
            ["dependencies", "dev-dependencies", "target"]
        )

    def _forget(self, stale: dict[Path, dict[str, Any]], packages: Collection[Path]) -> None:
        for path in self._file_times():
            if path.endswith(".rs") and _owner(path, packages) in stale:
                os.utime(self.source / path, follow_symlinks=False)
        for name in (manifest["package"]["name"] for manifest in stale.values()):
            for depth in ("*", "*/*"):  # A build script would find what it left there.
                for left in self.target.glob(f"{depth}/build/{name}-{'?' * 16}"):
                    shutil.rmtree(left)

    @contextmanager
    def noting_reads(self) -> Iterator[set[Path]]:
        """Around a build. The set is for the files that cargo knows of."""
        self.source.mkdir(parents=True, exist_ok=True)
        reads.forget(self.source)
        self._watching.touch()
        known: set[Path] = set()
        try:
            yield known
        finally:
            self._note_reads(known)

    def _note_reads(self, known: Collection[Path]) -> None:
        read = reads.since_forgetting(self.source)
        new = {n for n in read if self.source / n not in known and not _CARGO_READS.fullmatch(n)}
        write_atomically(self._unknown, json.dumps(sorted(new.union(_load(self._unknown, [])))))
        self._watching.unlink()

    def is_named_in(self, program: Path) -> bool:
        return os.fsencode(f"{self.top}/") in program.read_bytes()

    def attempts_apart(self, built: Compiled, target: Path) -> Iterator[None]:
        """Prepares a program's own `target` for each attempt at building it there.

        The first has others' crates copied in. One of those may hold this folder's path, so the
        second has nothing.
        """
        for depth in ("*", "*/*"):
            for part in ("deps", "build", ".fingerprint"):
                for path in self.target.glob(f"{depth}/{part}/*"):
                    copy = target / path.relative_to(self.target)
                    if (
                        path.name.partition(".")[0][-16:] in built.foreign_units
                        and not copy.exists()
                    ):
                        copy.parent.mkdir(parents=True, exist_ok=True)
                        (shutil.copytree if path.is_dir() else shutil.copy2)(path, copy)
        yield
        shutil.rmtree(target)
        yield


def _owner(path: str, packages: Collection[Path]) -> Path | None:
    return next((folder for folder in Path(path).parents if folder in packages), None)


def _load(path: Path, empty: Any) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else empty

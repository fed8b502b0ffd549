"""Tells a bench's files from the library's, and puts one side's bench onto the other side.

docs/benches.md has the rules.
"""

import copy
import posixpath
import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property, partial
from pathlib import PurePosixPath
from typing import Literal

import tomli_w

from ..host import reads
from ..model.code import rust_code
from .build import CRITERIONS
from .targets import DEV, NORMAL, Package, Repository, Table, Target, tables_of

Owner = Literal["bench", "library", "unclear", "fixed"]
"""A `fixed` file is an input of the bench that cannot leave its side, such as Cargo.toml."""

_COPY = ".input"
_FOR_BENCHES = re.compile(r"bench|(?<![a-z])perf(ormance)?(?![a-z])")
_FOR_TESTS = re.compile(
    r"bench|(?<![a-z])(test(s|ing|util\w*|data|kit)?|fixtures?|helpers?|support)(?![a-z])"
)
_NAMES_NO_FILE = re.compile(
    r'(doc = include_str !|bench_function|benchmark_group|BenchmarkId :: new) \( ".*?"'
)
_LITERAL = re.compile(r'"((?:[^"\\\n]|\\.){1,200})"')
_INCLUDED = re.compile(r'include_(?:bytes|str)!\s*\(\s*"([^"]+)(?=")')
_IS_NO_DATA = re.compile(r"(.*/)?(Cargo\.(toml|lock)|rust-toolchain(\.toml)?|\.cargo/.*)")


@dataclass(frozen=True)
class Bench:
    """One side's version of a target."""

    repository: Repository
    target: Target
    compiled: Mapping[str, Sequence[str]]
    """As its build gives them."""

    @cached_property
    def _is_for_benches(self) -> bool:
        """Whether its package is there only to measure other packages."""
        repository, own = self.repository, self.target.package
        others = repository.local_dependencies(own, NORMAL + DEV) - {own.name}
        measured = [each for name in others if not _is_for_tests(each := repository.packages[name])]
        has_code = _code_of(repository, self.compiled.get(own.name, ())).strip()
        needs_them = repository.local_dependencies(own, NORMAL)
        bench = _code_of(repository, self.compiled.get("", ()))
        library = own.manifest.get("lib", {}).get("name", own.name.replace("-", "_"))
        is_unused = library not in bench and "CARGO_BIN_EXE" not in bench
        return bool(measured) and (
            not has_code
            or bool(_FOR_BENCHES.search(f"{own.name} {own.folder}"))
            or (own.is_private and _is_for_tests(own) and is_unused)
            or (own.is_private and not needs_them and not all(each.is_private for each in measured))
        )

    def _only_for_the_bench(self, among: Callable[[Package], bool]) -> set[str]:
        """Of these packages, those that it compiles and that no library needs."""
        packages, own = self.repository.packages, self.target.package.name
        found = {name for name, each in packages.items() if name != own and among(each)}
        needs = {
            name: self.repository.local_dependencies(each, NORMAL)
            for name, each in packages.items()
            if name != own or not self._is_for_benches
        }
        while needed := found & {n for name in needs.keys() - found for n in needs[name]}:
            found -= needed
        return found.intersection(self.compiled)

    @cached_property
    def helpers(self) -> set[str]:
        """The local packages that are part of the bench."""
        own = [self.target.package.name] if self._is_for_benches else []
        return {*own, *self._only_for_the_bench(_is_for_tests)}

    @cached_property
    def _doubtful(self) -> set[str]:
        """The other packages that only the bench needs. They may be what it measures."""
        return set() if self._is_for_benches else self._only_for_the_bench(bool) - self.helpers

    def _compiled_by(self, *, the_bench: bool) -> set[str]:
        parts = (
            own for name, own in self.compiled.items() if (name in {"", *self.helpers}) == the_bench
        )
        return {path for own in parts for path in own}

    @cached_property
    def _of_the_bench(self) -> set[str]:
        return self._compiled_by(the_bench=True)

    @cached_property
    def _of_the_library(self) -> set[str]:
        """Without a file that it includes only as its documentation."""
        found = self._compiled_by(the_bench=False)
        texts = "".join(_rust_among(self.repository, found).values())
        docs = re.findall(r'doc\s*=\s*include_str!\s*\(\s*"(.*?)"', texts)
        others = _LITERAL.findall(_code_of(self.repository, found))
        return {
            path
            for path in found
            if not _is_named(path, docs, is_read=False) or _is_named(path, others, is_read=False)
        }

    @cached_property
    def code(self) -> str:
        return _code_of(self.repository, self._of_the_bench)

    @cached_property
    def _names(self) -> tuple[set[str], set[str]]:
        """The texts in the bench's code, and in the library's."""
        library = _code_of(self.repository, self._of_the_library)
        return set(_LITERAL.findall(self.code)), set(_LITERAL.findall(library))

    def with_copies_of(self, paths: Collection[str]) -> dict[str, str]:
        """The texts of its files that include one of these as data, changed to include a copy."""

        def redirect(file: str, found: re.Match[str]) -> str:
            path = posixpath.normpath(posixpath.join(file, "..", found[1]))
            return found[0] + _COPY * (path in paths)

        texts = _rust_among(self.repository, self._of_the_bench - self._of_the_library)
        changed = {
            file: _INCLUDED.sub(partial(redirect, file), text) for file, text in texts.items()
        }
        return {file: text for file, text in changed.items() if text != texts[file]}

    def owner_of(self, path: str, *, is_read: bool) -> Owner | None:
        """None if nothing here needs the file. `is_read` says whether either side reads it."""
        package, main = self.repository.owner(path), PurePosixPath(self.target.main)
        helps = bool(package and package.name in self.helpers)
        is_beside, is_code = self._is_beside(path, main), path.endswith(".rs")
        in_src = package and path.startswith(package.path("src") + "/")
        in_src = in_src and not (helps or is_beside or path == str(main))
        if _IS_NO_DATA.fullmatch(path):
            is_input = is_read or path in self._of_the_bench
            return "fixed" if is_input and _is_named(path, self._names[0], is_read=False) else None
        if is_code and path in self._of_the_library and self._is_an_input(path, is_read=is_read):
            return "fixed"
        if path in self._of_the_library:
            is_shared = path in self._of_the_bench and not is_code
            return (
                "unclear"
                if is_shared or (package and package.name in self._doubtful)
                else "library"
            )
        if in_src and is_code:
            return "library"
        if path in self._of_the_bench:
            return "bench"
        if is_code and not is_read:
            return None
        by_bench, by_library = (_is_named(path, names, is_read=is_read) for names in self._names)
        if is_beside and (is_read or by_bench or by_library):  # A build script may prepare it.
            return "bench"
        if by_library:
            return "unclear" if is_read and (by_bench or helps) else "library"
        if by_bench or (helps and (is_read or package != self.target.package)):
            return "bench"
        return "library" if in_src else "unclear" if is_read else None

    def _is_an_input(self, path: str, *, is_read: bool) -> bool:
        """Whether the bench takes this source file as data, in a way that no copy can serve."""
        if is_read:
            names = (each for each in self._names[0] if each.rstrip("/").endswith((".rs", "src")))
            return _is_named(path, names, is_read=True)
        built = re.findall(r"include_(?:bytes|str) ! \( concat ![^;]*", self.code)
        return _is_named(path, _LITERAL.findall("".join(built)), is_read=False)

    def _is_beside(self, path: str, main: PurePosixPath) -> bool:
        """Whether it is in the bench's folder, if that holds no library."""
        folder = main.parent
        if folder.parent.name == "benches":
            folder = folder.parent
        has_library = any(
            PurePosixPath(each).is_relative_to(folder) for each in self._of_the_library
        )
        return not has_library and PurePosixPath(path).is_relative_to(folder)

    @cached_property
    def crates(self) -> dict[str, Table]:
        """By key, the dependencies of the bench and of its helpers that their code uses."""
        repository, words = self.repository, set(re.findall(r"\w+", self.code))
        found = repository.dependencies(self.target.package, DEV)
        for name in self.helpers:
            found |= repository.dependencies(repository.packages[name], NORMAL)
        return {
            key: each
            for key, each in found.items()
            if key.replace("-", "_") in words and each["package"] not in repository.packages
        }

    @property
    def features_asked(self) -> dict[str, Table]:
        """By key, what the bench's own dependencies on local packages say of their features."""
        kinds = NORMAL + DEV if self._is_for_benches else DEV
        own = self.repository.dependencies(self.target.package, kinds).items()
        local = (each for each in own if each[1]["package"] in self.repository.packages)
        return {key: asked for key, each in local if (asked := _features_in(each))}

    @property
    def lock_file(self) -> str:
        return str(self.repository.workspace_of(self.target.package) / "Cargo.lock")

    @cached_property
    def locked(self) -> set[tuple[str, str]]:
        """The versions of those crates, and of all that only they need."""
        lock = _lock_of(self.repository, self.lock_file)
        names = _closure(lock, (each["package"] for each in self.crates.values()), CRITERIONS)
        names -= self.library_crates(self.repository)
        return {(each["name"], each["version"]) for each in lock if each["name"] in names}

    def library_crates(self, repository: Repository) -> set[str]:
        """The names in a side's lock file that are not the bench's to change."""
        packages = repository.packages
        libraries = (packages[n] for n in self.compiled if n in packages and n not in self.helpers)
        named = (
            d["package"] for p in libraries for d in repository.dependencies(p, NORMAL).values()
        )
        lock = _lock_of(repository, self.lock_file)
        return _closure(lock, (name for name in named if name not in packages), packages) | {
            *packages
        }


def _is_for_tests(package: Package) -> bool:
    return bool(_FOR_TESTS.search(f"{package.name} {package.folder}"))


def _features_in(dependency: Table) -> Table:
    return {key: value for key, value in dependency.items() if key.endswith("features")}


def _rust_among(repository: Repository, paths: Collection[str]) -> dict[str, str]:
    return repository.texts([path for path in paths if path.endswith(".rs")])


def _code_of(repository: Repository, paths: Collection[str]) -> str:
    """Without comments, unit tests and ids, which may name any file."""
    found = []
    for text in _rust_among(repository, paths).values():
        with suppress(ValueError):
            text = rust_code(text)
        found.append(re.split(r"# \[ cfg \( test \) \] mod \w+ \{", text)[0])
    return _NAMES_NO_FILE.sub("", "\n".join(found))


def _is_named(path: str, texts: Iterable[str], *, is_read: bool) -> bool:
    """Whether a text spells the file, or a folder above it. A plain word is too weak a sign
    unless the file is read."""
    parts = path.split("/")
    for text in (each for each in texts if is_read or "/" in each or "." in each):
        steps = [re.sub(r"\{[^}]*\}", "*", step) for step in text.split("/")]
        steps = [step for step in steps if step.strip(".*")]
        for start in range(len(parts) - len(steps) + 1 if steps else 0):
            if all(map(fnmatchcase, parts[start:], steps)):
                return True
    return False


def _lock_of(repository: Repository, path: str) -> list[Table]:
    with suppress(tomllib.TOMLDecodeError):
        return list(tomllib.loads(repository.texts([path]).get(path, "")).get("package", ()))
    return []


def _closure(lock: Sequence[Table], names: Iterable[str], leaves: Collection[str]) -> set[str]:
    found, left = set[str](), set(names)
    while left:
        found |= left
        own = (each for each in lock if each["name"] in left and each["name"] not in leaves)
        left = {need.split()[0] for each in own for need in each.get("dependencies", ())} - found
    return found


class Transplant:
    """A donor's bench, on its way to the other side, which may have its own version or none."""

    def __init__(
        self, donor: Bench, other: Repository, its_own: Bench | None, read: set[str]
    ) -> None:
        self._donor, self._other, self._its_own = donor, other, its_own
        package = donor.target.package
        self._package = other.packages.get(package.name)
        self._origins = {self._moved(path): path for path in donor.repository.files}
        self.files: dict[Owner | None, list[str]] = defaultdict(list)
        """Those that differ, by their paths on the other side."""
        for path in sorted({*self._origins, *other.files}):
            if (entry := self._entry(path)) != other.files.get(path):
                origin, is_new = self._origins.get(path, path), not (entry and path in other.files)
                is_read = any(reads.would_be_seen(p, read, is_new=is_new) for p in (path, origin))
                self.files[self._owner_of(path, origin, is_read=is_read)].append(path)
        self._copied = [p for p in self.files["library"] if self._entry(p)]
        self._including = donor.with_copies_of({self._origins[p] for p in self._copied})
        """The bench's files that take a file of the library as an input, such as its source."""

    def _moved(self, path: str) -> str:
        """The package may lie in another folder on the other side."""
        package = self._donor.target.package
        if not self._package or self._package.folder == package.folder:
            return path
        is_its = self._donor.repository.owner(path) == package
        return self._package.path(posixpath.relpath(path, package.folder)) if is_its else path

    def _entry(self, path: str) -> tuple[str, str] | None:
        return self._donor.repository.files.get(self._origins.get(path, ""))

    def _owner_of(self, path: str, origin: str, *, is_read: bool) -> Owner | None:
        owners = [self._donor.owner_of(origin, is_read=is_read)]
        if self._its_own:
            owners.append(self._its_own.owner_of(path, is_read=is_read))
        order: tuple[Owner, ...] = ("fixed", "library", "bench", "unclear")
        return next((owner for owner in order if owner in owners), None)

    @property
    def is_needed(self) -> bool:
        """Whether the two sides' benches differ."""
        donor, own = self._donor, self._its_own
        return (
            not own
            or bool(self.files["bench"])
            or bool(self.files["fixed"] or self._including)
            or (donor.crates, donor.locked) != (own.crates, own.locked)
            or donor.features_asked != own.features_asked
        )

    def result(self, *, with_unclear: bool) -> Repository | None:
        """None if the other side lacks the package, or cannot take an input."""
        donor, other = self._donor, self._other
        if not self._package or self.files["fixed"]:
            return None
        paths = [*self.files["bench"], *(self.files["unclear"] if with_unclear else ())]
        files: dict[str, tuple[str, str] | str | None] = {path: self._entry(path) for path in paths}
        for file, code in self._including.items():
            wanted = (p for p in self._copied if posixpath.basename(p) + _COPY in code)
            files |= {self._moved(file): code} | {p + _COPY: self._entry(p) for p in wanted}
        workspace = other.workspace_of(self._package)
        manifests = {workspace: copy.deepcopy(other.manifests[workspace])}
        manifests.setdefault(self._package.folder, copy.deepcopy(self._package.manifest))
        for name in {donor.target.package.name, *donor.helpers}:
            self._take_manifest(donor.repository.packages[name], manifests, manifests[workspace])
        for folder, manifest in manifests.items():
            if manifest != other.manifests.get(folder):
                files[str(folder / "Cargo.toml")] = tomli_w.dumps(manifest)
        if (lock := str(workspace / "Cargo.lock")) in other.files:
            kept = donor.library_crates(other)
            text = tomllib.loads(other.texts([lock])[lock])
            if theirs := _lock_of(donor.repository, donor.lock_file):
                text["package"] = [each for each in _lock_of(other, lock) if each["name"] in kept]
                text["package"] += (e for e in theirs if e["name"] not in kept and "source" in e)
                files[lock] = tomli_w.dumps(text)
        return Repository(other.tree.with_files(files, donor.repository.tree))

    def _take_manifest(
        self, theirs: Package, manifests: dict[PurePosixPath, Table], top: Table
    ) -> None:
        """A helper's whole manifest, or else its targets and its dev-dependencies."""
        donor, other = self._donor, self._other
        ours = other.packages.get(theirs.name)
        manifest = manifests.setdefault((ours or theirs).folder, {})
        given = copy.deepcopy(theirs.manifest)
        libraries = other.packages.keys() - donor.helpers
        known = ours.dependencies(NORMAL + DEV) if ours else {}
        shared = donor.repository.manifests[donor.repository.workspace_of(theirs)].get(
            "workspace", {}
        )
        resolved = donor.repository.dependencies(theirs, NORMAL + DEV)
        for table in tables_of(given, NORMAL + DEV if theirs.name in donor.helpers else DEV):
            for key, entry in table.items():
                if resolved[key]["package"] in libraries and key in known:
                    # It may name the library's version.
                    was = known[key] if isinstance(known[key], dict) else {"version": known[key]}
                    place = {k: v for k, v in was.items() if k not in _features_in(was)}
                    table[key] = place | _features_in(resolved[key])
                elif "workspace" in entry and key in shared.get("dependencies", ()):
                    inherited = top.setdefault("workspace", {}).setdefault("dependencies", {})
                    if key not in inherited or key not in donor.library_crates(other):
                        inherited[key] = shared["dependencies"][key]
        if theirs.name in donor.helpers:
            given |= {
                key: manifest[key] for key in ("workspace", "patch", "profile") if key in manifest
            }
            manifest.clear()
            manifest |= given
        else:
            _take_dev_dependencies(given, manifest)
        if theirs == donor.target.package:
            # Its other benches may lack their files or their features here.
            (own,) = (each for each in given["bench"] if each.get("name") == donor.target.name)
            manifest["bench"] = [
                own | {"path": posixpath.relpath(donor.target.main, theirs.folder)}
            ]
            manifest["package"]["autobenches"] = False


def _take_dev_dependencies(given: Table, manifest: Table) -> None:
    for table in tables_of(manifest, DEV):
        table.clear()
    for platform, section in {None: given, **given.get("target", {})}.items():
        for table in tables_of({**section, "target": {}}, DEV):
            own = (
                manifest.setdefault("target", {}).setdefault(platform, {}) if platform else manifest
            )
            own["dev-dependencies"] = table

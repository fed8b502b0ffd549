"""A commit's packages and bench targets, read from its manifests with no compiler."""

import posixpath
import re
import tomllib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from ..build.adapters import used_features
from ..catalog.spelling import suggest
from ..model.base import UserError
from ..sources.trees import Tree

Table = dict[str, Any]
NORMAL, DEV = ("dependencies", "build-dependencies"), ("dev-dependencies",)

_NEEDS_HARDWARE = re.compile(r"(accelerate|blas|cuda|gpu|metal|mkl|rocm)(?![a-z])")
_OTHER_HARNESS = re.compile(
    r"\b(bencher|brunch|divan|gungraun|iai|iai_callgrind|tango_bench)(?=::|;)"
)
OWN_MAIN = "a `main` of its own"


@dataclass(frozen=True)
class Package:
    folder: PurePosixPath
    manifest: Table

    @property
    def name(self) -> str:
        return str(self.manifest["package"]["name"])

    @property
    def is_private(self) -> bool:
        return self.manifest["package"].get("publish") in (False, [])

    def path(self, name: str) -> str:
        """From the top of the repository."""
        return posixpath.normpath(self.folder / name)

    def dependencies(self, kinds: Sequence[str]) -> Table:
        """For any platform, by the key under which each stands."""
        return {
            key: each for table in tables_of(self.manifest, kinds) for key, each in table.items()
        }

    def features_among(self, given: Iterable[str]) -> list[str]:
        """The given features that it has, spelt as it spells them."""
        crates = self.dependencies(NORMAL + DEV)
        optional = (key for key, each in crates.items() if "optional" in each)
        declared = {name.lower(): name for name in (*self.manifest.get("features", ()), *optional)}
        own = (name.removeprefix(f"{self.name.lower()}/") for name in given)
        return [declared.get(n, n) for n in own if n in declared or n.rpartition("/")[0] in crates]


def tables_of(manifest: Table, kinds: Sequence[str]) -> Iterator[Table]:
    """Its tables of these kinds of dependency, the general ones and those of each platform."""
    for section in (manifest, *manifest.get("target", {}).values()):
        for kind in kinds:
            yield from filter(None, [section.get(kind), section.get(kind.replace("-", "_"))])


@dataclass(frozen=True)
class Target:
    package: Package
    name: str
    main: str
    required_features: tuple[str, ...]
    other_harness: str
    """What it uses in place of criterion, where its source shows that."""
    is_usual: bool
    """Whether a plain `cargo bench` runs it."""

    @property
    def id(self) -> str:
        return f"{self.package.name}/{self.name}"

    def why_not_chosen(self, pattern: str, features: Sequence[str]) -> str | None:
        """Empty if the pattern chooses it, and None if the pattern is not about it."""
        name = self.id if "/" in pattern else self.name
        if name != pattern and not fnmatchcase(name, pattern):
            return None
        if self.other_harness:
            return left_out_for(self.id, self.other_harness)
        if name == pattern:
            return ""
        asked = ["default", *self.package.features_among(features)]
        declared = self.package.manifest.get("features", {})
        lacking = set(self.required_features) - {*asked, *used_features(declared, asked)}
        if special := sorted(filter(_NEEDS_HARDWARE.search, lacking)):
            return f"{self.id} needs the feature {special[0]}; name that feature, or the target"
        return "" if self.is_usual else f"{self.id} has `bench = false`; name the target"


class Repository:
    """One commit."""

    def __init__(self, tree: Tree) -> None:
        self.tree, self.files = tree, tree.entries()

    def texts(self, paths: Collection[str]) -> dict[str, str]:
        found = [path for path in paths if path in self.files and self.files[path][0] != "160000"]
        contents = self.tree.read_all([self.files[path][1] for path in found])
        return {p: c.decode("utf-8-sig", "replace") for p, c in zip(found, contents, strict=True)}

    @cached_property
    def manifests(self) -> dict[PurePosixPath, Table]:
        """By folder, the shallowest first. One that is no TOML may be a template."""
        paths = sorted((p for p in self.files if PurePosixPath(p).name == "Cargo.toml"), key=len)
        found = {}
        for path, text in self.texts(paths).items():
            with suppress(tomllib.TOMLDecodeError):
                found[PurePosixPath(path).parent] = tomllib.loads(text)
        return found

    @property
    def is_readable(self) -> bool:
        """False if its top manifest is broken, which is for cargo to explain."""
        return "Cargo.toml" not in self.files or PurePosixPath() in self.manifests

    @cached_property
    def packages(self) -> dict[str, Package]:
        """Of several with one name, it has the member of the outermost workspace."""
        return {each.name: each for each in reversed(self._all_packages)}

    @cached_property
    def _all_packages(self) -> list[Package]:
        def rank(package: Package) -> tuple[int, bool]:
            top = self.workspace_of(package)
            members = self.manifests.get(top, {}).get("workspace", {}).get("members", ())
            own = posixpath.relpath(package.folder, top)
            listed = any(fnmatchcase(own, posixpath.normpath(each)) for each in (".", *members))
            return len(top.parts), not listed

        named = (
            (f, each) for f, each in self.manifests.items() if "name" in each.get("package", ())
        )
        return sorted((Package(*each) for each in named), key=rank)

    def twins(self, name: str) -> list[Package]:
        """The other packages of that name, if they have benches."""
        alike = [each for each in self._all_packages if each.name == name]
        return [each for each in alike[1:] if any(self._benches(each))]

    @cached_property
    def _by_folder(self) -> dict[PurePosixPath, Package]:
        return {package.folder: package for package in self.packages.values()}

    def owner(self, path: str) -> Package | None:
        return next(filter(None, map(self._by_folder.get, PurePosixPath(path).parents)), None)

    def workspace_of(self, package: Package) -> PurePosixPath:
        """The folder of the nearest manifest with a `[workspace]` that does not exclude it."""
        if named := package.manifest["package"].get("workspace"):
            return PurePosixPath(package.path(named))
        for folder in (package.folder, *package.folder.parents):
            if (workspace := self.manifests.get(folder, {}).get("workspace")) is not None:
                excluded = (folder / each for each in workspace.get("exclude", ()))
                if not any(map(package.folder.is_relative_to, excluded)):
                    return folder
        return package.folder

    def dependencies(self, package: Package, kinds: Sequence[str]) -> dict[str, Table]:
        """By key, with what they take from the workspace, and each with its `package`."""
        shared = self.manifests.get(self.workspace_of(package), {}).get("workspace", {})
        found = {}
        for key, given in package.dependencies(kinds).items():
            own = shared.get("dependencies", {}).get(key) if "workspace" in given else given
            found[key] = {"package": key, **(own if isinstance(own, dict) else {})}
            if own is not given and "features" in given:
                found[key]["features"] = [*found[key].get("features", ()), *given["features"]]
        return found

    def local_dependencies(self, package: Package, kinds: Sequence[str]) -> set[str]:
        return {each["package"] for each in self.dependencies(package, kinds).values()} & {
            *self.packages
        }

    @cached_property
    def targets(self) -> dict[str, Target]:
        """By id. A file that is only a module of another bench is none."""
        tables = [
            (each, main, table)
            for each in self.packages.values()
            for main, table in self._benches(each)
        ]
        texts = self.texts({main for _, main, _ in tables})
        found = []
        for package, main, table in tables:
            text = re.sub(r"(?s)//[^\n]*|/\*.*?\*/", "", texts.get(main, ""))
            if table.get("harness", True):
                other = "`#[bench]`" if "#[bench]" in text or "path" in table else None
            elif "criterion" not in text and (named := _OTHER_HARNESS.search(text)):
                other = named[1]
            else:
                other = "" if self._may_have_criterion else OWN_MAIN
            if other is not None:
                features = tuple(table.get("required-features", ()))
                found.append(
                    Target(package, table["name"], main, features, other, table.get("bench", True))
                )
        return {each.id: each for each in sorted(found, key=lambda each: each.id)}

    def follow_renames(self, later: "Repository") -> None:
        """A target takes its later id, if the package in its folder only changed its name."""
        for old in list(self.targets.values()):
            package = later._by_folder.get(old.package.folder)
            if package and not (
                package.name in self.packages or old.package.name in later.packages
            ):
                self.targets[f"{package.name}/{old.name}"] = self.targets.pop(old.id)

    def _benches(self, package: Package) -> Iterator[tuple[str, Table]]:
        """The main file and the table of each, as cargo finds them."""
        pattern = re.compile(rf"{re.escape(package.path('benches'))}/([^/]+)(?:\.rs|/main\.rs)")
        usual = {found[1]: found[0] for found in map(pattern.fullmatch, self.files) if found}
        declared = {
            package.path(each["path"]) if "path" in each else usual.get(each["name"], ""): each
            for each in package.manifest.get("bench", ())
            if "name" in each
        }
        yield from declared.items()
        names = {each["name"] for each in declared.values()}
        for name, main in usual.items():
            if main not in declared and name not in names:
                yield main, {"name": name}

    @cached_property
    def _may_have_criterion(self) -> bool:
        """A crate of others' may bring it too, and the benches' files then speak of neither."""
        mains = [path for path in self.files if re.search(r"Cargo\.lock$|bench.*\.rs$", path)]
        said = f"{self.manifests} {self.texts(mains)}"
        return "criterion" in said.lower() or "'git':" in said

    def path_outside(self, package: Package) -> str | None:
        """A path dependency of the package, or of one that it needs, that leaves the repository."""
        top = self.workspace_of(package)
        for patches in self.manifests.get(top, {}).get("patch", {}).values():
            for key, own in patches.items():
                if "path" in own and _is_outside(top / own["path"]):
                    return f"{key} at {own['path']}"
        seen, left = set[str](), list[tuple[Package, Sequence[str]]]([(package, NORMAL + DEV)])
        while left:
            each, kinds = left.pop()
            for key, own in self.dependencies(each, kinds).items():
                inherited = "workspace" in each.dependencies(kinds)[key]
                start = self.workspace_of(each) if inherited else each.folder
                if _is_outside(start / own.get("path", "")):
                    return f"{key} at {own['path']}"
            new = self.local_dependencies(each, kinds) - seen
            seen |= new
            left += [(self.packages[name], NORMAL) for name in new]
        return None


def _is_outside(path: PurePosixPath) -> bool:
    return posixpath.normpath(path).startswith(("..", "/"))


def choose(
    sides: Sequence[Repository], patterns: Sequence[str], features: Sequence[str]
) -> tuple[list[str], list[str]]:
    """The ids of the targets to build, and a sentence on each that a glob had to leave out.

    Raises UserError with the true cause if a pattern or a feature is of no use.
    """
    for side in sides[:-1]:
        side.follow_renames(sides[-1])
    every = [each for side in sides for each in side.targets.items()]
    usable = {name: each for name, each in every if not each.other_harness}
    chosen: dict[str, None] = {}
    left_out: dict[str, str] = {}
    for pattern in patterns:
        whys = [(name, each.why_not_chosen(pattern, features)) for name, each in every]
        found = {name: why for name, why in whys if why is not None}
        others = {name: why for name, why in found.items() if (name, "") not in whys}
        if found and len(others) == len(found):
            raise UserError(f"bench: {'; '.join(others.values())}")
        if not found and all(side.is_readable for side in sides):
            names = {name if "/" in pattern else each.name for name, each in usable.items()}
            hint = suggest(pattern, names) if usable else "; the repository has none"
            raise UserError(f"bench: no criterion target matches {pattern!r}{hint}")
        chosen |= dict.fromkeys(sorted(found.keys() - others.keys()) or [pattern])
        left_out |= others
    packages = [each.package for name, each in every if name in chosen]
    for twin in (twin for each in packages for twin in sides[-1].twins(each.name)):
        left_out[str(twin.folder)] = f"the package in {twin.folder} is also called {twin.name}"
    for feature in features if packages else ():
        if not any(package.features_among([feature]) for package in packages):
            known = {name for package in packages for name in package.manifest.get("features", ())}
            raise UserError(
                f"features: no package of these benches has {feature!r}{suggest(feature, known)}"
            )
    for side in sides:
        for target in filter(None, map(side.targets.get, chosen)):
            if outside := side.path_outside(target.package):
                raise UserError(
                    f"bench: {target.id} needs {outside}, which is outside the repository and so "
                    "in no commit. Give it by its version or by its git URL"
                )
    return list(chosen), list(left_out.values())


def left_out_for(name: str, harness: str) -> str:
    return f"{name} does not use criterion, but {harness}"

"""A source's bench targets, as cargo describes them, and those that were asked for."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from ...model.base import Record
from ...model.code import code_fingerprint
from ...model.fingerprint import source_files
from ..cargo import Cargo, CompileError

_NEEDS_HARDWARE = re.compile("accelerate|blas|cuda|gpu|metal|mkl|rocm")


class BenchTarget(Record):
    """Its paths start at the top of the source."""

    package: str
    version: str
    name: str
    workspace: Path
    manifest: Path
    main: Path
    required_features: tuple[str, ...]
    package_features: tuple[str, ...]
    criterion_names: tuple[str, ...]
    """The package's dependencies that are named criterion, or renamed to it."""
    own_files: dict[Path, str]
    """With their fingerprints, the files that are the benchmark and no part of what it measures."""

    @property
    def id(self) -> str:
        return f"{self.package}/{self.name}"

    def features_among(self, given: Sequence[str]) -> list[str]:
        """The given features that this package declares, spelt as it spells them."""
        declared = {name.lower(): name for name in self.package_features}
        own = (name.removeprefix(f"{self.package}/").lower() for name in given)
        return [declared[name] for name in own if name in declared]

    def answers_to(self, pattern: str, features: Sequence[str]) -> bool:
        """A glob leaves out what needs a GPU or a BLAS, unless its features were asked for."""
        name = self.id if "/" in pattern else self.name
        lacking = set(self.required_features) - set(self.features_among(features))
        suitable = self.criterion_names and not any(map(_NEEDS_HARDWARE.search, lacking))
        return name == pattern or bool(suitable and fnmatchcase(name, pattern))


def find_targets(top: Path, cargo_for: Callable[[Path], Cargo]) -> list[BenchTarget]:
    """Of every member of the top workspace, and of any other workspace that names criterion."""
    others = (path for path in source_files(top) if path.name == "Cargo.toml")
    manifests = [path for path in others if b"criterion" in path.read_bytes()]
    if (top / "Cargo.toml").exists():
        manifests.insert(0, top / "Cargo.toml")
    seen, found = set[Path](), []
    for manifest in (each for each in manifests if each not in seen):
        try:
            asked = cargo_for(manifest).ask("metadata", "--format-version", "1", "--no-deps")
        except CompileError:
            if manifest.parent == top:
                raise
            continue  # It may be a template or a test's fixture.
        metadata = json.loads(asked)
        seen.add(manifest)
        for package in metadata["packages"]:
            seen.add(Path(package["manifest_path"]))
            found += _targets_of(package, Path(metadata["workspace_root"]), top)
    return sorted({each.id: each for each in reversed(found)}.values(), key=lambda each: each.id)


def _targets_of(package: dict[str, Any], workspace: Path, top: Path) -> list[BenchTarget]:
    manifest, targets = Path(package["manifest_path"]), package["targets"]
    mains = {
        target["name"]: Path(target["src_path"]).resolve()
        for target in targets
        if target["kind"] == ["bench"]
    }
    code = [Path(target["src_path"]).resolve() for target in targets if target["kind"] != ["bench"]]
    named = (
        each for each in package["dependencies"] if "criterion" in (each["name"], each["rename"])
    )
    names = tuple(dict.fromkeys(each["name"] for each in named))
    return [
        BenchTarget(
            package=package["name"],
            version=package["version"],
            name=target["name"],
            workspace=workspace.relative_to(top),
            manifest=manifest.relative_to(top),
            main=mains[target["name"]].relative_to(top),
            required_features=target.get("required-features", ()),
            package_features=tuple(package["features"]),
            criterion_names=names,
            own_files={
                path.relative_to(top): code_fingerprint(path)
                for path in _own_files(mains[target["name"]], mains.values(), [manifest, *code])
            },
        )
        for target in targets
        if target["kind"] == ["bench"]
    ]


def _own_files(main: Path, mains: Iterable[Path], measured: Sequence[Path]) -> list[Path]:
    """The files in a bench's folder, less those of other targets.

    These files may replace the baseline's, and must not bring the candidate's library along. So if
    the folder also holds measured code, only the bench's own file or subfolder counts.
    """

    def root(path: Path) -> Path:
        return path.parent if path.name == "main.rs" else path

    folder = root(main).parent
    if any(path.is_relative_to(folder) for path in measured):
        shares = any(path.is_relative_to(root(main)) for path in measured)
        return [main] if shares or root(main) == main else list(source_files(root(main)))
    others = [root(other) for other in mains if not main.is_relative_to(root(other))]
    files = (path for path in source_files(folder) if path == path.resolve())
    return [path for path in files if not any(map(path.is_relative_to, others))]

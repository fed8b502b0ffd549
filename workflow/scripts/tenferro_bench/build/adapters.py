"""An adapter's folder: what it offers, and which files a build of it compiles.

A folder may name a base, and then holds only the files that differ from the base's.
"""

import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from ..catalog import files
from ..catalog.spelling import suggest
from ..model.base import Record, UserError
from ..model.code import rust_code
from ..model.fingerprint import source_files
from ..model.places import BUNDLED, as_typed

RUST_WORKERS = BUNDLED / "workflow/workers/rust"
FAMILIES = "src/families"
SHIPPED_FOR = range(4, 10)
"""The releases 0.N whose API a shipped adapter has."""

_BASE_FILE, _MANIFEST = "adapter.yaml", "Cargo.toml"
_OF_A_FAMILY = re.compile(rf"{FAMILIES}/(?!mod\.rs)(\w+)(?:\.rs|/.+)")
_GATED_MODULE = re.compile(r'# \[ cfg \( feature = "([^"]+)" \) \] (?:pub )?mod (\w+) ;')


class _BaseFile(Record):
    base: str
    """A shipped adapter's name, or a folder's path from this one."""


def find_adapters(choice: Sequence[str], features: tuple[str, ...]) -> tuple[Path, ...]:
    """Those of the chosen adapters that have the features, in the order to try them."""
    offered: dict[Path, set[str]] = {}
    for name in choice:
        folder = _folder_of(name, as_typed(".").absolute(), "rust.adapter")
        declared = manifest_of(folder).get("features", {})
        offered[folder] = {name for name in declared if not name.startswith(("default", "_"))}
    if fitting := tuple(folder for folder, known in offered.items() if known >= set(features)):
        return fitting
    known = next(iter(offered.values()))
    feature = min(set(features) - known)
    raise UserError(f"features: the adapter has no {feature!r}{suggest(feature, known)}")


def _folder_of(name: str, start: Path, asked_by: object) -> Path:
    shipped = {path.name: path for path in (RUST_WORKERS / "adapters").iterdir()}
    folder = shipped.get(name, start / Path(name).expanduser())
    if not folder.is_dir():
        whole = [name for name, path in shipped.items() if (path / _MANIFEST).exists()]
        raise UserError(f"{asked_by}: {name!r} is no adapter and no folder{suggest(name, whole)}")
    return folder


def adapter_files(adapter: Path, above: tuple[Path, ...] = ()) -> dict[str, Path]:
    """The files of an adapter and of its bases, by their paths in the package.

    `above` has the adapters whose base this one is, to detect a cycle.
    """
    found = {name: adapter / name for name in crate_files(adapter)}
    if not (path := found.pop(_BASE_FILE, None)):
        return found
    base = _folder_of(files.parse(_BaseFile, files.read(path)).base, adapter, path)
    if base.resolve() in (above := (*above, adapter.resolve())):
        raise UserError(f"{path}: this adapter is its own base")
    return adapter_files(base, above) | found


def manifest_of(adapter: Path) -> dict[str, Any]:
    if not (path := adapter_files(adapter).get(_MANIFEST)):
        raise UserError(
            f"rust.adapter: {adapter} has no {_MANIFEST}, and no {_BASE_FILE} that names a base "
            "with one, as in `base: engines`"
        )
    return read_manifest(path.parent)


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / _MANIFEST
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path}: {error}") from None


def used_features(declared: dict[str, list[str]], chosen: Sequence[str]) -> dict[str, list[str]]:
    """The chosen features, and those that they turn on."""
    used = {name: declared[name] for name in chosen if name in declared}
    others = {name: enabled for name, enabled in declared.items() if name not in used}
    for enabled in list(used.values()):
        used |= used_features(others, enabled)
    return used


def crate_files(crate: Path) -> list[str]:
    """All but the lock file, which an editor may leave there and no build reads."""
    names = (path.relative_to(crate).as_posix() for path in source_files(crate))
    return [name for name in names if name != "Cargo.lock"]


def family_of(name: str) -> str | None:
    """The family whose file this is, or whose folder holds it."""
    found = _OF_A_FAMILY.fullmatch(name)
    return found[1] if found else None


def compiled_files(adapter: Path, features: Sequence[str]) -> dict[str, Path]:
    """The adapter's files, less the modules that are declared only under a feature that is off.

    A build gets no other files, so it fails if it needs one that is left out here.
    """
    declared, found = manifest_of(adapter).get("features", {}), adapter_files(adapter)
    off = declared.keys() - used_features(declared, features).keys()
    unused = [
        f"{folder}/{module}{ending}"
        for folder, parent in _parent_modules(found).items()
        for module in _modules_under(off, parent)
        for ending in (".rs", "/")
    ]
    return {name: path for name, path in found.items() if not name.startswith(tuple(unused))}


def _parent_modules(found: Mapping[str, Path]) -> dict[str, Path]:
    """By folder, the file that declares its modules."""
    folders = {str(PurePosixPath(name).parent) for name in found}
    parents = {f: "src/main.rs" if f == "src" else f"{f}.rs" for f in folders}
    return {folder: found[name] for folder, name in parents.items() if name in found}


def _modules_under(features: set[str], parent: Path) -> list[str]:
    try:
        text = parent.read_text(encoding="utf-8")
        code = rust_code(text) if "cfg" in text else ""
    except ValueError:  # The compiler will say what is wrong with it.
        return []
    gated = _GATED_MODULE.findall(code)
    return [
        name for feature, name in gated if feature in features and code.count(f"mod {name} ;") == 1
    ]


def shipped_routes() -> list[str]:
    """The routes that the shipped cases and cudarc's worker declare. No other has routes."""
    files = (f"adapters/cases/{FAMILIES}/mod.rs", "references/cudarc/src/main.rs")
    text = "".join((RUST_WORKERS / file).read_text(encoding="utf-8") for file in files)
    lists = re.findall(r"(?:const ROUTES.*=|routes:) &\[([^]]*)", text)
    return sorted(re.findall(r'"(.*?)"', "".join(lists)))

"""An adapter's folder: what it offers, and which of its files a build compiles."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..catalog.spelling import suggest
from ..model.base import UserError
from ..model.code import rust_code
from ..model.fingerprint import source_files
from ..model.places import BUNDLED

RUST_WORKERS = BUNDLED / "workflow/workers/rust"
FAMILIES = "src/families"

_GATED_MODULE = re.compile(r'# \[ cfg \( feature = "([^"]+)" \) \] (?:pub )?mod (\w+) ;')


def find_adapters(choice: Sequence[str], features: tuple[str, ...]) -> tuple[Path, ...]:
    """Those of the chosen adapters that have the features, in the order to try them."""
    bundled = {path.name: path for path in (RUST_WORKERS / "adapters").iterdir()}
    offered: dict[Path, set[str]] = {}
    for name in choice:
        folder = bundled.get(name, Path(name).expanduser().absolute())
        if not (folder / "Cargo.toml").is_file():
            raise UserError(f"rust.adapter: {name!r} has no Cargo.toml{suggest(name, bundled)}")
        declared = read_manifest(folder).get("features", {})
        offered[folder] = {name for name in declared if not name.startswith(("default", "_"))}
    if fitting := tuple(folder for folder, known in offered.items() if known >= set(features)):
        return fitting
    known = next(iter(offered.values()))
    feature = min(set(features) - known)
    raise UserError(f"features: the adapter has no {feature!r}{suggest(feature, known)}")


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / "Cargo.toml"
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path}: {error}") from None


def used_features(declared: dict[str, list[str]], chosen: Sequence[str]) -> dict[str, list[str]]:
    """The chosen features, and those that they turn on."""
    used = {name: declared[name] for name in chosen if name in declared}
    for enabled in list(used.values()):
        used |= used_features(declared, enabled)
    return used


def crate_files(crate: Path) -> list[str]:
    """Less the lock file that an editor leaves there, which no build reads."""
    names = (path.relative_to(crate).as_posix() for path in source_files(crate))
    return [name for name in names if name != "Cargo.lock"]


def compiled_files(adapter: Path, features: Sequence[str]) -> list[str]:
    """Less the modules that `src/main.rs` declares only under a feature that is off.

    A build gets no other files, so it fails if it needs one that is left out here.
    """
    declared, main = read_manifest(adapter).get("features", {}), adapter / "src/main.rs"
    off = declared.keys() - used_features(declared, features).keys()
    try:
        code = rust_code(main.read_text(encoding="utf-8"))
    except (FileNotFoundError, ValueError):  # The compiler will say what is wrong with it.
        code = ""
    unused: list[str] = []
    for feature, module in _GATED_MODULE.findall(code):
        if feature in off and code.count(f"mod {module} ;") == 1:
            unused += [f"src/{module}.rs", f"src/{module}/"]
    return [name for name in crate_files(adapter) if not name.startswith(tuple(unused))]

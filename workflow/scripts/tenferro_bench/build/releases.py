"""A release of tenferro is only its crates. This finds them, and makes their workspace again."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import tomli_w

from ..model.base import UserError
from ..model.fingerprint import fingerprint
from ..model.places import cache, write_atomically
from ..sources.git import git
from ..sources.sources import Resolved
from ..sources.trees import Tree
from .adapters import read_manifest
from .cargo import Cargo, CompileError
from .cargo_settings import tool_environment
from .mirror import mirror
from .toolchain import Toolchain

LOCK_CARRIER = "tenferro-linalg"
"""Of a release's crates, the one whose Cargo.lock covers the most."""

_TOP_CRATES = (LOCK_CARRIER, "tenferro-ad", "tenferro-einsum", "tenferro-fft")
"""With their dependencies, these are all the crates for a CPU."""
_UNPUBLISHED_DEV_DEPENDENCIES = {"tenferro-runtime": ["tenferro-cpu"]}
"""Publishing removes a dev-dependency that would make a cycle."""


@contextmanager
def expected(release: str | None) -> Iterator[None]:
    """Turns cargo's failure to find the release into the user's mistake that it is."""
    try:
        yield
    except CompileError as error:
        if release and "select a version for the requirement `tenferro-" in str(error):
            raise UserError(f"tenferro: the registry has no release {release}") from None
        raise


def crates_of(cargo: Cargo, toolchain: Toolchain) -> dict[str, Path]:
    """The folder of each of tenferro's crates that a package depends on."""
    metadata = cargo.ask("metadata", "--format-version", "1", "--filter-platform", toolchain.host())
    return {
        crate["name"]: Path(crate["manifest_path"]).parent
        for crate in json.loads(metadata)["packages"]
        if crate["name"].startswith("tenferro-")
    }


def commit_of(crate: Path) -> str | None:
    record = crate / ".cargo_vcs_info.json"
    return json.loads(record.read_bytes())["git"]["sha1"] if record.exists() else None


def tree_of(resolved: Resolved, toolchain: Toolchain, build_directory: Path) -> Tree:
    """Use it only under `hold_build_directory`. Raises Unavailable or CompileError."""
    if not (release := resolved.source.release):
        return resolved.tree()
    empty = cache() / "clones" / fingerprint("releases")
    git("init", "--bare", "--quiet", "--object-format=sha1", empty)
    return Tree("0" * 40, [empty]).of_folder(_workspace_of(release, toolchain, build_directory))


def described(resolved: Resolved, tree: Tree) -> Resolved:
    """With the commit of a release, which only its crates know."""
    if not (resolved.source.release and (record := tree.files().get(".cargo_vcs_info.json"))):
        return resolved
    commit = json.loads(tree.read(record))["git"]["sha1"]
    return resolved.model_copy(
        update={"source": resolved.source.model_copy(update={"commit": commit})}
    )


def _workspace_of(release: str, toolchain: Toolchain, build_directory: Path) -> Path:
    folder = build_directory / "releases" / release
    if (folder / "Cargo.toml").exists():  # It is written last.
        return folder
    crates = _download(release, toolchain, build_directory)
    # As in tenferro's repository, since its tests include files by their relative paths.
    places = {name: f"crates/{name}" for name in crates}
    for name, released in crates.items():
        mirror(released, folder / places[name])
        manifest = read_manifest(released)
        for other in _UNPUBLISHED_DEV_DEPENDENCIES.get(name, []):
            manifest.setdefault("dev-dependencies", {}).setdefault(other, f"={release}")
        write_atomically(folder / places[name] / "Cargo.toml", tomli_w.dumps(manifest))
    for name in ("Cargo.lock", ".cargo_vcs_info.json"):
        shutil.copyfile(crates[LOCK_CARRIER] / name, folder / name)
    workspace = {
        "workspace": {"members": sorted(places.values()), "resolver": "3"},
        "patch": {"crates-io": {name: {"path": place} for name, place in places.items()}},
    }
    write_atomically(folder / "Cargo.toml", tomli_w.dumps(workspace))
    return folder


def _download(release: str, toolchain: Toolchain, build_directory: Path) -> dict[str, Path]:
    folder = build_directory / "releases/download"
    manifest = {
        "package": {"name": "download", "edition": "2024"},
        "lib": {"path": "nothing.rs"},
        "dependencies": dict.fromkeys(_TOP_CRATES, f"={release}"),
        "workspace": {},
    }
    write_atomically(folder / "Cargo.toml", tomli_w.dumps(manifest))
    (folder / "Cargo.lock").unlink(missing_ok=True)
    env = tool_environment(toolchain, build_directory / "target")
    with expected(release):
        return crates_of(Cargo.of(toolchain, folder, env), toolchain)

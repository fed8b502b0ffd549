"""A cargo package, in the cache, that joins an adapter to a tenferro source."""

import re
import shutil
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import tomli_w

from ..model.base import UserError
from ..model.fingerprint import file_fingerprint, fingerprint
from ..model.places import write_atomically
from ..model.run import Source
from . import releases
from .adapters import FAMILIES, compiled_files, manifest_of, read_manifest, used_features
from .cargo import Cargo, CompileError
from .cargo_settings import cargo_environment
from .mirror import mirror, mirror_files, write_if_changed
from .recipe import CORE, Recipe, code_of
from .shared_folder import SharedFolder


class BuildDirectory:
    """Use it only under `hold_build_directory`: all builds with one compiler share its folder."""

    def __init__(self, recipe: Recipe, own: Path | None = None) -> None:
        """`own` is a folder for a worker that would read the shared one at run time."""
        self.recipe, self.shared, self._own = recipe, SharedFolder(recipe.build_directory), own
        self.top = own or self.shared.top
        self.package = self.top / "worker"
        self.output = self.top / recipe.cargo_output.relative_to(recipe.build_directory)
        self.lock = self.package / "Cargo.lock"

    def prepare(self) -> Source:
        """Lays the package out with its lock file. Returns the source with its commit."""
        recipe, source = self.recipe, self.recipe.resolved.source
        mirror(CORE, self.top / "core")
        mirror_files(compiled_files(recipe.adapter, recipe.features), self.package)
        if code_of(recipe.adapter, recipe.features, recipe.patches) != recipe.code:
            raise UserError("the worker's code changed during the run; run the command again")

        manifest: dict[str, Any] = manifest_of(recipe.adapter) | {"workspace": {}}
        # Cargo wants the source to have the features that are only declared, too.
        manifest["features"] = used_features(manifest.get("features", {}), recipe.features)
        dependencies = manifest["dependencies"] = _used_dependencies(manifest, recipe.features)
        if "bench-worker" in dependencies:
            dependencies["bench-worker"] = {"path": "../core"}
        wanted = [name for name in dependencies if name.startswith("tenferro-")]
        checkout = self.top / "source"
        if source.release:
            places = {name: {"version": f"={source.release}"} for name in wanted}
        else:
            tree = recipe.resolved.tree()
            if self._own:
                tree.export(checkout)
            else:
                self.shared.lay_out(tree)
            places = _crates_in(checkout, wanted, source)
            manifest["patch"] = _patches_of(checkout)
        for name, place in places.items():
            given = dependencies[name] if isinstance(dependencies[name], dict) else {}
            dependencies[name] = {k: v for k, v in given.items() if k not in ("version", "path")}
            dependencies[name] |= place
        patches = {name: {"path": str(folder)} for name, folder in recipe.patches.items()}
        manifest.setdefault("patch", {}).setdefault("crates-io", {}).update(patches)
        write_if_changed(self.package / "Cargo.toml", tomli_w.dumps(manifest).encode())

        # A fresh resolve can pick dependencies that the source was never tested with.
        if source.release:
            self._resolve(b"")
            crates = releases.crates_of(self.cargo, recipe.toolchain)
            if not (carrier := crates.get(releases.LOCK_CARRIER)):
                needed = releases.LOCK_CARRIER
                raise UserError(f"rust.adapter: to measure a release, it must depend on {needed}")
            checkout = carrier
            source = source.model_copy(update={"commit": releases.commit_of(carrier)})
        own_lock = checkout / "Cargo.lock"
        self._resolve(own_lock.read_bytes() if own_lock.exists() else b"", checkout)
        if recipe.patches:
            self._check_patches()
        return source

    def leave_out(self, family: str) -> None:
        empty = b"pub const OPERATIONS: &[super::Operation] = &[];\n"
        (self.package / FAMILIES / f"{family}.rs").write_bytes(empty)

    @property
    def cargo(self) -> Cargo:
        recipe, source = self.recipe, self.recipe.resolved.source
        env = cargo_environment(
            recipe.toolchain, recipe.profile, recipe.flags, self.top / "target"
        ) | {
            **self.shared.variables(self._own),
            # Nothing here may name the commit, or no two commits would give the same worker.
            "BENCH_BUILD": recipe.adapter.name,
            "BENCH_FEATURES": ",".join(recipe.features),
            "BENCH_LIBRARY_VERSION": source.release or "unreleased",
            **({"BENCH_LIBRARY_PATH": str(recipe.blas.prefix / "lib")} if recipe.blas else {}),
            **recipe.env,
        }
        features = "--no-default-features", "--features", ",".join(recipe.features)
        return Cargo.of(recipe.toolchain, self.package, env, *features)

    def crates(self) -> set[str]:
        source, features = self.recipe.resolved.source, ",".join(self.recipe.features)
        try:
            with releases.expected(source.release):
                return self.cargo.crates("--edges", "normal,build")
        except CompileError as error:
            if lacks := re.search(r"`(tenferro-[\w-]+)`.*features?:? `(.+?)` but", str(error)):
                raise UserError(
                    f"features: {features} needs the feature `{lacks[2]}` of {lacks[1]}, "
                    f"which tenferro {source.describe()} does not have"
                ) from None
            raise

    def _resolve(self, start: bytes, checkout: Path | None = None) -> None:
        """Completes a lock file, and keeps the result.

        Commits with the same `start` all begin from the first such commit's result. Two commits
        then differ only in the crates that they change themselves, and a later one needs no
        network.
        """
        ours = [read_manifest(folder) for folder in (self.package, CORE)]
        if self._own:  # It takes the crates that the shared build had.
            shutil.copyfile(self.shared.top / "worker/Cargo.lock", self.lock)
            return
        theirs = sorted(map(file_fingerprint, checkout.rglob("Cargo.toml"))) if checkout else []
        first = self.recipe.build_directory / "locks" / fingerprint(ours, start.decode())
        exact = first.with_suffix(f".{fingerprint(theirs)}")
        if exact.exists():
            self.lock.write_bytes(exact.read_bytes())
            return
        self.lock.write_bytes(first.read_bytes() if first.exists() else start)
        self.crates()
        for kept in (first, exact):
            if not kept.exists():
                write_atomically(kept, self.lock.read_bytes())

    def _check_patches(self) -> None:
        recipe = self.recipe
        local = {Path(found[1]) for c in self.crates() if (found := re.search(r" \((/.*)\)$", c))}
        # Cargo only warns of an unused patch, and would measure the unpatched crate.
        for name, folder in recipe.patches.items():
            if folder not in local:
                raise UserError(f"rust.patches.{name}: no dependency takes this crate's version")
        watched = [self.top, *recipe.patches.values()]
        for folder in sorted(local):
            if not any(map(folder.is_relative_to, watched)):
                raise UserError(
                    f"rust.patches: a patch depends on {folder}, where an edit would go unseen; "
                    "name that crate too"
                )
        # Cargo would miss an edit that left a file's time older, as a restored copy does.
        for name in recipe.patches:
            mark = recipe.code[f"patch {name}"]
            last = recipe.build_directory / f"{name}.{recipe.profile}"
            if not last.exists() or last.read_text(encoding="utf-8") != mark:
                for stamp in recipe.cargo_output.parent.glob(f".fingerprint/{name}-{'?' * 16}"):
                    shutil.rmtree(stamp)
                write_atomically(last, mark)


def _used_dependencies(manifest: dict[str, Any], chosen: Sequence[str]) -> dict[str, Any]:
    """Leaves out optional dependencies that are off, which cargo would still want to resolve."""
    enabled = [*chosen, *chain.from_iterable(manifest["features"].values())]
    named = {feature.removeprefix("dep:").partition("/")[0].rstrip("?") for feature in enabled}
    return {
        name: given
        for name, given in manifest.get("dependencies", {}).items()
        if name in named or not (isinstance(given, dict) and given.get("optional"))
    }


def _crates_in(checkout: Path, wanted: list[str], source: Source) -> dict[str, dict[str, str]]:
    found: dict[str, Path] = {}
    for pattern in ("Cargo.toml", "*/Cargo.toml", "*/*/Cargo.toml"):
        for path in sorted(checkout.glob(pattern)):
            found.setdefault(read_manifest(path.parent).get("package", {}).get("name"), path.parent)
    if missing := [name for name in wanted if name not in found]:
        raise UserError(
            f"tenferro: {source.origin} has no crate {missing[0]} at {source.describe()}; "
            "is it a checkout of tenferro? With --bench, any repository's own benches are compared."
        )
    return {name: {"path": str(found[name])} for name in wanted}


def _patches_of(checkout: Path) -> dict[str, Any]:
    """Cargo honours only the top package's patches, so the source's own are repeated there."""
    if not (checkout / "Cargo.toml").exists():
        return {}
    patches: dict[str, Any] = read_manifest(checkout).get("patch", {})
    for registry in patches.values():
        for patch in registry.values():
            if "path" in patch:
                patch["path"] = str(checkout / patch["path"])
    return patches

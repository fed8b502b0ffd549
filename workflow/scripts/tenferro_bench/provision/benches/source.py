"""A source in the build directory, where cargo compiles its benches."""

import itertools
import json
import re
import shlex
import shutil
import tomllib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import tomli_w
from pydantic import TypeAdapter

from ...model.base import UserError
from ...model.fingerprint import fingerprint
from ...model.places import write_atomically
from ...model.public import public_text
from ...model.run import Source
from .. import releases
from ..adapters import RUST_WORKERS, crate_files, read_manifest
from ..builds import drafted
from ..cargo import Cargo
from ..cargo_settings import folder_to_run_in, tool_environment
from ..mirror import mirror, write_if_changed
from ..recipe import cached_build
from .recipe import REGION, REPLACEMENT, BenchRecipe
from .targets import BenchTarget, find_targets

_CRATES_IO = "registry+https://github.com/rust-lang/crates.io-index"
"""As a lock file names it, whichever mirror serves it."""

# Only benches and tests get CARGO_TARGET_TMPDIR.
_WRAPPER = """#!/bin/sh
if [ -n "${{CARGO_TARGET_TMPDIR-}}" ] && [ -n "${{BENCH_ARGUMENTS-}}" ]; then
    export CARGO_MANIFEST_DIR="$BENCH_PACKAGE"
    printf '%s\\n' "$@" {flags} >"$BENCH_ARGUMENTS"
fi
exec "$@" {flags}
"""


class Overlay(NamedTuple):
    """Another source's version of a bench."""

    target: BenchTarget
    top: Path


class BenchSource:
    """Use it only under `hold_build_directory`.

    Every source is compiled in one folder, so that cargo rebuilds just what differs. A bench runs
    in a lasting copy, since it may read its package's files.
    """

    def __init__(self, recipe: BenchRecipe) -> None:
        self.recipe, self._own = recipe, recipe.build_directory.resolve() / "benches"
        self.top, self.copy = self._own / "source", cached_build(recipe.source_key) / "source"

    @cached_property
    def targets(self) -> list[BenchTarget]:
        """Raises Unavailable or CompileError."""
        listed, kind = self.copy.with_name("targets.json"), TypeAdapter(list[BenchTarget])
        if not listed.exists():
            self.lay_out()
            found = find_targets(self.top, self.cargo)
            with drafted(self.copy.parent, self.recipe.build_directory) as draft:
                shutil.copytree(self.top, draft / self.copy.name, symlinks=True)
                (draft / listed.name).write_bytes(kind.dump_json(found))
        return kind.validate_json(listed.read_bytes())

    def lay_out(self, overlay: Overlay | None = None) -> None:
        if release := self.recipe.resolved.source.release:
            shutil.rmtree(self.top / ".cargo", ignore_errors=True)
            mirror(self._release(release), self.top)
            shutil.copyfile(self._release(release) / "Cargo.lock", self.top / "Cargo.lock")
        else:
            self.recipe.resolved.tree().export(self.top)
        if overlay:
            put_over(overlay, self.top)

    def _release(self, release: str) -> Path:
        return releases.workspace_of(release, self.recipe.toolchain, self.recipe.build_directory)

    def described(self) -> Source:
        """The source, with the commit filled in for a release."""
        source = self.recipe.resolved.source
        commit = (
            releases.commit_of(self._release(source.release)) if source.release else source.commit
        )
        return source.model_copy(update={"commit": commit})

    def configs(self, folder: Path) -> list[Path]:
        """The repository's cargo configs that apply in this folder. Later ones take precedence."""
        folders = [each for each in (folder, *folder.parents) if each.is_relative_to(self.top)]
        named = (each / ".cargo" / name for each in folders for name in ("config", "config.toml"))
        return list(filter(Path.is_file, named))[::-1]

    def cargo(self, manifest: Path, *settings: str) -> Cargo:
        recipe, target = self.recipe, self.recipe.build_directory / "target"
        wrapper = self._own / "rustc-wrapper"
        write_if_changed(wrapper, _WRAPPER.format(flags=shlex.join(recipe.flags)).encode())
        wrapper.chmod(0o755)
        env = tool_environment(recipe.toolchain, target) | recipe.env
        env |= {"RUSTC_WRAPPER": str(wrapper), "CARGO_INCREMENTAL": "0"}
        env["CARGO_PROFILE_DEV_DEBUG"] = "false"  # As in a suite's build, whose crates it shares.
        options = ["--manifest-path", str(manifest)]
        for setting in (*map(str, self.configs(manifest.parent)), *settings):
            options += ["--config", setting]
        return Cargo(recipe.toolchain.bin / "cargo", folder_to_run_in(self._own), env, options)

    def cargo_with_replacement(
        self, target: BenchTarget, selection: Sequence[str]
    ) -> tuple[Cargo, int]:
        """Also returns the number of crates. Raises UserError if cargo does not take ours."""
        manifest, lock = self.top / target.manifest, self.top / target.workspace / "Cargo.lock"
        # Two commits with one lock file, or with none, must get the same crates.
        start = lock.read_text(encoding="utf-8") if lock.exists() else ""
        kept = self._own / "locks" / fingerprint(start, target.package)
        if kept.exists():
            shutil.copyfile(kept, lock)
        self.cargo(manifest).crates("--depth", "0", *selection)
        if not kept.exists():
            write_atomically(kept, lock.read_bytes())

        names = {"criterion", *target.criterion_names}
        locked = tomllib.loads(lock.read_text(encoding="utf-8"))["package"]
        patches = [
            self._patch(each) for each in locked if each["name"] in names and "source" in each
        ]
        cargo = self.cargo(manifest, *itertools.chain(*patches))
        crates = cargo.crates(*selection)
        ours = f"({self._own / 'criterion'}/"
        if real := sorted(c for c in crates if c.startswith("criterion v") and ours not in c):
            raise UserError(
                f"cargo did not take our replacement for criterion in {target.id}, and would build "
                f"{public_text(real[0])}. It must come from a registry or from git, not from a path"
            )
        return cargo, len(crates)

    def _patch(self, locked: dict[str, str]) -> list[str]:
        """Cargo ignores a replacement unless it has exactly the locked version."""
        name, version, origin = locked["name"], locked["version"], locked["source"]
        folder, manifest = self._own / "criterion" / f"{name}-{version}", read_manifest(REPLACEMENT)
        manifest["package"] |= {"name": name, "version": version}
        mirror(RUST_WORKERS / REGION, folder.parent / REGION)
        for file in crate_files(REPLACEMENT):
            content = (REPLACEMENT / file).read_bytes()
            write_if_changed(
                folder / file, tomli_w.dumps(manifest).encode() if file == "Cargo.toml" else content
            )
        place = re.sub(r"^(git|registry)\+|[?#].*", "", origin)
        table = f"patch.{json.dumps('crates-io' if origin == _CRATES_IO else place)}"
        key = f'{table}."{name}-{version.replace(".", "-")}"'
        return [
            f'{key}.package="{name}"',
            f"{key}.path={json.dumps(str(folder), ensure_ascii=False)}",
        ]


def put_over(overlay: Overlay, top: Path) -> None:
    for path in overlay.target.own_files:
        (top / path).parent.mkdir(parents=True, exist_ok=True)
        (top / path).unlink(missing_ok=True)
        shutil.copyfile(overlay.top / path, top / path)

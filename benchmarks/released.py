"""A git repository of tenferro's released sources, so that real commits need no network."""

import os
import shutil
import subprocess
import tomllib
from pathlib import Path

import tomli_w

from tenferro_bench.build.cargo_settings import downloads_home

VERSION = "0.9.0"


def make_repository(folder: Path) -> None:
    """One workspace, joined by paths as it is upstream. A build must have downloaded the crates."""
    registry = next(downloads_home().glob(f"registry/src/*/tenferro-linalg-{VERSION}")).parent
    found = registry.glob(f"tenferro-*-{VERSION}")
    crates = {path.name.removesuffix(f"-{VERSION}"): path for path in found}
    crates.pop("tenferro-gpu", None)
    for name, path in crates.items():
        copy = shutil.copytree(path, folder / "crates" / name)
        manifest = tomllib.loads((path / "Cargo.toml").read_text(encoding="utf-8"))
        manifest.pop("dev-dependencies", None)
        for other in manifest.get("dependencies", {}).keys() & crates.keys():
            manifest["dependencies"][other]["path"] = f"../{other}"
        (copy / "Cargo.toml").write_text(tomli_w.dumps(manifest), encoding="utf-8")
    workspace = '[workspace]\nmembers = ["crates/*"]\nresolver = "3"\n'
    (folder / "Cargo.toml").write_text(workspace, encoding="utf-8")
    shutil.copy(crates["tenferro-linalg"] / "Cargo.lock", folder)
    git(folder, "init", "--quiet")
    commit(folder, VERSION)


def commit_slower_solve(folder: Path, remark: str = "") -> None:
    """Adds 20 µs to each `solve` of tenferro-linalg. Another remark makes another commit."""
    source = folder / "crates/tenferro-linalg/src/tensor_ext.rs"
    head = (
        "fn solve(&self, b: &Tensor, session: &mut dyn Engine) -> tenferro_tensor::Result<Tensor> {"
    )
    wait = "let t = std::time::Instant::now(); while t.elapsed().as_micros() < 20 {}"
    text = source.read_text(encoding="utf-8")
    assert head in text
    source.write_text(text.replace(head, f"{head} {wait} // {remark}"), encoding="utf-8")
    commit(folder, "Slow solve down")


def commit(folder: Path, message: str) -> None:
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--no-gpg-sign", "--message", message)


def git(folder: Path, *arguments: str) -> None:
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
    # With fixed dates the same sources are the same commit, whose builds are in the cache.
    dates = dict.fromkeys(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"], "2026-01-01T00:00:00Z")
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, env=os.environ | dates)

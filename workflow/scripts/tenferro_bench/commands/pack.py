"""`pack`: a folder with the harness, its packages and its Rust workers, for another machine."""

import json
import re
import shutil
import subprocess
import sys
from importlib.metadata import requires, version
from pathlib import Path
from typing import Annotated

from typer import Argument

from .. import console
from ..build.builds import build
from ..build.cargo import CompileError
from ..build.crates import Crate
from ..host import locks
from ..model.base import Stop, Unavailable, UserError
from ..model.places import (
    BUNDLED,
    LOCAL_PROFILE,
    PACKAGE,
    WORK,
    as_typed,
    cache,
    drafted,
    public_instance,
)
from ..selection.requests import Requests
from ..sources.instances import Download
from ..sources.own_commit import STAMP, own_commit
from ..store import ignores
from .answer import Answer
from .flags import Command, SourceFlags, value
from .settings import Settings

_NAME = "tenferro-bench"
_PARTS = ("config", "data/instances", "data/trees", "envs", "workflow/workers")
_LEFT_BEHIND = re.compile(r"snakemake|py-rattler|onnx|plotly|uv\b")

_MAIN = """\
\"""`python3 THIS_FOLDER [SUITE...] [OPTIONS]`, with the options of `tenferro-bench run`.\"""

import os
import sys
from pathlib import Path

kit = Path(__file__).resolve().parent
if "{{}}.{{}}".format(*sys.version_info) != {python!r}:
    sys.exit("error: this kit is for Python {python}; pack it again with --python-version")
os.environ["PYTHONPATH"] = str(kit / "packages")
os.environ["TENFERRO_BENCH_CACHE"] = str(kit / "cache")
suites = [] if sys.argv[1:] and not sys.argv[1].startswith("-") else ["gpu/*"]
run = ["run", "--standalone", "--config-file", str(kit / "kit.yaml"), *suites, *sys.argv[1:]]
os.execv(sys.executable, [sys.executable, "-P", "-m", "tenferro_bench.cli", *run])
"""


class Pack(SourceFlags, Command):
    """Make a folder that runs the GPU suites where there is no network: `python3 FOLDER`."""

    folder: Annotated[Path, Argument(help="A new folder.")]
    python_version: Annotated[str, value("That of the other machine's interpreter.")] = "3.12"
    rust: Annotated[bool, value("Whether to build and bring the Rust workers.")] = True

    def execute(self) -> Answer:
        requests, folder = Settings(self, standalone=True).requests, as_typed(self.folder)
        if folder.exists():
            raise UserError(f"{folder} exists; give a new folder, or remove that one")
        if not re.fullmatch(r"3\.\d+", python := self.python_version):
            raise UserError(f"--python-version: give one such as 3.12, not {python!r}")
        try:
            with drafted(folder) as draft:
                _fill(draft, requests, python, rust=self.rust)
        except (Unavailable, CompileError) as error:
            raise Stop(f"a Rust worker could not be built: {error}") from None
        return Answer(lines=[str(self.folder)])


def _fill(draft: Path, requests: Requests, python: str, *, rust: bool) -> None:
    _bring_harness(draft / "packages", python)
    with locks.hold_host():
        for path in [*_fetch_trees(requests), *(_build_workers(requests) if rust else [])]:
            copy = draft / "cache" / path.relative_to(cache())
            copy.parent.mkdir(parents=True, exist_ok=True)
            if path.is_dir():
                shutil.copytree(path, copy)
            else:
                shutil.copy(path, copy)
    # These decide which build a run looks for. JSON is YAML too.
    keys = requests.config.model_dump(mode="json", include={"tenferro", "features", "rust", "env"})
    (draft / "kit.yaml").write_text(json.dumps(keys), encoding="utf-8")
    (draft / "__main__.py").write_text(_MAIN.format(python=python), encoding="utf-8")


def _bring_harness(packages: Path, python: str) -> None:
    wanted = [each for each in requires(_NAME) or () if not _LEFT_BEHIND.match(each)]
    uv = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--link-mode", "copy"]
    uv += ["--target", str(packages), "--python-version", python, "--only-binary", ":all:"]
    # On the command line, uv would split the constraints file's path at its spaces.
    pins = (BUNDLED / "envs/harness.txt").read_bytes()
    if subprocess.run([*uv, "--constraints", "-", *wanted], input=pins).returncode:
        raise Stop("the harness's packages could not be downloaded; check the network")
    own = packages / PACKAGE.name
    skipped = shutil.ignore_patterns("__pycache__", "target", "bundled")
    shutil.copytree(PACKAGE, own, ignore=skipped)
    for part in _PARTS:
        shutil.copytree(BUNDLED / part, own / "bundled" / part, ignore=skipped)
    (own / "bundled" / STAMP).write_text(own_commit() or "", encoding="utf-8")
    dist_info = packages / f"{PACKAGE.name}-{version(_NAME)}.dist-info"
    dist_info.mkdir()
    metadata = f"Metadata-Version: 2.1\nName: {_NAME}\nVersion: {version(_NAME)}\n"
    (dist_info / "METADATA").write_text(metadata, encoding="utf-8")


def _fetch_trees(requests: Requests) -> list[Path]:
    if not (pins := requests.config.public_trees):
        return []
    if not (download := Download(kind="instances", pins=pins)).installed:
        try:
            download.install()
        except Unavailable as error:
            console.say(f"The kit will lack the network of gpu/tensornetwork: {error}")
    return list(filter(Path.exists, map(public_instance, pins.files.values())))


def _build_workers(requests: Requests) -> set[Path]:
    config, target, paths = requests.config, requests.target(LOCAL_PROFILE), set[Path]()
    for name in (name for name, own in config.all_backends().items() if own.device == "cuda"):
        backend = requests.backends.resolve(name, target)
        if recipe := backend.recipe:
            if not recipe.resolved.source.release:
                raise UserError("tenferro: a kit takes a release, since a checkout is not carried")
            for environment in recipe.environments():
                environment.install()
            ignores.claim(WORK / "pack")
            with (WORK / "pack/build.log").open("a+b", buffering=0) as log:
                folder = build(recipe, log).folder
            paths.update(filter(Path.is_file, folder.iterdir()))  # A kit compares nothing.
        elif isinstance(crate := backend.environment, Crate):
            crate.install()
            paths.add(crate.worker.parent)
    return paths

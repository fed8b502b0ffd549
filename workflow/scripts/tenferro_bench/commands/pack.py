"""`pack`: the harness, its packages and its Rust workers, as a kit for another machine."""

import io
import json
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.metadata import requires, version
from pathlib import Path
from typing import Annotated

import tomli_w
from typer import Argument

from .. import console
from ..build.builds import build
from ..build.cargo import CompileError
from ..build.cargo_settings import linkers
from ..build.crates import Crate
from ..catalog.config import Config
from ..catalog.spelling import unknown
from ..host import locks
from ..model.base import Stop, Unavailable, UserError
from ..model.fingerprint import fingerprint
from ..model.places import (
    BUNDLED,
    LOCAL_PROFILE,
    PACKAGE,
    WORK,
    as_typed,
    cache,
    drafted,
    public_instance,
    write_atomically,
)
from ..selection.requests import Requests
from ..sources.instances import Download
from ..sources.own_commit import STAMP, own_commit
from ..store import ignores
from ..store.archives import SUFFIX
from .answer import Answer
from .flags import LIST, Command, SourceFlags, Text, value
from .settings import Settings

_NAME = "tenferro-bench"
_PARTS = ("config", "data/instances", "data/trees", "envs", "workflow/workers")
_PINS = BUNDLED / "envs/harness.txt"
_LEFT_BEHIND = re.compile(r"snakemake|py-rattler|onnx|plotly|uv\b")

_MAIN = """\
\"""`python3 THIS_FOLDER [SUITE...] [OPTIONS]`, with the options of `tenferro-bench run`.\"""

import os
import re
import sys
from importlib import metadata
from pathlib import Path


def problem_with(package, least):
    try:
        found = metadata.version(package)
    except metadata.PackageNotFoundError:
        return f"has no {{package}}"
    if [int(number) for number in re.findall("[0-9]+", found)] < least:
        return f"has {{package}} {{found}}, which is older than {{'.'.join(map(str, least))}}"


def refuse(words):
    print(f"error: {{words}}", file=sys.stderr)
    sys.exit(2)


kit = Path(__file__).resolve().parent
if "{{}}.{{}}".format(*sys.version_info) != {python!r}:
    refuse("this kit is for Python {python}; pack it again with --python-version")
if problems := ", and ".join(filter(None, (problem_with(*each) for each in {left_out!r}))):
    refuse(f"this Python {{problems}}. The kit was packed --without that; pack it again with it")
theirs = os.environ.get("PYTHONPATH")
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(kit / "packages"), theirs]))
os.environ["TENFERRO_BENCH_CACHE"] = str(kit / "cache")
os.environ["CARGO_HOME"] = str(kit / "cargo")
run = ["run", "--standalone", "--config-file", str(kit / "kit.yaml"), "--default-suites", "gpu/*"]
os.execv(sys.executable, [sys.executable, "-P", "-m", "tenferro_bench.cli", *run, *sys.argv[1:]])
"""


class Pack(SourceFlags, Command):
    """Make a kit that runs the GPU suites where there is no network: `python3 KIT`."""

    kit: Annotated[Path, Argument(help="A new folder, or NAME.tar.gz for an archive of one.")]
    python_version: Annotated[str, value("That of the other machine's interpreter.")] = "3.12"
    without: Annotated[Text, value("Leave out packages that the other machine has.", LIST)] = None
    rust: Annotated[bool, value("Whether to build and bring the Rust workers.")] = True
    instances: Annotated[Text, value("A folder with the trees, to save fetching.", "DIR")] = None

    def execute(self) -> Answer:
        requests, kit = Settings(self, standalone=True).requests, as_typed(self.kit)
        if kit.exists():
            raise UserError(f"{kit} exists; give a new name, or remove that one")
        if not re.fullmatch(r"3\.\d+", python := self.python_version):
            raise UserError(f"--python-version: give one such as 3.12, not {python!r}")
        left_out = _left_out(self.without or "")
        try:
            with _archived(kit) if kit.name.endswith(SUFFIX) else drafted(kit) as draft:
                _bring_harness(draft / "packages", python, left_out)
                _fill(draft, requests, rust=self.rust)
                main = _MAIN.format(python=python, left_out=list(left_out.items()))
                (draft / "__main__.py").write_text(main, encoding="utf-8")
        except (Unavailable, CompileError) as error:
            raise Stop(f"a Rust worker could not be built: {error}") from None
        if kit.is_file():
            console.say(f"The kit has {kit.stat().st_size / 2**20:.1f} MiB.")
        return Answer(lines=[str(self.kit)])


def _left_out(typed: str) -> dict[str, list[int]]:
    """By package, the least version that will do."""
    names = [re.sub(r"[-_.]+", "-", name.strip().lower()) for name in typed.split(",")]
    pinned = re.findall(r"^([\w-]+)==", _PINS.read_text(encoding="utf-8"), re.MULTILINE)
    brought = [name for name in pinned if not _LEFT_BEHIND.match(name)]
    if problem := unknown("package of the kit", filter(None, names), brought):
        raise UserError(f"--without: {problem}")
    least = dict(re.findall(r"([\w-]+)>=([\d.]+)", " ".join(requires(_NAME) or ())))
    return {name: list(map(int, least.get(name, "0").split("."))) for name in names if name}


@contextmanager
def _archived(archive: Path) -> Iterator[Path]:
    """Gives an empty folder, which the archive will hold under its own name."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, archive.name.removesuffix(SUFFIX) or "kit")
        folder.mkdir()
        yield folder
        content = io.BytesIO()
        with tarfile.open(fileobj=content, mode="w:gz") as tar:
            tar.add(folder, folder.name)
        write_atomically(archive, content.getvalue())


def _fill(draft: Path, requests: Requests, *, rust: bool) -> None:
    with locks.hold_host():
        _bring_trees(draft / "packages" / PACKAGE.name / "bundled/data/trees", requests.config)
        for path in _build_workers(requests) if rust else ():
            copy = draft / "cache" / path.relative_to(cache())
            copy.parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if path.is_dir() else shutil.copy)(path, copy)
    # These and the linkers decide which build a run looks for. JSON is YAML too.
    keys = requests.config.model_dump(mode="json", include={"tenferro", "features", "rust", "env"})
    # The same on every node and in every kit from here, so that one run can go on from another.
    keys["machine"] = f"kit-{fingerprint(requests.salt, 'kit')}"
    write_atomically(draft / "kit.yaml", json.dumps(keys))
    targets = {target: {"linker": linker} for target, linker in linkers().items()}
    write_atomically(draft / "cargo/config.toml", tomli_w.dumps({"target": targets}))


def _bring_harness(packages: Path, python: str, left_out: Iterable[str]) -> None:
    wanted = [each for each in requires(_NAME) or () if not _LEFT_BEHIND.match(each)]
    uv = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--link-mode", "copy"]
    uv += [
        "--target",
        str(packages.absolute()),
        "--python-version",
        python,
        "--only-binary",
        ":all:",
    ]
    # On the command line, uv would split a file's path at its spaces.
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copy(_PINS, Path(scratch, "pins"))
        Path(scratch, "excluded").write_text("\n".join(left_out), encoding="utf-8")
        uv += ["--constraints", "pins", "--excludes", "excluded", *wanted]
        if subprocess.run(uv, cwd=scratch).returncode:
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


def _bring_trees(folder: Path, config: Config) -> None:
    if not (pins := config.public_trees):
        return
    for name, sha256 in pins.files.items():
        tree = config.instances / f"{name}.json" if config.instances else public_instance(sha256)
        if config.instances and not tree.is_file():
            raise UserError(f"--instances: there is no {tree}")
        try:
            if not tree.exists():
                Download(kind="instances", pins=pins).install()
            shutil.copyfile(tree, folder / f"{name}.json")
        except Unavailable as error:
            console.say(f"The kit will lack the network of gpu/tensornetwork: {error}")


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

"""Makes one bench target a worker in the cache, and lists its ids."""

import os
import re
import shutil
import subprocess
import tempfile
import tomllib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, BinaryIO

from ...console import Progress
from ...host.children import Child, inherited_variables, supervised
from ...model.base import Record, Unavailable, UserError
from ...model.fingerprint import file_fingerprint, fingerprint
from ...model.places import write_atomically
from ...model.run import Build
from .. import link_orders
from ..builds import NO_LINKER, drafted, keep_worker
from ..cargo import CompileError, rendered
from ..cargo_settings import debug_info_options
from ..recipe import cached_build
from .recipe import BenchRecipe
from .source import BenchSource, Overlay, put_over
from .targets import BenchTarget

_MARK = b"criterion for tenferro-bench"
"""It is in the worker's hello, which is linked only into a bench that makes a `Criterion`."""
_CODEGEN = re.compile(r"^-C\s?(?!metadata|extra-filename|embed-bitcode|incremental)(.+)", re.M)
_NEWER_RUST = re.compile(
    r"requires rustc (1\.\d+)|error\[E0554\]|error\[E0658\]: use of unstable library feature"
    r"|feature `edition\d+` is required|this version of Cargo is older|lock file version"
    r"|requires a nightly version|only accepted on the nightly compiler"
)


class BenchId(Record):
    listed: str
    group: str


class BuiltBench(Record):
    build: Build
    folder: Path
    """The folder of the bench's package, in which it runs."""
    variables: dict[str, str]
    """The environment variables that `cargo bench` would set."""
    ids: tuple[BenchId, ...] | None
    """In the binary's order. None if it does not use criterion."""
    stopped: str = ""
    """Why the listing of ids is incomplete, if it is."""

    @property
    def worker(self) -> Path:
        return cached_build(self.build.key) / "worker"


def build_bench(
    source: BenchSource,
    target: BenchTarget,
    log: BinaryIO,
    timeout_s: float,
    overlay: Overlay | None = None,
) -> BuiltBench:
    """Raises Unavailable, CompileError or UserError."""
    recipe = source.recipe
    files = sorted(map(str, overlay.target.own_files.items())) if overlay else []
    key = fingerprint(recipe.key, target.id, files, "hashed")
    record = cached_build(key) / "bench.json"
    if not record.exists():
        if not shutil.which("cc"):
            raise Unavailable(NO_LINKER)
        with drafted(record.parent, recipe.build_directory) as draft:
            built = _compile_into(draft, key, source, target, log, overlay)
            (draft / record.name).write_text(built.model_dump_json(), encoding="utf-8")
    built = BuiltBench.read(record)
    if built.stopped:  # A listing that did not finish is tried again.
        built = _with_ids(built, recipe, log, timeout_s)
        write_atomically(record, built.model_dump_json())
    return built.model_copy(
        update={"build": built.build.model_copy(update={"source": source.described()})}
    )


def _compile_into(
    draft: Path,
    key: str,
    source: BenchSource,
    target: BenchTarget,
    log: BinaryIO,
    overlay: Overlay | None,
) -> BuiltBench:
    recipe, copy = source.recipe, source.copy
    source.lay_out(overlay)
    if overlay:
        put_over(overlay, shutil.copytree(source.copy, draft / "source", symlinks=True))
        copy = cached_build(key) / "source"
    folder, arguments = copy / target.manifest.parent, draft / "arguments"
    features = sorted({*target.required_features, *target.features_among(recipe.features)})
    selection = ["--features", ",".join(features)]
    cargo, crates = source.cargo_with_replacement(target, selection)

    recording = link_orders.record_link(source.top / target.main, draft)
    env = {"BENCH_ARGUMENTS": str(arguments), "BENCH_PACKAGE": str(folder)}
    if recipe.optimised and recipe.debug_info is None:
        env |= recording
    title = f"Building {target.id} of {recipe.resolved.source.describe()}"
    profile = "bench" if recipe.optimised else "dev"
    lock = source.top / target.workspace / "Cargo.lock"
    command = ["bench", "--no-run", "--bench", target.name, *selection, "--profile", profile]
    command += debug_info_options(lock, profile, recipe.debug_info)
    # A program has one allocator. Only the compiler can tell whether this one brings its own.
    for allocator in ({}, {"BENCH_OWN_ALLOCATOR": "1"}):
        compiled = replace(cargo, env={**cargo.env, **env, **allocator}).compile(
            command, log, Progress(title, crates, ticking=True)
        )
        if not any("#[global_allocator]" in rendered(error) for error in compiled.errors):
            break
    if compiled.errors:
        raise CompileError(rendered(compiled.errors[0]))
    if not compiled.executable:
        raise CompileError(f"cargo made no executable for {target.id}")

    keep_worker(compiled.executable, draft)
    shutil.copy(lock, draft)
    link_orders.keep_link_inputs(draft, recipe.toolchain)
    found = {
        "key": key,
        "features": tuple(features),
        "flags": tuple(
            f"-C{flag}" for flag in _CODEGEN.findall(arguments.read_text(encoding="utf-8"))
        ),
        "rustc": recipe.toolchain.version(),
        "lock": file_fingerprint(lock),
    }
    uses_criterion = _MARK in (draft / "worker").read_bytes()
    return BuiltBench(
        build=recipe.provenance(target.id).model_copy(update=found),
        folder=folder,
        variables=_variables(source, target, copy),
        ids=() if uses_criterion else None,
        stopped="it has not been listed" if uses_criterion else "",
    )


def _variables(source: BenchSource, target: BenchTarget, copy: Path) -> dict[str, str]:
    found = {
        "CARGO_MANIFEST_DIR": str(copy / target.manifest.parent),
        "CARGO_PKG_NAME": target.package,
        "CARGO_PKG_VERSION": target.version,
    }
    for config in source.configs((source.top / target.manifest).parent):
        base = copy / config.parents[1].relative_to(source.top)
        settings = tomllib.loads(config.read_text(encoding="utf-8-sig"))
        for name, given in settings.get("env", {}).items():
            table = given if isinstance(given, dict) else {"value": given}
            found[name] = str(base / table["value"]) if table.get("relative") else table["value"]
    return found


def _with_ids(
    built: BuiltBench, recipe: BenchRecipe, log: BinaryIO, timeout_s: float
) -> BuiltBench:
    """Listing the ids runs the set-up between the benchmarks, which may panic or hang."""
    env = inherited_variables() | built.variables | recipe.env | {"BENCH_LIST": "1"}
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        streams = {"stdin": subprocess.DEVNULL, "stdout": out, "stderr": errors}
        with supervised(
            [str(built.worker), "--bench"], cwd=built.folder, env=env, **streams
        ) as bench:
            stopped = _wait_for(bench, out, timeout_s)
        for file in (out, errors):
            file.seek(0)
        lines, said = out.read().splitlines(), errors.read()
    log.write(said)
    if stopped:
        last_words = said[-100_000:].decode(errors="replace").strip()
        stopped = f"{stopped} between two benchmarks: {last_words}"
    ids = tuple(
        BenchId.model_validate_json(line) for line in lines if line.startswith(b'{"listed":')
    )
    return built.model_copy(update={"ids": ids, "stopped": stopped})


def _wait_for(bench: Child, out: IO[bytes], timeout_s: float) -> str:
    """Why the bench stopped early, or an empty string. The time limit applies per id."""
    written = -1
    while (size := os.fstat(out.fileno()).st_size) > written:
        written = size
        with suppress(subprocess.TimeoutExpired):
            status = bench.wait(timeout_s)
            return f"the bench ended with status {status}" if status else ""
    return f"the bench hung for {timeout_s:g} s"


def refuse_an_old_compiler(error: CompileError, recipe: BenchRecipe) -> None:
    """Such a failure says nothing of the commit, and a setting mends it."""
    wanted = [found[1] for found in _NEWER_RUST.finditer(str(error))]
    if wanted:
        version = max(filter(None, wanted), key=lambda text: int(text[2:]), default="VERSION")
        raise UserError(
            f"{recipe.resolved.source.describe()} needs another Rust than "
            f"{recipe.toolchain.version()}. In a config file, set `rust.toolchain` to {version}, "
            f"which is then installed, or to `system` or a toolchain's folder.\n{error}"
        )

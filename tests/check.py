"""`./bench test [--real | --slow] [PYTEST ARGUMENTS]`. With arguments, only pytest runs."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import get_args

from tenferro_bench.build.adapters import RUST_WORKERS
from tenferro_bench.build.build_directory import BuildDirectory
from tenferro_bench.build.builds import build
from tenferro_bench.build.cargo_settings import cargo_environment
from tenferro_bench.build.crates import crate_worker
from tenferro_bench.build.mirror import mirror
from tenferro_bench.build.recipe import CORE, Recipe
from tenferro_bench.build.shared_folder import hold_build_directory
from tenferro_bench.build.toolchain import find_toolchain
from tenferro_bench.catalog.config import RustLibrary, load_config
from tenferro_bench.host import locks
from tenferro_bench.model.places import cache
from tenferro_bench.selection.backends import Backends

TOOLS = Path(sys.executable).parent
SELECTIONS = {None: "not real and not slow", "--real": "real and not slow", "--slow": ""}
STRICTLY = ("--", "--deny", "warnings")


def step(*command, **options):
    """Shows what it printed only once it has ended, since some steps run beside others."""
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)
    print("==", Path(command[0]).name, *command[1:], flush=True)
    print(done.stdout.decode(errors="replace"), end="", flush=True)
    if done.returncode:
        sys.exit(1)


def check_python():
    step(TOOLS / "ruff", "check", "--quiet")
    step(TOOLS / "ruff", "format", "--check", "--quiet")
    step(TOOLS / "mypy")
    step(TOOLS / "lint-imports", "--no-cache", "--no-logo")
    step(TOOLS / "snakefmt", "--check", "Snakefile", "workflow/rules")


def check_core(toolchain):
    """The format of all Rust code, and all else that needs no library."""
    files = [
        path
        for top in ("workflow", "tests", "benchmarks", "examples")
        for path in Path(top).rglob("*.rs")
    ]
    # An adapter's modules lie in several folders, so each file is taken by itself.
    alone = ("--config", "skip_children=true")
    step(toolchain.bin / "rustfmt", "--check", "--edition", "2024", *alone, *files)
    folder = cache() / "cargo" / f"core-{toolchain.key}"
    with hold_build_directory(folder):
        mirror(CORE, folder / "core")
        env = cargo_environment(toolchain, "dev", (), folder / "target")
        step(toolchain.bin / "cargo", "test", "--quiet", cwd=folder / "core", env=env)


def check_adapters():
    """Also makes the unoptimised builds that the tests on tenferro use."""
    # Standalone, since the CUDA build needs none of the gigabytes that it loads on a card.
    config = load_config([], {"rust": {"optimised": False}, "standalone": True})
    wanted = [("tenferro", None), ("tenferro", "0.7.1"), ("tenferro-cuda", None)]
    Path("work").mkdir(exist_ok=True)
    with Path("work/test-build.log").open("w+b", buffering=0) as log:
        pinned, older, on_card = (
            build(Backends(config).resolve(name, config.targets["local"], source).recipe, log)
            for name, source in wanted
        )
    for recipe in (older, on_card, pinned.with_features(*pinned.features, "_plain")):
        check_adapter(recipe)


def check_adapter(recipe: Recipe):
    build_directory, packages = (
        BuildDirectory(recipe),
        ("--package", "worker", "--package", "bench-worker"),
    )
    with hold_build_directory(recipe.build_directory):
        build_directory.prepare()
        command = build_directory.cargo.command(
            "clippy", "--quiet", *packages, "--all-targets", *STRICTLY
        )
        step(*command, cwd=build_directory.cargo.cwd, env=build_directory.cargo.env)


def check_references():
    for library in get_args(RustLibrary):
        crate = crate_worker(library, optimised=False).needs
        both = ["--package", f"reference-{library}", "--package", "reference-shared"]
        with hold_build_directory(crate.build_directory):
            crate.prepare()
            # Clippy links nothing, so HPTT's C++ need not be compiled.
            cargo = crate.cargo.with_variables({"CMAKE": "true"})
            step(
                *cargo.command("clippy", "--quiet", *both, *STRICTLY), cwd=cargo.cwd, env=cargo.env
            )


def check_replacement(toolchain):
    """As criterion's oldest API and a recent one, which compile different parts of it."""
    folder = cache() / "cargo" / f"core-{toolchain.key}"
    env, copy = cargo_environment(toolchain, "dev", (), folder / "target"), folder / "criterion"
    with hold_build_directory(folder):
        mirror(CORE, folder / "core")
        mirror(RUST_WORKERS / "criterion", copy)
        for minor in (2, 8):
            flags = [f"--cfg=since_0_{each}" for each in range(3, minor + 1)]
            step(toolchain.bin / "cargo", "clippy", "--quiet", *STRICTLY, *flags, cwd=copy, env=env)


def run_pytest(selection, arguments):
    workers = ["--numprocesses", str(min(os.cpu_count(), 8)), "--dist", "worksteal"]
    command = [TOOLS / "pytest", "--quiet", *workers, "-m", selection, *arguments]
    if subprocess.run(command).returncode:
        sys.exit(1)


def main(*arguments):
    level = next((flag for flag in ("--slow", "--real") if flag in arguments), None)
    for_pytest = [argument for argument in arguments if argument not in SELECTIONS]
    toolchain = find_toolchain("pinned")
    # The tests take locks of their own. This one keeps them from disturbing a benchmark.
    with locks.use_cache(), locks.hold_host():
        toolchain.install()
        with ThreadPoolExecutor() as pool:
            beside = []
            if level != "--real" and not for_pytest:
                beside = [pool.submit(check_python), pool.submit(check_core, toolchain)]
            if level and not for_pytest:
                check_adapters()
                check_references()
                check_replacement(toolchain)
            run_pytest(SELECTIONS[level], for_pytest)
        for check in beside:
            check.result()


if __name__ == "__main__":
    main(*sys.argv[1:])

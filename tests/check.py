"""`./bench test [--slow] [PYTEST ARGUMENTS]`. With arguments for pytest, only pytest runs."""

import compileall
import subprocess
import sys
from pathlib import Path
from typing import get_args

from tenferro_bench.catalog.config import RustLibrary, load_config
from tenferro_bench.jobs import locks
from tenferro_bench.jobs.backends import Backends
from tenferro_bench.provision.builds import build
from tenferro_bench.provision.crates import REFERENCES, crate_worker
from tenferro_bench.provision.recipe import CORE
from tenferro_bench.provision.workshop import Workshop

TOOLS = Path(sys.executable).parent


def step(*command, **options):
    print("==", Path(command[0]).name, *command[1:], flush=True)
    if subprocess.run(command, **options).returncode:
        sys.exit(1)


def check_python():
    step(TOOLS / "ruff", "check", "--quiet")
    step(TOOLS / "ruff", "format", "--check", "--quiet")
    step(TOOLS / "mypy")
    step(TOOLS / "lint-imports", "--no-cache")
    step(TOOLS / "snakefmt", "--check", "Snakefile", "workflow/rules")


def check_rust(recipe, older, on_card):
    rustfmt = recipe.toolchain.bin / "rustfmt"
    roots = [*Path("workflow").glob("**/src/main.rs"), *Path("tests").glob("**/src/main.rs")]
    step(rustfmt, "--check", "--edition", "2024", CORE / "src/lib.rs", *roots)
    with_loops = recipe.model_copy(update={"features": (*recipe.features, "_plain")})
    for workshop in (Workshop(older, older.adapters[1]), Workshop(on_card), Workshop(with_loops)):
        workshop.prepare()
        place = {"cwd": workshop.package, "env": workshop.environment()}
        both = ["--quiet", "--package", "worker", "--package", "bench-worker", "--all-targets"]
        step(*workshop.command("clippy", *both, "--", "--deny", "warnings"), **place)
    step(recipe.toolchain.bin / "cargo", "test", "--quiet", "--package", "bench-worker", **place)


def check_references(toolchain):
    roots = REFERENCES / "shared/src/lib.rs", *REFERENCES.glob("*/build.rs")
    step(toolchain.bin / "rustfmt", "--check", "--edition", "2024", *roots)
    for library in get_args(RustLibrary):
        print("== clippy", library, flush=True)
        crate = crate_worker(library, optimised=False).needs
        crate.prepare()
        both = ["--package", f"reference-{library}", "--package", "reference-shared"]
        # Clippy links nothing, so HPTT's C++ need not be compiled.
        if crate.cargo("clippy", *both, "--", "--deny", "warnings", CMAKE="true"):
            sys.exit(1)


def main(*arguments):
    for_pytest = [argument for argument in arguments if argument != "--slow"]
    # Standalone, since the CUDA build needs none of the gigabytes that it loads on a card.
    config = load_config([], {"rust": {"optimised": False}, "standalone": True})
    recipe, older, on_card = (
        Backends(config).participant(name, config.targets["local"], source).recipe
        for name, source in [("tenferro", None), ("tenferro", "0.7.1"), ("tenferro-cuda", None)]
    )
    if not for_pytest:
        check_python()

    lock = locks.hold_host()
    recipe.toolchain.install()
    if not for_pytest:
        Path("work").mkdir(exist_ok=True)
        with Path("work/test-build.log").open("w+b", buffering=0) as log:
            for each in (recipe, older, on_card):
                build(each, log)
        check_rust(recipe, older, on_card)
        check_references(recipe.toolchain)
    lock.release()

    # The tests start hundreds of processes from copies of the package.
    compileall.compile_dir("workflow", quiet=1)
    workers = ["--numprocesses", "3", "--dist", "worksteal"]
    slow = ["-m", "slow or not slow"] if "--slow" in arguments else []
    step(TOOLS / "pytest", "--quiet", *workers, *slow, *for_pytest)


if __name__ == "__main__":
    main(*sys.argv[1:])

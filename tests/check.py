"""`./bench test [--slow] [PYTEST ARGUMENTS]`. With arguments for pytest, only pytest runs."""

import subprocess
import sys
from pathlib import Path

from tenferro_bench.catalog.config import load_config
from tenferro_bench.jobs import locks
from tenferro_bench.jobs.backends import Backends
from tenferro_bench.provision.builds import build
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


def check_rust(recipe):
    rustfmt = recipe.toolchain.bin / "rustfmt"
    roots = [*Path("workflow").glob("**/src/main.rs"), *Path("tests").glob("**/src/main.rs")]
    step(rustfmt, "--check", "--edition", "2024", CORE / "src/lib.rs", *roots)
    workshop = Workshop(recipe)
    workshop.prepare()
    place = {"cwd": workshop.package, "env": workshop.environment()}
    both = ["--quiet", "--package", "worker", "--package", "bench-worker"]
    step(*workshop.command("clippy", *both, "--all-targets", "--", "--deny", "warnings"), **place)
    step(*workshop.command("test", *both), **place)


def main(*arguments):
    for_pytest = [argument for argument in arguments if argument != "--slow"]
    config = load_config([], {"rust": {"optimised": False}})
    recipe = Backends(config).participant("tenferro", config.targets["local"]).recipe
    if not for_pytest:
        check_python()

    lock = locks.hold_host()
    recipe.toolchain.install()
    if not for_pytest:
        Path("work").mkdir(exist_ok=True)
        with Path("work/test-build.log").open("w+b", buffering=0) as log:
            build(recipe, log)
        check_rust(recipe)
    lock.release()

    slow = ["-m", "slow or not slow"] if "--slow" in arguments else []
    step(TOOLS / "pytest", "--quiet", "--numprocesses", "2", *slow, *for_pytest)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Runs one of our commands, and says where its wall time went.

    .venv/bin/python benchmarks/costs.py run cpu/small_work --fresh

It looks at the process table ten times a second, so do not publish the run's own times.
"""

import contextlib
import sys
import time
from collections import Counter

import psutil
from figures import BENCH
from tabulate import tabulate

_JOBS = "tenferro_bench.workflow.jobs"
_LOOK_S = 0.1


def doing(parent: psutil.Process) -> str:
    """The rule that is running and, in a build, what it waits for."""
    commands = [child.cmdline() for child in parent.children(recursive=True)]
    rule = next(
        (c[c.index(_JOBS) + 1] for c in commands if _JOBS in c), "the command and Snakemake"
    )
    if crates := {c[c.index("--crate-name") + 1] for c in commands if "--crate-name" in c}:
        return f"{rule}: compiling {'the worker' if crates == {'worker'} else 'other crates'}"
    if any(word.startswith("--shuffle-sections") for command in commands for word in command):
        return f"{rule}: linking"
    return rule


def main(*arguments: str) -> int:
    parent = psutil.Popen([*BENCH, *arguments], stdout=sys.stderr)
    spent, last = Counter[str](), time.monotonic_ns()
    while parent.poll() is None:
        time.sleep(_LOOK_S)
        with contextlib.suppress(psutil.Error):  # The next look then takes this time too.
            what, now = doing(parent), time.monotonic_ns()
            spent[what] += now - last
            last = now
    rows = [(what, ns / 1e9) for what, ns in [*spent.most_common(), ("In all", spent.total())]]
    print(tabulate(rows, ["Part", "Seconds"], "pipe", floatfmt=".1f"))
    return int(parent.returncode)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

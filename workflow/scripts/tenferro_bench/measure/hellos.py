"""Starts a spec's worker, to learn whether what is stored for it is still current."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from ..build.results import BuiltBench
from ..model.base import Unavailable, UserError
from ..model.public import public_hello
from ..model.run import Hello, Host
from ..model.task import CPUS_BESIDE_A_CARD
from ..store.comparisons import StoredPairs, find_pairs
from .process import Launch, RowFailed, hello_of
from .specs import CompareSpec, WorkerSpec


def launch_of(spec: WorkerSpec, workers: int = 1) -> Launch:
    """So many `workers` will be alive at once."""
    host, threads, built = spec.machine.host, spec.lane.threads, spec.built()
    if workers > 1 and host.card and host.card.exclusive:
        raise UserError(
            f"{host.card.name} is in the compute mode EXCLUSIVE_PROCESS, so workers cannot take "
            "turns on it. Use `run` without --paired, or set `nvidia-smi --compute-mode=DEFAULT`"
        )
    if built and built.bench:
        return bench_launch(built.bench, host, spec.env, spec.timeout_s)
    cpus = max(threads, CPUS_BESIDE_A_CARD) if host.card else threads
    return Launch(
        command=(str(built.worker),) if built else spec.command,
        threads=threads,
        cpus=host.cpu_mask and host.cpu_mask[:cpus],
        env=spec.env,
        timeout_s=spec.timeout_s,
        card=host.card.uuid if host.card else None,
        paths=spec.paths,
        pinned=spec.pinned,
    )


def bench_launch(
    bench: BuiltBench, host: Host | None, env: Mapping[str, str], timeout_s: float
) -> Launch:
    """A bench may use every CPU, as under `cargo bench`. It awaits requests on our own CPU."""
    cpus = host.cpu_mask if host else None
    ours = {
        "BENCH_START": "serve",
        "BENCH_TOP": str(bench.top),
        "BENCH_CPU": str(cpus[0]) if cpus else "",
    }
    return Launch(
        command=(*bench.runner, str(bench.program), "--bench"),
        threads=host.usable_cpus if host else 1,
        cpus=cpus,
        env=env,
        timeout_s=timeout_s,
        paths=bench.variables | ours,
        package=bench.folder,
        grace_s=min(timeout_s, 1 + 3 * bench.main_s),  # It runs the rest of its `main` then.
    )


def hello_now(spec: WorkerSpec) -> Hello | None:
    """None if the worker does not answer, or belongs on a cluster's node."""
    if not (spec.machine.failure or spec.machine.node):
        with suppress(RowFailed, Unavailable):
            return public_hello(hello_of(launch_of(spec)), spec.secrets)
    return None


def hello_check(workers: Sequence[WorkerSpec]) -> Callable[[Sequence[Hello | None]], bool]:
    """Returns a test of whether stored hellos are still those that these workers give.

    Only the workers whose keys cannot show a change are asked.
    """
    now = {index: hello_now(each) for index, each in enumerate(workers) if each.trust == "hello"}
    return lambda then: all(hello and hello == then[index] for index, hello in now.items())


def current_pairs(spec: CompareSpec) -> list[StoredPairs]:
    """A comparison is one family of tests, so it is reused whole or not at all."""
    found = find_pairs(spec.key, spec.after)
    if not (found and found[-1].settled):  # An older pass must not hide the newest failure.
        return []
    is_current = hello_check(spec.workers)
    return [each for each in found if each.settled and is_current(each.hellos)]

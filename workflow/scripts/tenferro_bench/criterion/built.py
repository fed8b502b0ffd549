"""A bench that has been built, and how it is started as a worker."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from ..build.results import BuildResult
from ..measure.process import Launch
from ..measure.specs import WorkerSpec
from ..model.base import Record, UserError
from ..model.run import Host
from ..sources.trees import Tree


class BenchId(Record):
    listed: str
    group: str


class BuiltBench(Record):
    """How `cargo bench` would start a bench, in a copy of its commit."""

    runner: tuple[str, ...]
    program: Path
    variables: dict[str, str]
    top: Path
    """The copy."""
    tree: Tree
    """What the build left there, besides `target`."""
    folder: Path
    """That of the bench's package, in which it runs."""
    target: Path
    apart: bool
    """Whether it was built in the copy, since it needs files of its build."""
    compiled: dict[str, tuple[str, ...]]
    """By local package, the repository's files that rustc read. The bench's own are under ``."""
    ids: tuple[BenchId, ...] = ()
    """In the order of its `main`."""
    stopped: str = ""
    """Why it may have more ids."""
    main_s: float = 0
    """How long its `main` takes when it times nothing."""

    @property
    def is_whole(self) -> bool:
        """Its files lie in the clone that it was first built from, which may be gone."""
        with suppress(UserError):
            return self.program.exists() and bool(self.tree.files())
        return False

    def restore(self) -> None:
        """Puts its copy of the repository back as the build left it. A bench may write there."""
        self.tree.export(self.top, but=self.target if self.apart else None)
        shutil.rmtree(self.target / "tmp", ignore_errors=True)
        (self.target / "tmp").mkdir(parents=True)

    def launch(self, host: Host | None, env: Mapping[str, str], timeout_s: float) -> Launch:
        """A bench may use every CPU, as under `cargo bench`. It awaits requests on our own CPU."""
        cpus = host.cpu_mask if host else None
        ours = {
            "BENCH_START": "serve",
            "BENCH_TOP": str(self.top),
            "BENCH_FOLDER": str(self.folder),  # A profiler is started elsewhere.
            "BENCH_CPU": str(cpus[0]) if cpus else "",
        }
        return Launch(
            command=(*self.runner, str(self.program), "--bench"),
            threads=host.usable_cpus if host else 1,
            cpus=cpus,
            env=env,
            timeout_s=timeout_s,
            paths=self.variables | ours,
            package=self.folder,
            program_at=len(self.runner),
            copies_in=self.program.parent if self.apart else None,
            grace_s=min(timeout_s, 1 + 3 * self.main_s),  # It then ends its `main`.
        )


class BenchBuild(BuildResult):
    bench: BuiltBench | None = None


class BenchWorker(WorkerSpec):
    result: BenchBuild

    def built(self) -> BenchBuild:
        return self.result

    def launch(self, workers: int = 1) -> Launch:
        if bench := self.result.bench:
            return bench.launch(self.machine.host, self.env, self.timeout_s)
        return super().launch(workers)

"""A row as files that a worker can be run on, with no harness."""

import json
import math
import shlex
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ..host.children import inherited_variables
from ..model.fingerprint import fingerprint
from ..model.places import WORK, write_atomically
from ..model.run import Row
from ..store import ignores
from .process import Launch
from .scratch import Scratch


@dataclass(frozen=True)
class Replay:
    launch: Launch
    folder: Path
    load: Mapping[str, object]
    hold: int
    call_ns: float
    """A rough time per call."""

    @classmethod
    def of(
        cls, row: Row, launch: Launch, call_ns: float, load: Mapping[str, object] | None = None
    ) -> Self:
        """Writes the row's inputs, unless it is given the fields of its `load`."""
        ignores.claim(WORK / "profile")
        scratch, task = Scratch(WORK / "profile" / fingerprint(row.key, launch.command)), row.task
        scratch.folder.mkdir(exist_ok=True)
        load = load or scratch.request(task, launch.threads, scratch.problem(task))
        return cls(launch, scratch.folder, {"device": launch.device, **load}, row.hold, call_ns)

    def calls_in(self, ns: float) -> int:
        """The calls that take about `ns`, rounded up to whole clock intervals."""
        return math.ceil(ns / self.call_ns / self.hold) * self.hold

    def command(self, profiler: Sequence[str], *timed: Mapping[str, object]) -> str:
        """Writes a `time` request for each of `timed`, and returns a line for the shell."""
        script, launch = self.folder / f"requests-{fingerprint(timed)[:8]}.jsonl", self.launch
        requests = [{"do": "load", **self.load}, *({"do": "time", **each} for each in timed)]
        write_atomically(script, "".join(json.dumps(request) + "\n" for request in requests))
        env = launch.environment()
        same = [name for name, value in inherited_variables().items() if env.get(name) == value]
        inherited = " ".join(f'{name}="${name}"' for name in same)
        words = [f"{name}={value}" for name, value in env.items() if name not in same]
        if launch.cpus and shutil.which("taskset"):
            words += ["taskset", "--cpu-list", ",".join(map(str, launch.cpus))]
        command = shlex.join([*words, *profiler, *launch.command])
        return f"env -i {inherited} {command} < {shlex.quote(str(script))}"

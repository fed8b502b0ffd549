"""The scripted worker with no process of its own, for scripts that need none.

Starting five workers for each job would be nearly half of the tests' time.
"""

import itertools
import json
from contextlib import contextmanager
from pathlib import Path

from tenferro_bench.measure.descendants import Descendants
from tenferro_bench.measure.process import WorkerProcess, started

SOURCE = Path(__file__).with_name("scripted_worker.py")
CODE = compile(SOURCE.read_bytes(), SOURCE, "exec")
PIDS = itertools.count(2**22 + 1)
"""Above those of any real process."""
NEED_NO_PROCESS = {
    *("a third slower", "quicker, and stalls", "slow", "slow at first", "stalls", "steady"),
    *("slower, and stalls", "two speeds"),
    *("counts", "error", "falls back", "lazy view", "nan", "remembers", "tells its mode"),
    *("tf32", "tf32 in secret", "too large", "wrong", "wrong in the fifth process"),
}


class InlineWorker(WorkerProcess):
    def __init__(self, scripted, launch, log):
        self._scripted = scripted
        self.stdin = self.stdout = self
        self.pid = scripted["PID"]
        super().__init__(self, launch, log, Descendants())

    def write(self, line):
        self._reply = json.loads(json.dumps(self._scripted["answer"](json.loads(line))))

    def _next_reply(self):
        return self._reply


@contextmanager
def started_inline(launch, log):
    """In place of `started`, which it leaves every other worker to."""
    if launch.command[1:] == ("-S", str(SOURCE)):
        scripted = {"__file__": str(SOURCE), "__name__": "inline"}
        exec(CODE, scripted)
        scripted["begin"](launch.environment(), next(PIDS), [])
        if NEED_NO_PROCESS.issuperset(scripted["script"].get("faults", {}).values()):
            yield InlineWorker(scripted, launch, log)
            return
    with started(launch, log) as worker:
        yield worker

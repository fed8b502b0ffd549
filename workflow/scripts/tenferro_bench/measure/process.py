"""The harness's end of docs/protocol.md."""

import json
import math
import os
import re
import select
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, Generic, Literal, NamedTuple, TypeVar

from pydantic import BaseModel, NonNegativeInt, PositiveInt, ValidationError

from ..build import cuda
from ..host import system
from ..host.children import inherited_variables, supervised
from ..model.base import Unavailable
from ..model.places import as_typed
from ..model.run import HUNG, Hello, Throughput, usual_variables
from ..model.stopwatch import Stopwatch
from ..model.task import Device, Mode
from .descendants import MARK, Descendants

Reply = TypeVar("Reply", bound=BaseModel)

_LIBRARIES = "LD_LIBRARY_PATH"
COMPILED = "BENCH_COMPILED"
"""Names a folder that lasts as long as the job, in which a worker may keep what it compiles."""
_REPLY_KEYS = {"protocol", "ok", "ns", "outputs", "error", "unsupported", "unavailable"}
_LONGEST_LINE = 1 << 20
_OBJECT = re.compile(rb'\{\s*"')
_MOST_TRIES = 100


class RowFailed(Exception):
    """The case at hand has failed. The message is the row's reason."""


class Crash(RowFailed):
    def __init__(self, reason: str, during: object, status: int | None) -> None:
        super().__init__(reason)
        self.during, self.status = during, status


class Unsupported(Exception):
    pass


class Loaded(BaseModel):
    ok: Literal[True]
    threads: int | None = None
    tf32: bool | None = None
    hold: PositiveInt = 1
    throughput: Throughput | None = None
    note: str = ""


class Allocated(BaseModel):
    step: str
    count: NonNegativeInt
    bytes: NonNegativeInt


class Output(BaseModel):
    path: Path
    strides: list[int] | None = None
    aliases_input: bool = False
    allocated: Allocated | None = None
    device: str = "cpu"


class Outputs(BaseModel):
    outputs: list[Output]
    gradients: list[Output] = []


class Counts(BaseModel):
    count: NonNegativeInt
    bytes: NonNegativeInt
    peak_bytes: NonNegativeInt


class Stacks(BaseModel):
    stacks: list[list[NonNegativeInt]]
    """Each has addresses in the worker's memory, the innermost first."""


class _Observed(BaseModel, Generic[Reply]):
    observed: Reply | None = None


class _Timed(BaseModel):
    ns: NonNegativeInt
    wall_ns: NonNegativeInt = 0
    laps_ns: list[NonNegativeInt] = []


class Timed(NamedTuple):
    """What a request to time asks for."""

    calls: int
    hold: int
    warm: int = 0
    lap: int = 0


@dataclass(frozen=True)
class Reading:
    ns: int
    """By the worker's clock."""
    elapsed_ns: int
    """By ours, from request to reply."""
    wall_ns: int = 0
    """From a bench: the time of the calls with what its clock leaves out, such as their set-up."""
    lap_ns: int = 0
    """The time of its median lap, if it was timed in laps."""


@dataclass(frozen=True)
class Launch:
    command: tuple[str, ...]
    threads: int
    cpus: tuple[int, ...] | None
    env: Mapping[str, str]
    timeout_s: float
    card: str | None = None
    """The UUID of the GPU to run on."""
    workers: int = 1
    """How many of our workers are alive at once."""
    paths: Mapping[str, str] = field(default_factory=dict)
    """Variables that name this machine's folders, and so are not stored."""
    pinned: bool = False
    """Whether the worker's libraries are all pinned, so that the user's must not replace them."""
    package: Path | None = None
    """Set for a repository's own bench. It runs in this folder, and chooses its own threads."""
    program_at: int = 0
    """The place of its program in `command`, after any runner."""
    copies_in: Path | None = None
    """Where a copy of its program must lie, if that looks for files beside its own."""
    grace_s: float = 0.5
    """How long it may take to end by itself."""

    @property
    def device(self) -> Device:
        return "cuda" if self.card else "cpu"

    def variables(self) -> dict[str, str]:
        """What the worker gets on top of the few variables that it inherits."""
        card = {"CUDA_VISIBLE_DEVICES": self.card} if self.card else {}
        usual = {} if self.package else usual_variables(self.threads)
        return {**usual, **self.env, **card}

    def environment(self) -> dict[str, str]:
        env = inherited_variables()
        if self.pinned and (theirs := env.pop(_LIBRARIES, "")) and self.card:
            env[_LIBRARIES] = cuda.only_the_driver(theirs)
        for name, ours in self.paths.items():
            env[name] = os.pathsep.join(filter(None, [ours, env.get(name)]))
        return env | self.variables()


class WorkerProcess:
    def __init__(
        self,
        process: "subprocess.Popen[bytes]",
        launch: Launch,
        log: BinaryIO,
        descendants: Descendants,
    ) -> None:
        assert process.stdin and process.stdout
        self.pid, self.device, self.descendants = process.pid, launch.device, descendants
        self._process, self._timeout_s, self._log = process, launch.timeout_s, log
        self._requests, self._replies = process.stdin, process.stdout
        self._unread = b""
        self.loads = 0
        self.hello = self.ask(Hello, {"do": "hello", "device": self.device})

    def load(self, case: Mapping[str, object]) -> Loaded:
        self.loads += 1
        return self.ask(Loaded, {"do": "load", "device": self.device, **case})

    def time(
        self, calls: int, hold: int, warm: int = 0, lap: int = 0, mode: Mode = "latency"
    ) -> Reading:
        request = {"do": "time", "calls": calls, "hold": hold, "warm": warm, "mode": mode}
        start = time.perf_counter_ns()
        reply = self.ask(_Timed, request | {"lap": lap} if lap else request)
        elapsed_ns, laps = time.perf_counter_ns() - start, reply.laps_ns
        has_laps = lap and len(laps) == math.ceil(calls / lap) and sum(laps) == reply.ns
        lap_ns = statistics.median_low(laps[: calls // lap]) if has_laps else 0
        return Reading(reply.ns, elapsed_ns, reply.wall_ns, lap_ns)

    def count_allocations(self, calls: int = 1) -> Counts | None:
        """The allocations of all these calls. None if the worker cannot count them."""
        request = {"do": "time", "calls": calls, "hold": 1, "observe": "allocations"}
        return self.ask(_Observed[Counts], request).observed

    def sample_stacks(self, calls: int, hold: int) -> Stacks | None:
        """None if the worker has no sampler."""
        request = {"do": "time", "calls": calls, "hold": hold, "observe": "stacks"}
        return self.ask(_Observed[Stacks], request).observed

    def outputs(self, folder: Path) -> Outputs:
        return self.ask(Outputs, {"do": "outputs", "dir": str(folder)})

    def ask(self, expected: type[Reply], request: Mapping[str, object]) -> Reply:
        verb = f"`{request['do']}`"
        logged = self._log.seek(0, os.SEEK_END)
        with suppress(BrokenPipeError):  # Reading the reply then reports the crash.
            self._requests.write(json.dumps(request).encode() + b"\n")
        try:
            reply = self._next_reply()
        except TimeoutError:
            raise RowFailed(f"{HUNG}: no reply to {verb} in {self._timeout_s:g} s") from None
        except EOFError:
            words = self._log_since(logged)
            reason = f"the worker {self._ending()} during {verb}{words}"
            raise Crash(reason, request["do"], self._process.returncode) from None
        if reply.get("error") is not None:
            raise RowFailed(_reason(reply["error"]))
        if reply.get("unsupported") is not None:
            raise Unsupported(_reason(reply["unsupported"]))
        if reply.get("unavailable") is not None:
            raise Unavailable(_reason(reply["unavailable"]))
        try:
            return expected.model_validate(reply)
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(map(str, fault["loc"]))
            raise RowFailed(f"bad reply to {verb}: {place}: {fault['msg']}") from None

    def _next_reply(self) -> dict[str, Any]:
        stopwatch, was_cut = Stopwatch(), False
        while True:
            *lines, self._unread = self._unread.split(b"\n")
            for index, line in enumerate(lines):
                chatter, reply = split_reply(line)
                if chatter:
                    self._log.write(chatter + b"\n")
                if reply is not None:
                    self._unread = b"\n".join([*lines[index + 1 :], self._unread])
                    return reply
                if was_cut and line.rstrip().endswith(b"}"):
                    raise RowFailed(f"the limit on a reply is {_LONGEST_LINE >> 20} MiB")
                was_cut = False
            if len(self._unread) > 2 * _LONGEST_LINE:
                self._log.write(self._unread[:-_LONGEST_LINE])
                self._unread, was_cut = self._unread[-_LONGEST_LINE:], True
            if (left := self._timeout_s - stopwatch.seconds()) <= 0:
                raise TimeoutError
            if not select.select([self._replies], [], [], min(left, 1))[0]:
                continue
            if not (more := os.read(self._replies.fileno(), 1 << 16)):
                self._log.write(self._unread)
                raise EOFError
            self._unread += more

    def _ending(self) -> str:
        try:
            status = self._process.wait(1)
        except subprocess.TimeoutExpired:
            return "closed its output"
        if status >= 0:
            return f"exited with status {status}"
        return f"was killed by signal {-status} ({signal.strsignal(-status)})"

    def _log_since(self, start: int) -> str:
        self._log.seek(max(start, self._log.seek(0, os.SEEK_END) - _LONGEST_LINE))
        words = self._log.read().decode(errors="replace").strip()
        return f": {words}" if words else ""


def split_reply(line: bytes) -> tuple[bytes, dict[str, Any] | None]:
    """Splits a line into what a library printed and the reply that ends it, if one does."""
    if not line.rstrip().endswith(b"}"):
        return line, None
    starts = [found.start() for found in _OBJECT.finditer(line)]
    # Each try reads the whole line, so a long one is tried only near its ends.
    for start in dict.fromkeys(starts[:_MOST_TRIES] + starts[-_MOST_TRIES:]):
        try:
            reply = json.loads(line[start:])
        except (ValueError, RecursionError):
            continue
        return (line[:start], reply) if reply.keys() & _REPLY_KEYS else (line, None)
    return line, None


def _reason(text: object) -> str:
    # JSON can carry half a surrogate pair, which no file could hold.
    readable = str(text).encode(errors="replace").decode().strip()
    return readable or "the worker gave no reason"


@contextmanager
def started(launch: Launch, log: BinaryIO) -> Iterator[WorkerProcess]:
    """The log must be open to append and to read, with no buffer: the worker writes to it too."""
    descendants = Descendants()
    with ExitStack() as stack:
        child = supervised(
            launch.command,
            f"{MARK}={descendants.mark}",
            cwd=launch.package or as_typed("."),
            env=launch.environment() | {MARK: descendants.mark},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            bufsize=0,
        )
        try:
            with system.confined_to(launch.cpus):
                process = stack.enter_context(child)
        except OSError as error:
            raise Unavailable(f"cannot start {launch.command[0]}: {error.strerror}") from None
        descendants.follow(process.pid, process.adopt)
        stack.callback(descendants.kill)
        try:
            greeted = WorkerProcess(process, launch, log, descendants)
        except Unsupported as error:
            raise RowFailed(f"the worker refused `hello`: {error}") from None
        yield greeted
        # The end of its input asks a worker to go. A moment's grace lets it flush its log.
        assert process.stdin
        descendants.refresh()  # Children can be identified while their parent is alive.
        process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            process.wait(launch.grace_s)


def hello_of(launch: Launch) -> Hello:
    """Starts the worker only to ask. Raises RowFailed or Unavailable."""
    with tempfile.TemporaryFile("a+b", buffering=0) as log, started(launch, log) as process:
        return process.hello

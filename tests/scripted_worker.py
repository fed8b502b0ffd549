"""A worker that misbehaves on cue. It exists to test the harness.

$SCRIPT names a JSON file, read at start-up: {"hello": {...}, "faults": {LENGTH: FAULT}}, where
LENGTH picks the case by the size of its first input. $JOURNAL, if set, gets a line a request.
"""

import json
import mmap
import operator
import os
import sys
import time
from array import array
from functools import cache, partial
from pathlib import Path

from fake_clock import FILE, FakeClock

OPERATIONS = {
    "add": operator.add,
    "add_into": operator.add,
    "contract": operator.matmul,
    "matmul": operator.matmul,
    "permute": lambda x, shape, axes: x.reshape(shape, order="F").transpose(axes).ravel("F"),
    "sum": lambda x: x.sum(),
    "transpose_view": lambda x: x.T,
}
PACES = {
    "slow": (0.11, 0),
    "steady": (40e-6, 0),
    "a third slower": (54e-6, 0),
    "stalls": (40e-6, 0.003),
    "quicker, and stalls": (32e-6, 0.003),
    "slower, and stalls": (80e-6, 0.006),
    "two speeds": (54e-6, 0),
    "sized in a spell": (40e-6, 0),
}
"""The seconds that each call waits, and that every 250th waits besides."""
FRESH_PAGES = 256
TICK_NS = 15_000_000
HEADER_BYTES = 128


def begin(env, pid, arguments):
    global ENV, PID, ARGUMENTS, script, clock, case
    ENV, PID, ARGUMENTS, case = env, pid, arguments, None
    path = Path(env.get("SCRIPT", "no script"))
    script = json.loads(path.read_text()) if path.exists() else {}
    clock = FakeClock(path.with_name(FILE)) if path.with_name(FILE).exists() else time
    if "hoards" in script.get("faults", {}).values():
        import_the_rest()  # Now, so that it is no part of a case's cost.


@cache
def import_the_rest():
    """Most cases need none of these, and the tests start a thousand workers."""
    global np, signal, subprocess, threading
    if sys.flags.no_site:
        import site

        site.main()
    import signal
    import subprocess
    import threading

    import numpy as np


def spin(seconds):
    """Keeps a CPU busy without the interpreter's lock."""
    values, end = np.ones(20_000), time.perf_counter() + seconds
    while time.perf_counter() < end:
        np.sin(values)


def in_threads(count, work):
    threads = [threading.Thread(target=work) for _ in range(count)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def start_helper(*, elsewhere):
    """In a session of its own, and with no parent left."""
    shell = ["sh", "-c", "sleep 600 <&- >&- & echo $!"]
    pid = int(subprocess.run(shell, stdout=subprocess.PIPE, start_new_session=True).stdout)
    while b"(sleep) S" not in Path(f"/proc/{pid}/stat").read_bytes():
        time.sleep(0.001)
    if elsewhere:
        os.sched_setaffinity(pid, set(range(os.cpu_count())) - os.sched_getaffinity(0))
    journal({"do": "helper", "pid": pid})


def to_tf32(values):
    """Rounds float32 values to 10 bits of mantissa."""
    return ((values.view(np.uint32) + 0x1000) & 0xFFFFE000).view(np.float32)


class PlainAdd:
    """The usual case needs no NumPy, whose import would be most of the tests' time."""

    fault, tf32 = None, False

    def __init__(self, request):
        files = [Path(given["path"]).read_bytes() for given in request["inputs"]]
        self.header, self.device = files[0][:HEADER_BYTES], request["device"]
        self.inputs = [array("d", file[HEADER_BYTES:]) for file in files]
        self.size, self.calls = len(self.inputs[0]), 0
        fault = script.get("faults", {}).get(str(self.size))
        is_slow = fault == "two speeds" and processes_so_far() // 2 % 2
        self.pace = (280e-6, 0) if is_slow else PACES.get(fault)
        self.slow_requests = 3 if fault == "sized in a spell" and not loaded_before() else 0

    @staticmethod
    def serves(request):
        paths = [Path(given["path"]) for given in request["inputs"]]
        size = (paths[0].stat().st_size - HEADER_BYTES) // 8
        fault = script.get("faults", {}).get(str(size))
        if request["op"] != "add" or size > 100 or (fault and fault not in PACES):
            return False
        headers = {path.read_bytes()[:HEADER_BYTES] for path in paths}
        return len(headers) == 1 and b"<f8" in headers.pop()

    def time(self, calls):
        start, (each, stall) = clock.perf_counter_ns(), self.pace or (2e-6, 0)
        if self.slow_requests:
            each, self.slow_requests = 30 * each, self.slow_requests - 1
        self.output = array("d", map(operator.add, *self.inputs))
        before, self.calls = self.calls, self.calls + calls
        seconds = calls * each + stall * (self.calls // 250 - before // 250)
        clock.sleep(seconds)
        # On the fake clock its times are all but exact, so that a verdict on them is certain.
        ns = clock.perf_counter_ns() - start if clock is time else seconds * 1e9
        return {"ns": round(ns) + PID % 7}

    def outputs(self, folder):
        (path := Path(folder, "output.npy")).write_bytes(self.header + self.output.tobytes())
        return {"outputs": [{"path": str(path), "device": self.device}]}


class Case:
    def __init__(self, request):
        import_the_rest()
        self.operation = OPERATIONS[request["op"]]
        if request["op"] == "permute":
            self.operation = partial(self.operation, **request["params"])
        self.inputs = [np.load(given["path"]) for given in request["inputs"]]
        self.size = self.inputs[0].size
        self.fault = script.get("faults", {}).get(str(self.size))
        self.pending = []
        if self.fault in ("starts a helper", "starts a stray helper"):
            start_helper(elsewhere=self.fault == "starts a stray helper")
        if self.fault == "starts a helper and hangs":
            start_helper(elsewhere=False)
            threading.Event().wait()
        self.device = "cpu" if self.fault == "falls back" else request["device"]
        self.tf32 = request.get("tf32", False) or self.fault in ("tf32", "tf32 in secret")

    def call(self):
        match self.fault:
            case "finishes later":
                self.pending.append(threading.Timer(0.05, lambda: None))
                self.pending[-1].start()
            case "two busy threads":
                in_threads(2, lambda: spin(0.02))
            case "ten milliseconds on every thread":
                in_threads(int(ENV["OMP_NUM_THREADS"]), lambda: spin(0.01))
            case "looks around":
                clock.sleep(0.01 if ENV["NAME"] == "alpha" else 0.02)
            case "defers the work":
                return None
            case "remembers" if hasattr(self, "output"):
                return self.output
            case "boasts" | "stopped clock":
                clock.sleep(0.001)
            case "coarse clock":
                clock.sleep(0.002)
            case "hoards" if not hasattr(self, "hoard"):
                self.hoard = np.ones(4 << 20)
            case "fresh pages" | "only fresh pages":
                with mmap.mmap(-1, FRESH_PAGES * mmap.PAGESIZE) as memory:
                    np.frombuffer(memory, np.uint8)[:: mmap.PAGESIZE] = 1
            case "slow at first" if not hasattr(self, "output"):
                clock.sleep(0.2)
        if self.tf32:
            return self.operation(*map(to_tf32, self.inputs))
        return self.operation(*self.inputs)

    def now(self):
        ns = clock.perf_counter_ns()
        return ns - ns % TICK_NS if self.fault == "coarse clock" else ns

    def time(self, calls):
        match self.fault:
            case "crash":
                print("thread 'main' panicked: index out of bounds", file=sys.stderr, flush=True)
                os.kill(os.getpid(), signal.SIGSEGV)
            case "hang":
                child = subprocess.Popen(["sleep", "600"])
                journal({"do": "hang", "child": child.pid})
                child.wait()
            case "error":
                return {"error": script.get("error", "it went wrong")}
            case "tells all":
                return {"error": f"in {Path.cwd()} and {__file__}: {sys.argv} {ENV}"}
            case "nonsense":
                return {"ns": "soon"}
            case "chatter":
                print('a library speaks\n{"loss": 1}\n[1, 2]')
                sys.stdout.buffer.write(b"\xff\xfe no newline {")
                sys.stderr.write("flood " * 20_000)
            case "leaves its CPUs":
                os.sched_setaffinity(0, range(os.cpu_count()))
            case "huddles":
                for thread in Path("/proc/self/task").iterdir():
                    os.sched_setaffinity(int(thread.name), [min(os.sched_getaffinity(0))])
            case "looks around":
                journal({"do": "time", "others": states_of_other_workers()})
            case "skips calls":
                calls = 1
        start = self.now()
        for _ in range(calls):
            self.output = self.call()
        while self.pending:
            self.pending.pop().join()
        ns = self.now() - start
        lies = {"boasts": ns // 1000, "inflates": ns * 1000, "stopped clock": 0}
        if self.fault == "only fresh pages":
            ns //= 4  # The rest is the mapping and its release, which no fault is counted for.
        return {"ns": lies.get(self.fault, ns)}

    def outputs(self, folder):
        if self.fault == "defers the work":
            self.output = self.operation(*self.inputs)
        output, path = np.asarray(self.output), Path(folder, "output.npy")
        match self.fault:
            case "wrong":
                output = output * (1 + 1e-6)
            case "wrong in the fifth process" if processes_so_far() == 5:
                output = output * 2
            case "f32":
                output = output.astype(np.float32)
            case "widened f32":
                output = output.astype(np.float32).astype(np.float64)
            case "nan":
                output = np.where(np.arange(output.size) == 1, np.nan, output)
            case "reshaped":
                output = output[None]
            case "no outputs":
                return {"outputs": []}
            case "extra output":
                np.save(path, output)
                return {"outputs": [{"path": str(path)}] * 2}
            case "no file":
                return {"outputs": [{"path": str(path)}]}
        np.save(path, output)
        claims = {
            "lazy view": {"aliases_input": True},
            "gaps": {"strides": [2]},
            "counts": {"allocated": {"step": "<add>", "count": 3, "bytes": 2 * output.nbytes}},
        }
        return {
            "outputs": [{"path": str(path), "device": self.device, **claims.get(self.fault, {})}]
        }


def processes_so_far():
    return Path(ENV["JOURNAL"]).read_text().count('"do": "hello"')


def loaded_before():
    entries = map(json.loads, Path(ENV["JOURNAL"]).read_text().splitlines())
    return any(each["do"] == "load" and each["name"] == ENV["NAME"] for each in entries)


def states_of_other_workers():
    import psutil

    lines = Path(ENV["JOURNAL"]).read_text().splitlines()
    pids = {json.loads(line)["pid"] for line in lines} - {os.getpid()}
    for _ in range(200):  # A signal takes a moment, and longer on a busy host.
        time.sleep(0.005)
        states = [psutil.Process(pid).status() for pid in pids if psutil.pid_exists(pid)]
        if set(states) <= {"stopped", "zombie"}:
            break
    return states


def journal(request):
    if "JOURNAL" in ENV:
        entry = {"at": time.time(), "pid": PID, "name": ENV.get("NAME"), **request}
        with Path(ENV["JOURNAL"]).open("a") as file:
            file.write(json.dumps(entry) + "\n")


def in_laps(request):
    calls, lap = request["calls"], request["lap"]
    if not (isinstance(case, PlainAdd) and script.get("laps", True)):
        return case.time(calls)
    laps = [case.time(min(lap, calls - done))["ns"] for done in range(0, calls, lap)]
    return {"ns": sum(laps), "laps_ns": laps}


def answer(request):
    global case
    match request["do"]:
        case "hello":
            journal(request | {"env": ENV})
            reply = {"protocol": 1, "library": "scripted", "version": "1"}
            reply |= dict(argument.split("=", 1) for argument in ARGUMENTS if "=" in argument)
            reply |= script.get("hello", {})
        case "load" if request["op"] not in OPERATIONS:
            reply = {"unsupported": f"no {request['op']}"}
        case "load":
            if case and case.fault == "crash when freed":
                os._exit(3)
            case = PlainAdd(request) if PlainAdd.serves(request) else Case(request)
            journal(request | {"size": case.size})
            reply = {"ok": True} | ({"threads": 1} if case.fault == "turns serial" else {})
            reply["tf32"] = case.tf32 and case.fault != "tf32 in secret"
            if case.fault == "too large":
                reply = {"unavailable": "the card is out of memory"}
        case "time":
            if "fresh pages" in str(case.fault):  # Faults count over the warming calls too.
                case.time(request.get("warm", 0))
            reply = in_laps(request) if "lap" in request else case.time(request["calls"])
            if case.fault == "tells its mode":
                journal(request)
        case "outputs":
            reply = case.outputs(request["dir"])
            journal(request | {"made": getattr(case, "calls", 0)})
    return reply


if __name__ == "__main__":
    begin(dict(os.environ), os.getpid(), sys.argv[1:])
    for line in sys.stdin:
        print(json.dumps(answer(json.loads(line))), flush=True)

"""A worker that misbehaves on cue. It exists to test the harness.

$SCRIPT names a JSON file, read at start-up: {"hello": {...}, "faults": {LENGTH: FAULT}}, where
LENGTH picks the case by the size of its first input. $JOURNAL, if set, gets a line a request.
"""

import json
import operator
import os
import signal
import subprocess
import sys
import threading
import time
from array import array
from functools import partial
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
TICK_NS = 15_000_000
HEADER_BYTES = 128

script_path = Path(os.environ.get("SCRIPT", "no script"))
script = json.loads(script_path.read_text()) if script_path.exists() else {}
clock = FakeClock(path) if (path := script_path.with_name(FILE)).exists() else time


def import_numpy():
    global np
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
        self.size = len(self.inputs[0])

    @staticmethod
    def serves(request):
        paths = [Path(given["path"]) for given in request["inputs"]]
        size = (paths[0].stat().st_size - HEADER_BYTES) // 8
        if request["op"] != "add" or size > 100 or str(size) in script.get("faults", {}):
            return False
        headers = {path.read_bytes()[:HEADER_BYTES] for path in paths}
        return len(headers) == 1 and b"<f8" in headers.pop()

    def time(self, calls):
        start = clock.perf_counter_ns()
        for _ in range(calls):
            self.output = array("d", map(operator.add, *self.inputs))
        return {"ns": clock.perf_counter_ns() - start}

    def outputs(self, folder):
        (path := Path(folder, "output.npy")).write_bytes(self.header + self.output.tobytes())
        return {"outputs": [{"path": str(path), "device": self.device}]}


class Case:
    def __init__(self, request):
        import_numpy()
        self.operation = OPERATIONS[request["op"]]
        if request["op"] == "permute":
            self.operation = partial(self.operation, **request["params"])
        self.inputs = [np.load(given["path"]) for given in request["inputs"]]
        self.size = self.inputs[0].size
        self.fault = script.get("faults", {}).get(str(self.size))
        self.pending, self.calls = [], 0
        if self.fault in ("starts a helper", "starts a stray helper"):
            start_helper(elsewhere=self.fault == "starts a stray helper")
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
                in_threads(int(os.environ["OMP_NUM_THREADS"]), lambda: spin(0.01))
            case "slow":
                clock.sleep(0.11)
            case "looks around":
                clock.sleep(0.01 if os.environ["NAME"] == "alpha" else 0.02)
            case "defers the work":
                return None
            case "remembers" if hasattr(self, "output"):
                return self.output
            case "boasts" | "stopped clock":
                clock.sleep(0.001)
            case "coarse clock":
                clock.sleep(0.002)
            case "stalls" | "quicker, and stalls":
                self.calls += 1
                clock.sleep(0.003 if self.calls % 250 == 0 else 0)
            case "hoards" if not hasattr(self, "hoard"):
                self.hoard = np.ones(4 << 20)
            case "slow at first" if not hasattr(self, "output"):
                clock.sleep(0.2)
        if self.fault in ("steady", "stalls", "quicker, and stalls", "a third slower"):
            clock.sleep(
                {"quicker, and stalls": 32e-6, "a third slower": 54e-6}.get(self.fault, 40e-6)
            )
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
                return {"error": f"in {Path.cwd()} and {__file__}: {sys.argv} {dict(os.environ)}"}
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
                time.sleep(0.005)  # A signal takes a moment.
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
    return Path(os.environ["JOURNAL"]).read_text().count('"do": "hello"')


def states_of_other_workers():
    import psutil

    lines = Path(os.environ["JOURNAL"]).read_text().splitlines()
    pids = {json.loads(line)["pid"] for line in lines} - {os.getpid()}
    return [psutil.Process(pid).status() for pid in pids if psutil.pid_exists(pid)]


def journal(request):
    if "JOURNAL" in os.environ:
        entry = {"at": time.time(), "pid": os.getpid(), "name": os.environ.get("NAME"), **request}
        with Path(os.environ["JOURNAL"]).open("a") as file:
            file.write(json.dumps(entry) + "\n")


def main():
    case = None
    if script.get("faults"):
        import_numpy()  # Now, so that it is no part of a case's cost.
    for request in map(json.loads, sys.stdin):
        match request["do"]:
            case "hello":
                journal(request | {"env": dict(os.environ)})
                reply = {"protocol": 1, "library": "scripted", "version": "1"}
                reply |= dict(
                    argument.split("=", 1) for argument in sys.argv[1:] if "=" in argument
                )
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
                reply = case.time(request["calls"])
                if case.fault == "tells its mode":
                    journal(request)
            case "outputs":
                reply = case.outputs(request["dir"])
                journal(request)
        print(json.dumps(reply), flush=True)


main()

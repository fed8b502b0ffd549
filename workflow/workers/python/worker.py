"""`python worker.py LIBRARY`: the protocol of docs/protocol.md, for a Python library.

It needs only the standard library, NumPy and the library that it measures.
"""

import importlib.util
import inspect
import json
import os
import pkgutil
import re
import sys
import traceback
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from clock import Call, Case
from prepared import Prepared, Unavailable, Unsupported

_DEVICES = ("cpu", "cuda")
_MODES = (None, "latency", "throughput")

# The libraries raise a dozen types for this, most of which also stand for other faults.
_OUT_OF_MEMORY = re.compile(r"out of memory|EXHAUSTED: Failed to allocate|_ALLOC_FAILED", re.I)
_FOLDERS = re.compile(r"(?<![\w:/])/(?:[^\s/'\"]+/)+")


class Worker:
    """on_LIBRARY has `hello`, `open_device`, `use`, `place`, `awaited` and `describe`.

    Each module of its `families` has OPERATIONS, which maps a name to a function of the placed
    inputs and the parameters. That does all that belongs before the clock, and returns the call,
    or a Prepared.
    """

    def __init__(self, library: str) -> None:
        self._name = library
        self._case: Case | None = None
        self._results: Callable[[], list[Any]] = list
        self._device = "cpu"

    @cached_property
    def _library(self) -> ModuleType:
        return self._import(f"on_{self._name.replace('-', '_')}")

    @cached_property
    def _operations(self) -> dict[str, Call]:
        families = self._import(f"{self._library.__name__}.families")
        return {
            name: make
            for family in pkgutil.iter_modules(families.__path__, f"{families.__name__}.")
            for name, make in self._import(family.name).OPERATIONS.items()
        }

    def _import(self, module: str) -> ModuleType:
        if not importlib.util.find_spec(module):
            raise LookupError(f"there is no worker for {self._name}")
        try:
            return importlib.import_module(module)
        except (ImportError, OSError) as error:
            cause = error.__cause__ or error
            raise Unavailable(f"this Python cannot import {self._name}: {cause}") from error

    def reply(self, line: str) -> dict[str, Any]:
        try:
            return self._answer(json.loads(line))
        except Unsupported as reason:
            return {"unsupported": str(reason)}
        except Exception as error:
            traceback.print_exc()
            if isinstance(error, Unavailable | ModuleNotFoundError):
                return {"unavailable": _publishable(error)}
            if self._device != "cpu" and _OUT_OF_MEMORY.search(str(error)):
                return {"unavailable": f"the card's memory is short: {_publishable(error)}"}
            return {"error": f"{type(error).__name__}: {error}"}

    def _answer(self, request: dict[str, Any]) -> dict[str, Any]:
        match request["do"], self._case:
            case "hello", _:
                return self._hello(request.get("device"))
            case "load", _:
                return self._load(request)
            case "time", Case() as case:
                if (mode := request.get("mode")) not in _MODES:
                    raise Unsupported(f"mode {mode}")
                batch = request["calls"], request["hold"], request.get("warm", 0)
                laps = case.time(*batch, request.get("lap", 0), throughput=mode == "throughput")
                return {"ns": sum(laps)} | ({"laps_ns": laps} if "lap" in request else {})
            case "outputs", Case():
                return {"outputs": self._save(Path(request["dir"]))}
            case "time" | "outputs", _:
                raise RuntimeError("no case is loaded")
        raise Unsupported(f"request {request['do']}")

    def _hello(self, device: str | None) -> dict[str, Any]:
        if device not in (None, *_DEVICES):
            raise Unavailable(f"this worker knows no device {device}")
        if device:
            self._open(device)
        _ = self._operations  # A family may import more than its library does.
        return {"protocol": 1, **self._library.hello()}

    def _open(self, device: str) -> None:
        self._device = device
        self._library.open_device(device)

    def _load(self, request: dict[str, Any]) -> dict[str, Any]:
        self._case, self._results = None, list
        op, params = request["op"], request.get("params", {})
        for field, known in (("op", self._operations), ("route", [None]), ("device", _DEVICES)):
            if request.get(field) not in known:
                raise Unsupported(f"{field} {request.get(field)}")
        make, library, device = self._operations[op], self._library, request["device"]
        try:
            inspect.signature(make).bind([], **params)
        except TypeError as error:
            raise Unsupported(f"parameters of {op}: {error}") from None
        self._open(device)
        in_force = library.use(request["threads"], request.get("tf32", False))
        inputs = [library.place(np.load(given["path"]), device) for given in request["inputs"]]
        made = make(inputs, **params)
        prepared = made if isinstance(made, Prepared) else Prepared(made)
        arguments = prepared.arguments or inputs
        call, queue = library.awaited(prepared.call, arguments, device)
        case = Case(call, arguments, prepared.reset or (lambda: None), queue)

        def results() -> list[Any]:
            # A vendor's routine on a card writes into memory that its caller keeps.
            allocates = device == "cpu" and not prepared.reset
            if allocates and len(case.held) > 1 and case.held[0] is case.held[-1]:
                raise RuntimeError("two calls returned the same object, so one did no work")
            last = prepared.collect(case.held[-1])
            outputs = last if isinstance(last, tuple | list) else [last]
            return [library.describe(output, inputs) for output in outputs]

        self._case, self._results = case, results
        return {"ok": True, "note": prepared.note, **in_force}

    def _save(self, folder: Path) -> list[dict[str, Any]]:
        saved = []
        for index, (values, facts) in enumerate(self._results()):
            np.save(path := folder / f"output{index}.npy", values)
            saved.append({"path": str(path), **facts})
        return saved


def _publishable(error: Exception) -> str:
    """A reason goes into reports, where this machine's folders do not belong."""
    return _FOLDERS.sub("", str(error).strip().partition("\n")[0])


def main(library: str) -> None:
    # Replies keep stdout, and whatever the library prints there goes to stderr.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    worker = Worker(library)
    for line in sys.stdin:
        print(json.dumps(worker.reply(line)), file=replies, flush=True)


if __name__ == "__main__":
    main(sys.argv[1])

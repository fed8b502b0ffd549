"""`python worker.py LIBRARY`: the protocol of docs/protocol.md, for a Python library.

It needs only the standard library, NumPy and the library that it measures.
"""

import importlib
import inspect
import json
import os
import pkgutil
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from clock import Case
from prepared import Prepared, Unsupported

_DEVICES = ("cpu", "cuda")


class Worker:
    """The package on_LIBRARY has `hello`, `use`, `place`, `awaited` and `describe`.

    Each module of its `families` has OPERATIONS, which maps a name to a function of the placed
    inputs and the parameters. That does all that belongs before the clock, and returns the call,
    or a Prepared.
    """

    def __init__(self, library: str) -> None:
        self._library = importlib.import_module(f"on_{library}")
        families = importlib.import_module(f"on_{library}.families")
        self._operations = {
            name: make
            for family in pkgutil.iter_modules(families.__path__, f"{families.__name__}.")
            for name, make in importlib.import_module(family.name).OPERATIONS.items()
        }
        self._case: Case | None = None
        self._results: Callable[[], list[Any]] = list
        self._device = "cpu"

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        match request["do"], self._case:
            case "hello", _:
                return {"protocol": 1, **self._library.hello()}
            case "load", _:
                return self._load(request)
            case "time", Case() as case:
                if request.get("mode") not in (None, "latency"):
                    raise Unsupported(f"mode {request['mode']}")
                return {"ns": case.time(request["calls"], request["hold"], request.get("warm", 0))}
            case "outputs", Case():
                return {"outputs": self._save(Path(request["dir"]))}
            case "time" | "outputs", _:
                raise RuntimeError("no case is loaded")
        raise Unsupported(f"request {request['do']}")

    def _load(self, request: dict[str, Any]) -> dict[str, Any]:
        self._case, self._results = None, list
        op, params = request["op"], request.get("params", {})
        for field, known in (("op", self._operations), ("route", [None]), ("device", _DEVICES)):
            if request.get(field) not in known:
                raise Unsupported(f"{field} {request.get(field)}")
        make = self._operations[op]
        try:
            inspect.signature(make).bind([], **params)
        except TypeError as error:
            raise Unsupported(f"parameters of {op}: {error}") from None
        self._device = request["device"]
        threads = self._library.use(self._device, request["threads"])
        arrays = (np.load(given["path"]) for given in request["inputs"])
        inputs = [self._library.place(array, self._device) for array in arrays]
        made = make(inputs, **params)
        prepared = made if isinstance(made, Prepared) else Prepared(made)
        arguments = prepared.arguments or inputs
        case = Case(self._library.awaited(prepared.call, arguments), arguments, prepared.reset)

        def results() -> list[Any]:
            last = prepared.collect(case.held[-1])
            outputs = last if isinstance(last, tuple | list) else [last]
            return [self._library.describe(output, inputs) for output in outputs]

        self._case, self._results = case, results
        return {"ok": True, "threads": threads}

    def _save(self, folder: Path) -> list[dict[str, Any]]:
        saved = []
        for index, (values, device, facts) in enumerate(self._results()):
            if device != self._device:
                raise RuntimeError(f"an output was computed on {device}, not on {self._device}")
            np.save(path := folder / f"output{index}.npy", values)
            saved.append({"path": str(path), **facts})
        return saved


def main(library: str) -> None:
    # Replies keep stdout, and whatever the library prints there goes to stderr.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    worker = Worker(library)
    for line in sys.stdin:
        try:
            reply = worker.answer(json.loads(line))
        except Unsupported as reason:
            reply = {"unsupported": str(reason)}
        except Exception as error:
            traceback.print_exc()
            reply = {"error": f"{type(error).__name__}: {error}"}
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main(sys.argv[1])

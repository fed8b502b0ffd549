"""Runs a built bench without timing it: to list its ids, and to see which of them work."""

import re
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO, TypeVar

from pydantic import BaseModel

from ..build.results import Failure
from ..host import reads
from ..measure.process import Crash, Launch, RowFailed, WorkerProcess, started
from ..measure.worker import Worker
from ..model import hiding
from ..model.base import Unavailable
from ..model.places import SCRATCH
from ..model.run import Throughput
from .built import BenchId, BuiltBench
from .timing import BenchRow, load_of, task_of

T = TypeVar("T")

VARIES = "<varies>"
_MAY_BE_A_TIME = re.compile(r"\d:\d\d|\d{9}")


class _Listed(BaseModel):
    listed: str
    group: str


def with_ids(
    bench: BuiltBench, launch: Callable[[BuiltBench], Launch], secrets: Sequence[str], log: BinaryIO
) -> BuiltBench:
    """Lists them twice. An id that differs is known by its place, as is one that holds a secret."""
    bench.restore()
    began = time.monotonic()
    first, stopped = _list(launch(bench), log)
    main_s = time.monotonic() - began
    if any(_MAY_BE_A_TIME.search(each.listed) for each in first):
        time.sleep(1)
    second = first if stopped else _list(launch(bench), log)[0]
    again, ids, names = {each.listed for each in second}, list[BenchId](), {}
    for place, each in enumerate(first):
        own = each.model_dump()
        if each.listed not in again and len(first) == len(second):
            own = {key: _common(text, getattr(second[place], key)) for key, text in own.items()}
        own = {key: hiding.without(secrets, text) for key, text in own.items()}
        if own["listed"] != each.listed:
            count = sum(known.listed.partition(" #")[0] == own["listed"] for known in ids)
            own["listed"] += f" #{count + 1}" if count else ""
            names[f"BENCH_ID_{place}"] = own["listed"]
        ids.append(BenchId(**own))
    found = {"ids": tuple(ids), "stopped": stopped, "main_s": 0 if stopped else main_s}
    return bench.model_copy(update=found | {"variables": bench.variables | names})


def _common(one: str, other: str) -> str:
    parts = one.split("/"), other.split("/")
    if len(parts[0]) != len(parts[1]):
        return f"{parts[0][0]}/{VARIES}" if parts[0][0] == parts[1][0] else VARIES
    return "/".join(ours if ours == theirs else VARIES for ours, theirs in zip(*parts, strict=True))


def _list(launch: Launch, log: BinaryIO) -> tuple[list[_Listed], str]:
    """Also returns why the listing stopped early. It runs the set-up between the benchmarks."""
    found: list[_Listed] = []
    try:
        with started(launch, log) as process:
            while True:
                found.append(process.ask(_Listed, {"do": "next"}))
    except (RowFailed, Unavailable) as error:
        if isinstance(error, Crash) and error.status == 0:
            return found, ""
        return found, f"between two benchmarks, {error}" if found else str(error)


def each_id(
    launch: Launch, ids: Iterable[str], step: Callable[[str, WorkerProcess], T], log: BinaryIO
) -> dict[str, T | Failure]:
    """Takes a step of each id, in the order of the bench's `main`. A failure costs only its id."""
    found: dict[str, T | Failure] = {}

    def take(name: str, process: WorkerProcess, _: object) -> None:
        found[name] = step(name, process)

    worker = Worker(launch, log)
    try:
        for name in ids:
            worker.turn(row := BenchRow.alone(name), partial(take, name))
            if (result := row.result()).status != "ok":
                found[name] = Failure(**result.model_dump(include={"status", "reason"}))
    finally:
        worker.stop()
    return found


@dataclass(frozen=True)
class Survey:
    """What one call of each id showed."""

    throughputs: Mapping[str, Throughput | None]
    """Of the ids that work."""
    failures: Mapping[str, Failure]
    read: set[str]
    """The repository's files, and its folders with a / after them."""


def survey(bench: BuiltBench, launch: Launch, ids: Sequence[str], log: BinaryIO) -> Survey:
    def call_once(name: str, process: WorkerProcess) -> Throughput | None:
        throughput = process.load(load_of(task_of(name))).throughput
        process.time(1, 1)
        process.outputs(SCRATCH)  # What follows its loop may assert.
        return throughput

    bench.restore()
    reads.forget(bench.top, bench.target)
    found = each_id(launch, ids, call_once, log)
    return Survey(
        {name: each for name, each in found.items() if not isinstance(each, Failure)},
        {name: each for name, each in found.items() if isinstance(each, Failure)},
        reads.since_forgetting(bench.top, bench.target),
    )

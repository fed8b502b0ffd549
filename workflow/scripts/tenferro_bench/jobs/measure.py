"""Rule `measure`: measures those of a lane's rows that the store lacks, and lists them all."""

import shutil
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

from ..measure.crew import Crew, WrongBuild
from ..measure.rounds import measure
from ..measure.worker import Failure, Launch
from ..model.base import Stop
from ..model.places import WORK, write_atomically
from ..model.run import Hello, Row, Run, timestamp
from ..provision.environments import Unavailable
from ..store import runs
from . import console, reuse
from .orders import (
    BuildReceipt,
    MeasureOrder,
    MeasureReceipt,
    Trouble,
    log_path,
    order_path,
    trouble_of,
)

_SCRATCH = WORK / "scratch"
_NOT_FETCHED = Trouble(status="unavailable", reason="the instance is not in the cache")


def run(output: Path) -> None:
    order = MeasureOrder.model_validate_json(order_path(output).read_bytes())
    lane = order.lane
    stored = reuse.usable_rows(lane, order.fresh_since)
    hello = reuse.last_hello(stored)
    if reuse.lacking(lane, order.tasks, stored, hello):
        stored, hello = _measure(order, stored, log_path(output))
    answers = {
        lane.row_key(task).id: stored[lane.row_key(reuse.as_taken(task, hello)).id]
        for task in order.tasks
    }
    receipt = MeasureReceipt(
        rows={key: found.ref for key, found in answers.items()},
        seals={name: runs.seal(name) for name in {found.ref.run for found in answers.values()}},
        settled=all(found.row.settled for found in answers.values()),
    )
    write_atomically(output, receipt.model_dump_json())


def _measure(
    order: MeasureOrder, stored: Mapping[str, runs.StoredRow], log_file: Path
) -> tuple[dict[str, runs.StoredRow], Hello | None]:
    """Stores one run. Returns the lane's rows with it, and the hello by which to look them up."""
    built = order.build and BuildReceipt.model_validate_json(order.build.read_bytes())
    if not built and not order.command:
        raise Stop("the stored runs changed after this one was planned; run it again")
    mask, threads = order.host.cpu_mask, order.lane.threads
    launch = Launch(
        command=(str(built.worker),) if built else order.command,
        threads=threads,
        cpus=mask and mask[:threads],
        env=order.env,
        timeout_s=order.timeout_s,
        build=built.build.key if built else None,
    )
    started = timestamp()
    shutil.rmtree(_SCRATCH, ignore_errors=True)
    with log_file.open("a+b", buffering=0) as log:
        crew = Crew(launch, log)
        try:
            hello, rows = _rows(
                order, stored, crew, built.trouble if built else trouble_of(order.setup)
            )
        except WrongBuild as error:
            assert built
            shutil.rmtree(built.worker.parent)
            raise Stop(f"{error}. That build is removed; the next run makes it anew") from None
        finally:
            crew.dismiss()
            shutil.rmtree(_SCRATCH, ignore_errors=True)
    if hello and any(row.status == "failed" for row in rows):
        console.say(f"The worker's log is {log_file}")

    run = Run(
        format=1,
        timestamp=started,
        harness=version("tenferro-bench"),
        profile=order.profile,
        suite=order.suite,
        backend=order.backend,
        threads=threads,
        host=order.host,
        pinned_to=launch.cpus,
        build=built.build if built else None,
        command=order.shown_command,
        worker=hello,
        blas=None if crew.blas is None else tuple(sorted(crew.blas)),
        env=launch.variables(),
        environment=order.environment,
        sentinels={name: tuple(ns) for name, ns in crew.sentinels.times_ns.items() if ns},
    )
    new = runs.read_run(runs.write_run(run, order.lane, rows)).by_key() if rows else {}
    return {**stored, **new}, hello or reuse.last_hello(stored)


def _rows(
    order: MeasureOrder, stored: Mapping[str, runs.StoredRow], crew: Crew, trouble: Trouble | None
) -> tuple[Hello | None, list[Row]]:
    hello = None
    if not trouble:
        try:
            hello = crew.current()[0].hello
        except Unavailable as error:
            trouble = Trouble(status="unavailable", reason=str(error))
        except Failure as error:
            trouble = Trouble(status="failed", reason=str(error))
    tasks = reuse.lacking(order.lane, order.tasks, stored, hello or reuse.last_hello(stored))
    ready = {key: task for key, task in tasks.items() if not trouble and not task.instance}
    title = f"{order.suite}, {order.backend}, t{order.lane.threads}"
    rows = measure(ready, crew, _SCRATCH, title) if ready else []
    trouble = trouble or trouble_of(order.download) or _NOT_FETCHED
    return hello, rows + [
        Row(key=key, task=task, status=trouble.status, reason=trouble.reason)
        for key, task in tasks.items()
        if key not in ready
    ]

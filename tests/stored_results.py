"""Runs, reports and watches with chosen figures, stored in the current folder."""

from pathlib import Path

from support import HOST, write
from tenferro_bench.model.fingerprint import fingerprint
from tenferro_bench.model.listing import Labels, Listing
from tenferro_bench.model.manifest import Manifest, ReportSpec
from tenferro_bench.model.reports import Report
from tenferro_bench.model.run import Row, Run, timestamp
from tenferro_bench.model.task import Effort, Lane, Subject, Task, Timing, Workload
from tenferro_bench.model.watch import Watch
from tenferro_bench.pages.reports.markdown import Page
from tenferro_bench.pages.views.watch import RegressionView
from tenferro_bench.store.runs import write_run
from tenferro_bench.store.watches import StoredWatch, write_watch


def tenferro(commit=None, release=None, origin="/src/tenferro", edits=None, **build):
    source = {"origin": origin, "commit": commit, "release": release, "edits": edits}
    source |= {"depth": ord(commit[0]), "committed": 0} if commit else {}
    return {"key": "k", "source": source, "features": ["native"], "optimised": True, **build}


def measure(
    times, build=None, *, host="h", samples=15, reuses=False, card=None, rows=(), probe=1000, **run
):
    """Stores one run of adds, whose lengths `times` gives with their ns or their row's fields."""
    backend = run.pop("backend", "tenferro" if build else "alpha")
    lane = Lane(subject=Subject(core=fingerprint(backend, build)), host=host, threads=1)

    def row(length, ns):
        task = Task(
            workload=Workload(op="add", inputs=[{"shape": [length]}] * 2),
            family="elementwise",
            reference="r",
            timing=Timing(),
            effort=Effort(rounds=5, warmups=3, samples=samples),
            reuses=reuses,
        )
        if not isinstance(ns, dict):
            batches = [[ns * share for share in (99 + n % 2, 100, 101)] for n in range(5)]
            seen = {"wall_ns": 1, "cpu_ns": 1, "card": card, "probes_ns": [(probe, probe)] * 3}
            rounds = [{"batch_ns": each, **seen} for each in batches]
            ns = {
                "status": "ok",
                "calls": 100,
                "best_probe_ns": 1000,
                "rounds": rounds,
                **dict(rows),
            }
        return Row(key=lane.row_key(task), task=task, **ns)

    about = {
        "timestamp": "2026-01-01T00:00:00.000Z",
        "host": HOST.model_copy(update={"key": host}),
        "format": 1,
        "harness": "0",
        "profile": "lab",
        "suite": "toy/one",
        "pinned_to": None,
    }
    record = Run(**about | run, backend=backend, threads=1, build=build)
    return write_run(record, lane, [row(*each) for each in times.items()])


def report(*runs, ids=(), profile="lab", suite="toy/one", trial=(), references=(), named=()):
    cases, lanes = {}, []
    for stored in runs:
        rows = {}
        for key, row in stored.rows.items():
            (length,) = row.task.workload.inputs[0].shape
            name = dict(ids).get(length, f"add_{length}")
            operation = dict(named).get(length, "add")
            labels = Labels(operation=operation, dtype="f64", shape=str(length), layout="")
            beside = dict(references).get(name)
            cases[name] = Listing(
                id=name, section="all", route=None, labels=labels, reference_for=beside
            )
            rows[name] = {"run": stored.name, "row": key}
        lanes.append({"backend": stored.run.backend, "threads": 1, "rows": rows})
    path = Path("result", "trial" * bool(trial), profile, f"{suite}.json")
    page = str(path.with_suffix(".md"))
    words = {"path": page, "profile": profile, "suite": suite, "title": suite, "about": ""}
    spec = ReportSpec(**words, sections={}, routes={}, cases=cases.values(), trial=trial)
    write(path, Manifest(format=1, outline=spec, lanes=lanes).model_dump_json())


def store_watch(profile, row, good, bad, states, **fields):
    """Stores a watch in the current folder, with a slowdown of this row in each of these states."""
    now = timestamp()
    change = {"row": row, "ratio": 2.212, "interval": (2.1, 2.3), "now": 2.415}
    regressions = [
        {
            "number": number,
            "kind": "slowdown",
            "night": 1,
            "good": good,
            "bad": bad,
            "found": "2026-01-01T00:00:00Z",
            "suspects": {bad.commit: "Wait 4 µs"},
            "changes": [change],
            "announced": state != "new",
            **({} if state in ("new", "lasting") else {"state": state, "closed_at": bad.commit}),
        }
        for number, state in enumerate(states, 1)
    ]
    usual = {"subject": "main", "started": now, "last_good": now, "done_at": now, "rows": 1}
    usual["references"] = [{"commit": bad.commit, "rows": [row]}]
    watch = Watch(format=1, regressions=regressions, **usual | fields)
    stored = StoredWatch(Report("watch", profile, "0123456789abcdef"), watch)
    for view in (RegressionView(stored, each) for each in watch.regressions):
        write(view.page, Page().fill("regression.md.j2", view=view))
    write_watch(stored)

"""Where a report's rows came from."""

import posixpath
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import yaml

from ...model.manifest import Covered, Entry
from ...model.places import RUNS
from ...model.run import Card, Host, Run
from ...model.text import counted, distinct, grouped


@dataclass(frozen=True)
class RunNote:
    run: Run
    path: str
    link: str
    rows: int
    details: str


def shared_hosts(runs: Iterable[tuple[str, Run]]) -> list[str]:
    """From each profile's runs. Two profiles must not pass for two machines that agree."""
    profiles: dict[str, set[str]] = {}
    for profile, run in runs:
        profiles.setdefault(run.host.key, set()).add(profile)
    return distinct(
        f"{' and '.join(sorted(names))} were measured on one host. A row that they share is one "
        "measurement, and they do not confirm each other."
        for names in profiles.values()
        if len(names) > 1
    )


def describe_backends(entries: Sequence[Entry]) -> list[str]:
    """Each library that was measured, with its backends, its BLAS and the days of its rows."""
    # A library may load its BLAS only for some operations, and so only in some parts of a job.
    loaded: dict[tuple[str, str], set[str]] = {}
    for entry in entries:
        own = entry.run.libraries or entry.run.blas
        if own or (own is not None and not entry.row.task.is_of_a_bench):
            loaded.setdefault((entry.backend, _library(entry.run)), set()).update(own)
    backends: dict[str, list[str]] = {}
    days: dict[str, set[str]] = {}
    for entry in entries:
        library = _library(entry.run)
        if (found := loaded.get((entry.backend, library))) is not None:
            kinds = "BLAS" if entry.run.libraries is None else "BLAS and OpenMP"
            library += f"; {kinds} loaded: {', '.join(sorted(found)) or 'none'}"
        name = (entry.run.build and entry.run.build.bench) or entry.backend
        backends.setdefault(library, []).append(name)
        days.setdefault(library, set()).add(entry.run.timestamp[:10])
    return [
        f"{', '.join(distinct(names))}: {library}; {', '.join(sorted(days[library]))}"
        for library, names in backends.items()
    ]


def describe_scope(covered: Sequence[Covered], entries: Sequence[Entry]) -> list[str]:
    """How much of each suite a report has, and which harness measured its rows."""
    shares = (
        f"{each.coverage}, with {each.cases} of {counted(each.all_cases, 'case')} of {each.suite}"
        for each in covered
    )
    harnesses = distinct(_harness(entry.run) for entry in entries)
    found = [f"Coverage: {'; '.join(shares)}"] if covered else []
    return [*found, f"Measured by tenferro-bench {'; '.join(harnesses)}"]


def _harness(run: Run) -> str:
    if not (commit := run.harness_commit):
        return run.harness
    edits = " with uncommitted edits" if commit.endswith("+") else ""
    return f"{run.harness} (commit {commit[:12]}{edits})"


def taken_at(run: Run) -> str:
    """Empty unless its rows were kept from another source."""
    return f"taken at {run.taken_at.describe()}, whose worker is the same" if run.taken_at else ""


def _library(run: Run) -> str:
    if not (build := run.build):
        return f"{run.worker.library} {run.worker.version}" if run.worker else "did not start"
    name = build.source.name if build.bench else "tenferro"
    source = " ".join(filter(None, [name, build.source.describe()]))
    remarks = [
        "" if build.default_features else "no default features",
        "" if build.optimised else "unoptimised",
        taken_at(run),
    ]
    return ", ".join([source, *build.features, *filter(None, remarks)])


def describe_host(host: Host) -> str:
    cpus = f"{counted(host.usable_cpus, 'usable CPU')} of {host.logical_cpus}"
    machine = f"{host.cpu} ({cpus}, {host.memory_bytes / 2**30:.0f} GiB, {host.arch}), {host.os}"
    return f"{describe_card(host.card)}, in {machine}" if host.card else machine


def describe_card(card: Card) -> str:
    memory = f"{card.memory_bytes / 2**30:.0f} GiB, " if card.memory_bytes else ""
    return f"{card.name} ({memory}driver {card.driver}, for CUDA {card.cuda})"


def describe_build(run: Run) -> str | None:
    if not (run.build and run.build.rustc):
        return None
    flags = " ".join(run.build.flags) or "none"
    tools = f"{run.build.rustc}; linker {run.build.linker}" if run.build.linker else run.build.rustc
    worker = run.build.bench or f"adapter {run.build.adapter}"
    return f"{worker}; {tools}; flags: {flags}; lock {run.build.lock}"


def link(path: str, report_path: str) -> str:
    return posixpath.relpath(f"/{path}", posixpath.dirname(f"/{report_path}"))


def run_notes(report_path: str, entries: Sequence[Entry]) -> list[RunNote]:
    notes = []
    for name, shown in grouped(entries, lambda entry: entry.run_name).items():
        path = f"{RUNS.as_posix()}/{name}/run.yaml"
        details = yaml.safe_dump(
            _details(shown), sort_keys=False, allow_unicode=True, default_flow_style=False
        )
        notes.append(
            RunNote(shown[0].run, path, link(path, report_path), len(shown), details.strip())
        )
    return notes


def _details(entries: Sequence[Entry]) -> dict[str, object]:
    run = entries[0].run
    details: dict[str, object] = {"timestamp": run.timestamp, "harness": _harness(run)}
    if build := run.build:
        details["tenferro_rs"] = {
            "source": build.source.origin,
            "release": build.source.release,
            "commit": build.source.commit,
            "dirty": build.source.edits is not None,
            "features": list(build.features),
            "patches": list(build.patches),
        }
        if run.taken_at:
            details["taken_at"] = run.taken_at.describe()
        details["build"] = build.model_dump(
            mode="json",
            include={"key", "optimised", "flags", "rustc", "linker", "lock", "adapter"},
            exclude={name for name in ("linker", "adapter") if not getattr(build, name)},
        )
    else:
        details["command"] = list(run.command)
    if run.environment:
        details["pinned_environment"] = run.environment
    details["blas"] = {
        "implementation": run.worker and run.worker.provider,
        "libraries_loaded": "not visible here" if run.blas is None else list(run.blas),
        **({"with_openmp_and_versions": list(run.libraries)} if run.libraries else {}),
    }
    details["environment"] = {
        **run.host.model_dump(include={"hostname", "os", "arch", "cpu", "usable_cpus"}),
        **({"settings": run.host.settings.model_dump()} if run.host.settings else {}),
        "env": run.env,
    }
    if run.slurm_job:
        details["slurm_job"] = run.slurm_job
    if run.host.card:
        modes = {each.tf32 for entry in entries for each in entry.row.rounds}
        words = sorted({True: "on", False: "off", None: "not reported"}[mode] for mode in modes)
        details["card"] = run.host.card.model_dump() | {"tf32": words}
    if rounds := [each for entry in entries for each in entry.row.rounds]:
        masks = {mask for each in rounds for mask in each.thread_masks or ()}
        busy = sum(each.cpu_ns for each in rounds) / sum(each.wall_ns for each in rounds)
        timed = any(each.batch_ns for each in rounds)
        details["observed"] = {
            "pinned_to": _cpus(run.pinned_to) if run.pinned_to else "this system cannot pin",
            "thread_masks": [_cpus(mask) for mask in sorted(masks)],
            "threads_reported": sorted({each.threads for each in rounds if each.threads}),
            "cpu_time_over_wall_time": round(busy, 2) if timed else None,
        }
    return details


def _cpus(mask: Sequence[int]) -> str:
    return "CPU " + ", ".join(map(str, sorted(mask)))

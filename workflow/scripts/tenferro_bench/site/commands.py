"""The commands that would settle what a history only suggests, ready to paste into a shell."""

import shlex

from ..model.manifest import Entry, ReportSpec
from ..model.public import LOCAL
from ..model.run import Source
from .history import Point


def commands(spec: ReportSpec, entry: Entry, before: Point, after: Point) -> dict[str, str]:
    """By name. Empty where `compare` cannot set the two side by side."""
    old, new, build = before.source, after.source, after.run.build
    if not (old and new and build) or entry.row.task.nth_call:
        return {}
    arguments = [
        *("--suite", spec.suite, f"--cases={entry.case.id}", "--backends", entry.backend),
        *("--threads", str(entry.threads), "--target", spec.profile),
    ]
    # A backend for a card adds `cuda` itself.
    if features := [feature for feature in build.features if feature != "cuda"]:
        arguments += ["--features", ",".join(features)]

    sides = f"{_typed(old)} {_typed(new)}"
    if after.run.slurm_job:
        return {"compare": f"./bench compare {sides} {shlex.join(arguments)} --slurm"}
    found = {"compare": f"./bench compare {sides} {shlex.join(arguments)}"}
    if old.origin == new.origin and not (old.release or new.release):
        found["bisect"] = f"./bench bisect {sides} {shlex.join(arguments)}"
    return found


def _typed(source: Source) -> str:
    """A run does not keep the place of a checkout, so the reader's shell supplies it."""
    if source.release:
        return shlex.quote(source.release)
    place = (
        '"${TENFERRO_RS:-../tenferro-rs}"' if source.origin == LOCAL else shlex.quote(source.origin)
    )
    return f"{place}@{shlex.quote(str(source.commit)[:12])}"

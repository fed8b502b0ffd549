"""The commands that would settle what a history only suggests, ready to paste into a shell."""

import glob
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
    cases = _selector(entry.case.id)
    arguments = [
        *("--suite", spec.suite, f"--cases={cases}", "--backends", entry.backend),
        *("--threads", str(entry.threads), "--target", spec.profile),
    ]
    # A backend for a card adds `cuda` itself.
    if features := [feature for feature in build.features if feature != "cuda"]:
        arguments += ["--features", ",".join(features)]

    sides, compare = f"{_typed(old)} {_typed(new)}", [*arguments]
    if cases != entry.case.id:  # Only an exact id is taken whatever its coverage.
        compare += ["--coverage", "full"]
    if after.run.slurm_job:
        return {"compare": f"./bench compare {sides} {shlex.join(compare)} --slurm"}
    found = {"compare": f"./bench compare {sides} {shlex.join(compare)}"}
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


def _selector(case_id: str) -> str:
    """`--cases` parts its list at commas and strips it, so some ids need a glob."""
    if case_id.isprintable() and "," not in case_id and case_id == case_id.strip():
        return case_id
    unfit = (c for c in case_id if c in ", " or not c.isprintable())
    return glob.escape(case_id).translate(dict.fromkeys(map(ord, unfit), "?"))

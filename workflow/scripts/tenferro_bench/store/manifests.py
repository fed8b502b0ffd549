"""Manifests: the file beside each report that names the stored rows behind it."""

from pathlib import Path

from pydantic import ValidationError

from ..model.base import UserError
from ..model.manifest import Entry, Manifest
from ..model.places import RESULT, TRIAL
from .runs import read_run

SUFFIX = ".json"


def read_manifest(path: Path) -> Manifest:
    try:
        return Manifest.model_validate_json(path.read_bytes())
    except ValidationError as error:
        problem = error.errors()[0]["msg"]
        raise UserError(f"{path} is damaged ({problem}); run its suite again") from None


def find_manifests() -> list[Path]:
    """Those of the reports under result/, trial ones last."""
    pattern = f"*/*/*{SUFFIX}"
    return [*sorted(RESULT.glob(pattern)), *sorted(TRIAL.glob(pattern))]


def entries_of(manifest: Manifest) -> list[Entry]:
    """By thread count, then case, then backend."""
    runs = {name: read_run(name) for name in manifest.runs()}
    entries = []
    for threads in sorted({lane.threads for lane in manifest.lanes}):
        for case in manifest.outline.cases:
            for lane in (lane for lane in manifest.lanes if lane.threads == threads):
                ref = lane.rows[case.id]
                run = runs[ref.run]
                entries.append(
                    Entry(case, lane.backend, threads, run.rows[ref.row], run.run, ref.run)
                )
    return entries

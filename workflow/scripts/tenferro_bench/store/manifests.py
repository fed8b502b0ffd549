"""Manifests: the file beside each report that names the stored rows behind it."""

import json
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from ..model.base import Record, UserError
from ..model.comparison import ComparisonManifest
from ..model.manifest import Entry, Manifest
from ..model.places import RESULT, TRIAL
from .checksums import verified, with_checksum
from .runs import read_for_showing

M = TypeVar("M", bound=Record)

SUFFIX = ".json"


def read_manifest(path: Path) -> Manifest:
    return _read(Manifest, path)


def read_comparison_manifest(path: Path) -> ComparisonManifest:
    return _read(ComparisonManifest, path)


def runs_behind(path: Path) -> list[str]:
    return (read_comparison_manifest(path) if is_comparison(path) else read_manifest(path)).runs()


def is_comparison(report: Path) -> bool:
    return report.match(f"{RESULT}/*/compare/*/*/*") or report.match(f"{TRIAL}/*/compare/*/*/*")


def is_matrix(report: Path) -> bool:
    return report.match(f"{RESULT}/*/matrix/*/*") or report.match(f"{TRIAL}/*/matrix/*/*")


def _read(kind: type[M], path: Path) -> M:
    try:
        return kind.model_validate(verified(json.loads(path.read_bytes())))
    except (ValueError, AttributeError) as error:
        problem = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
        raise UserError(f"{path} is damaged ({problem}); run its command again") from None


def text_of(manifest: Manifest | ComparisonManifest) -> str:
    content = with_checksum(manifest.model_dump(mode="json"))
    return json.dumps(content, ensure_ascii=False, separators=(",", ":")) + "\n"


def find_manifests() -> list[Path]:
    """Those of the reports under result/, trial ones last."""
    patterns = [f"*/*/*{SUFFIX}", f"*/matrix/*/*{SUFFIX}", f"*/compare/*/*/*{SUFFIX}"]
    return [path for area in (RESULT, TRIAL) for p in patterns for path in sorted(area.glob(p))]


def entries_of(manifest: Manifest) -> list[Entry]:
    """By thread count, then case, then backend."""
    runs = {name: read_for_showing(name) for name in manifest.runs()}
    entries = []
    for threads in sorted({lane.threads for lane in manifest.lanes}):
        for case in manifest.spec.cases:
            for lane in manifest.lanes:
                if lane.threads != threads or not (ref := lane.rows.get(case.id)):
                    continue
                run = runs[ref.run]
                entries.append(
                    Entry(case, lane.backend, threads, run.row(ref.row), run.run, ref.run)
                )
    return entries

"""Manifests: the file beside each report that names the stored rows behind it."""

import json
import re
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError
from pydantic_core import from_json

from ..model.base import NAME, Record, UserError
from ..model.comparison import ComparisonManifest
from ..model.manifest import Entry, Manifest
from ..model.places import RESULT, TRIAL
from ..model.reports import Report
from .checksums import verified, with_checksum
from .runs import read_for_showing

M = TypeVar("M", bound=Record)


def read_manifest(path: Path) -> Manifest:
    return _read(Manifest, path)


def read_comparison_manifest(path: Path) -> ComparisonManifest:
    return _read(ComparisonManifest, path)


def runs_behind(report: Report, manifest: Path | None = None) -> list[str]:
    """A comparison's own run comes first.

    There may be years of manifests, and every plan asks, so they are not validated here.
    """
    path, of_a_suite = manifest or report.manifest, report.kind in ("suite", "matrix")
    try:
        content = from_json(path.read_bytes())
        if of_a_suite:
            return sorted(
                {ref["run"] for lane in content["lanes"] for ref in lane["rows"].values()}
            )
        references = (question.get("reference") for question in content["outline"]["questions"])
        return list(dict.fromkeys([content["run"], *(each["run"] for each in references if each)]))
    except (ValueError, LookupError, TypeError, AttributeError):  # These say what is wrong.
        return (read_manifest if of_a_suite else read_comparison_manifest)(path).runs()


def _read(kind: type[M], path: Path) -> M:
    try:
        return kind.model_validate(verified(json.loads(path.read_bytes())))
    except (ValueError, AttributeError) as error:
        problem = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
        raise UserError(f"{path} is damaged ({problem}); run its command again") from None


def text_of(manifest: Manifest | ComparisonManifest) -> str:
    content = with_checksum(manifest.model_dump(mode="json"))
    return json.dumps(content, ensure_ascii=False, separators=(",", ":")) + "\n"


def find_reports() -> list[Report]:
    """Those under result/ that have a manifest, the trials last."""
    patterns = ["*/*/*.json", "*/matrix/*/*.json", "*/compare/*/*/*.json"]
    paths = [path for area in (RESULT, TRIAL) for p in patterns for path in sorted(area.glob(p))]
    return [Report.at(path) for path in paths if _is_a_manifest(path)]


def _is_a_manifest(path: Path) -> bool:
    """Not a copy that a file manager made, nor a file of the user's own."""
    if not re.fullmatch(rf"{NAME}([+]{NAME})*", path.stem) or not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(9)
    return b'{"format"'.startswith(start) or path.with_suffix(".md").exists()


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

"""Manifests: the file beside each report that names the stored rows behind it."""

import json
import re
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError
from pydantic_core import from_json

from ..model.base import NAME, Record, UserError
from ..model.comparison import ComparisonManifest, Confirmation
from ..model.listing import Listing
from ..model.manifest import Entry, LaneRows, Manifest
from ..model.places import RESULT, TRIAL
from ..model.reports import Kind, Report
from ..model.run import RowRef
from .checksums import verified, with_checksum
from .runs import listing_of, read_for_showing

M = TypeVar("M", bound=Record)


def read_manifest(path: Path) -> Manifest:
    return _read(Manifest, path)


def read_comparison_manifest(path: Path) -> ComparisonManifest:
    return _read(ComparisonManifest, path)


def read_confirmation(path: Path) -> Confirmation:
    return _read(Confirmation, path)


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
        if report.kind == "gaps":
            return [content["run"]] if content["run"] else []
        references = (question.get("reference") for question in content["outline"]["questions"])
        return list(dict.fromkeys([content["run"], *(each["run"] for each in references if each)]))
    except (ValueError, LookupError, TypeError, AttributeError):  # These say what is wrong.
        if report.kind == "gaps":
            return list(filter(None, [read_confirmation(path).run]))
        return (read_manifest if of_a_suite else read_comparison_manifest)(path).runs()


def _read(kind: type[M], path: Path) -> M:
    try:
        return kind.model_validate(verified(json.loads(path.read_bytes())))
    except (ValueError, AttributeError) as error:
        problem = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
        raise UserError(f"{path} is damaged ({problem}); run its command again") from None


def text_of(manifest: Manifest | ComparisonManifest | Confirmation) -> str:
    content = with_checksum(manifest.model_dump(mode="json"))
    return json.dumps(content, ensure_ascii=False, separators=(",", ":")) + "\n"


def find_reports(*kinds: Kind) -> list[Report]:
    """Those under result/ that have a manifest, of these kinds or of any. The trials come last."""
    patterns = ["*/*/*.json", "*/matrix/*/*.json", "*/compare/*/*/*.json"]
    paths = [path for area in (RESULT, TRIAL) for p in patterns for path in sorted(area.glob(p))]
    found = map(Report.at, filter(_is_a_manifest, paths))
    return [report for report in found if report.kind in kinds or not kinds]


def suites_of(profile: str) -> list[Report]:
    """Its suites' reports, without the trials."""
    return [each for each in find_reports("suite") if each.profile == profile and not each.trial]


def find_confirmations() -> list[Report]:
    return [Report.of_gaps(path.parent.name) for path in sorted(RESULT.glob("*/gaps.json"))]


def _is_a_manifest(path: Path) -> bool:
    """Not a copy that a file manager made, nor a file of the user's own."""
    if not re.fullmatch(rf"{NAME}([+]{NAME})*", path.stem) or not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(9)
    return b'{"format"'.startswith(start) or path.with_suffix(".md").exists()


def entries_of(manifest: Manifest) -> list[Entry]:
    """By thread count, then case, then backend."""
    return entries_and_floors(manifest)[0]


def entries_and_floors(manifest: Manifest) -> tuple[list[Entry], list[Entry]]:
    """Those of the suite's cases, and those of the least calls that its run added."""
    runs = {name: read_for_showing(name) for name in manifest.runs()}

    def entry(lane: LaneRows, ref: RowRef, case: Listing | None = None) -> Entry:
        row, run = runs[ref.run].row(ref.row), runs[ref.run].run
        return Entry(case or listing_of(row), lane.backend, lane.threads, row, run, ref.run)

    entries = [
        entry(lane, ref, case)
        for threads in sorted({lane.threads for lane in manifest.lanes})
        for case in manifest.spec.cases
        for lane in manifest.lanes
        if lane.threads == threads and (ref := lane.rows.get(case.id))
    ]
    listed = {case.id for case in manifest.spec.cases}
    added = (
        (lane, ref) for lane in manifest.lanes for k, ref in lane.rows.items() if k not in listed
    )
    return entries, [entry(*each) for each in added]

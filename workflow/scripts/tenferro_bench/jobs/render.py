"""Rule `render`: makes a report's files from its manifest and the stored runs."""

from pathlib import Path

from ..model.places import write_atomically
from ..report.page import render
from ..store import manifests
from .orders import REPORT_SUFFIXES


def run(manifest_path: Path, page: Path) -> None:
    manifest = manifests.read_manifest(manifest_path)
    files: dict[str, str | bytes] = {manifests.SUFFIX: manifest_path.read_bytes()}
    files |= render(manifest.outline, manifests.entries_of(manifest))
    for suffix in REPORT_SUFFIXES:
        write_atomically(page.with_suffix(suffix), files[suffix])

"""Rule `render`: makes a report's files from its manifest and the stored runs."""

from pathlib import Path

from ..model.places import write_together
from ..report import matrix
from ..report import page as suite
from ..store import manifests
from .orders import suffixes_of


def run(manifest_path: Path, page: Path) -> None:
    manifest = manifests.read_manifest(manifest_path)
    files: dict[str, str | bytes] = {manifests.SUFFIX: manifest_path.read_bytes()}
    report = Path(manifest.spec.path)
    render = matrix.render if manifests.is_matrix(report) else suite.render
    files |= render(manifest.spec, manifests.entries_of(manifest))
    write_together({page.with_suffix(suffix): files[suffix] for suffix in suffixes_of(report)})

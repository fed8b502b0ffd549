"""Rule `render`, and its forms: make a report's files from its manifest and the stored runs."""

from pathlib import Path

from ...model.base import Record
from ...model.fingerprint import fingerprint, folder_fingerprints
from ...model.places import PACKAGE, write_together
from ...model.reports import Report
from ..graph import Job, Plan, Work

RENDER_RULES = {
    "suite": "render",
    "matrix": "render_matrix",
    "compare": "render_comparison",
    "calibrate": "render_calibration",
    "explain": "render_explanation",
}
_CODE = ("analysis", "model", "pages", "ranking")


class RenderSpec(Record):
    report: Report


def code_that_renders() -> str:
    return fingerprint([folder_fingerprints(PACKAGE / part) for part in _CODE])


def plan_rendering(plan: Plan, report: Report, manifest: Job) -> Job:
    why = "its manifest is new" if manifest.pending else "these templates have not rendered it"
    work = Work(f"Render {report.page}, because {why}", RenderSpec(report=report), [manifest])
    wildcards = {**manifest.wildcards, "templates": code_that_renders()}
    return plan.add(Job(RENDER_RULES[report.kind], wildcards), work)


def run(_: Path, page: Path, spec: Path, manifest: Path) -> None:
    from ...pages.reports.files import files_of

    files = files_of(RenderSpec.read(spec).report, manifest)
    write_together({page.with_suffix(suffix): content for suffix, content in files.items()})

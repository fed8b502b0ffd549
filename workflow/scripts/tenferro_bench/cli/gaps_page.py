"""Writes the page that says where tenferro is furthest behind and ahead."""

from collections import defaultdict
from collections.abc import Sequence

from ..model.places import RESULT, write_atomically
from ..model.reports import Report
from ..report.files import gaps_page
from ..store import manifests
from ..views.gaps import machine_gaps
from ..views.suite import SuiteView

PAGE = RESULT / "gaps.md"
_MOST_LISTED = 5


def write(reports: Sequence[Report]) -> None:
    """From those of the reports that are published."""
    suites = defaultdict(list)
    for report in reports:
        if report.kind == "suite" and not report.hidden_folder:
            manifest = manifests.read_manifest(report.manifest)
            suites[report.profile].append(SuiteView(manifest.spec, manifests.entries_of(manifest)))
    machines = [machine_gaps(profile, own, _MOST_LISTED) for profile, own in suites.items()]
    if found := [machine for machine in machines if machine]:
        write_atomically(PAGE, gaps_page(found, PAGE))

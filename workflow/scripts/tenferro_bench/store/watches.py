"""The folder in which `watch` keeps its record of a branch, and the texts of its regressions."""

from dataclasses import dataclass
from pathlib import Path

import yaml

from ..model.base import UserError
from ..model.places import RESULT, TRIAL, write_atomically
from ..model.reports import Report
from ..model.watch import Regression, Watch
from . import ignores
from .checksums import verified, with_checksum


@dataclass(frozen=True)
class StoredWatch:
    report: Report
    watch: Watch

    def file_of(self, regression: Regression, suffix: str) -> Path:
        return self.report.file("") / f"{regression.number}{suffix}"


def find_watches() -> list[Report]:
    return [Report.at(p) for area in (RESULT, TRIAL) for p in sorted(area.glob("*/watch/*.yaml"))]


def read_watch(report: Report) -> StoredWatch:
    try:
        content = verified(yaml.load(report.page.read_bytes(), yaml.CSafeLoader), required=True)
        return StoredWatch(report, Watch.model_validate(content))
    except (yaml.YAMLError, ValueError, AttributeError):
        mend = "restore it from git, or delete it to start again"
        raise UserError(f"{report.page} is damaged; {mend}") from None


def write_watch(stored: StoredWatch) -> None:
    ignores.hide_private(stored.report)
    content = with_checksum(stored.watch.model_dump(mode="json"))
    text = yaml.dump(content, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True)
    write_atomically(stored.report.page, text)

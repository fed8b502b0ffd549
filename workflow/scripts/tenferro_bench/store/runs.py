"""Raw runs. One is written once, whole, and never changed or deleted."""

import gzip
import hashlib
import os
import re
import shutil
import sys
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from ..model.base import UserError
from ..model.fingerprint import file_fingerprint, fingerprint
from ..model.places import RUNS, draft_of, write_atomically
from ..model.run import FORMAT, Row, RowRef, Run
from ..model.task import Lane

_ABOUT, _ROWS = "run.yaml", "rows.jsonl.gz"


class DamagedRun(UserError):
    pass


@dataclass(frozen=True)
class StoredRow:
    ref: RowRef
    row: Row
    run: Run


@dataclass(frozen=True)
class StoredRun:
    name: str
    run: Run
    rows: dict[str, Row]

    def by_key(self) -> dict[str, StoredRow]:
        return {
            key: StoredRow(RowRef(run=self.name, row=key), row, self.run)
            for key, row in self.rows.items()
        }


def write_run(run: Run, lane: Lane, rows: Sequence[Row]) -> str:
    """Returns the run's name: its folder below data/results."""
    moment = re.sub(r"[-:.]", "", run.timestamp)
    name = f"{run.profile}/{run.suite}/{moment}-{run.backend}-t{run.threads}-{lane.id}"
    lines = "".join(row.model_dump_json(exclude_defaults=True) + "\n" for row in rows)
    packed = gzip.compress(lines.encode(), mtime=0)
    about = run.model_dump(mode="json") | {"rows_sha256": hashlib.sha256(packed).hexdigest()}
    draft = draft_of(RUNS / name)
    try:
        write_atomically(draft / _ROWS, packed)
        write_atomically(draft / _ABOUT, yaml.safe_dump(about, sort_keys=False, allow_unicode=True))
        draft.rename(RUNS / name)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return name


def read_run(name: str, root: Path = RUNS) -> StoredRun:
    folder = root / name
    try:
        about = yaml.load((folder / _ABOUT).read_bytes(), yaml.CSafeLoader)
        if about["format"] > FORMAT:
            raise DamagedRun(f"{folder} has format {about['format']}; upgrade tenferro-bench")
        packed = (folder / _ROWS).read_bytes()
        if hashlib.sha256(packed).hexdigest() != about.pop("rows_sha256"):
            raise ValueError(f"{_ROWS} does not match its checksum")
        rows = map(Row.model_validate_json, gzip.decompress(packed).splitlines())
        return StoredRun(name, Run.model_validate(about), {row.key.id: row for row in rows})
    except (OSError, ValueError, KeyError, TypeError, zlib.error, yaml.YAMLError) as error:
        cause = f"{type(error).__name__}: {str(error).splitlines()[0]}"
        raise DamagedRun(f"the run {folder} is missing or damaged ({cause})") from None


def seal(name: str) -> str | None:
    """Tells cheaply whether a run is still as it was. None if it is gone."""
    try:
        return fingerprint([file_fingerprint(RUNS / name / file) for file in (_ABOUT, _ROWS)])
    except OSError:
        return None


def find_rows(lane: Lane) -> dict[str, StoredRow]:
    """The lane's newest row under each key id, from every profile and suite."""
    found: dict[str, StoredRow] = {}
    for folder in sorted(RUNS.glob(f"*/*/*/*-{lane.id}"), key=os.path.basename):
        try:
            found |= read_run(folder.relative_to(RUNS).as_posix()).by_key()
        except DamagedRun as error:
            print(f"warning: {error}; it is skipped", file=sys.stderr)
    return found

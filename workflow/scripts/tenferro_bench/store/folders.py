"""The folder of a raw run. It is written once, whole, and never changed or deleted."""

import gzip
import hashlib
import os
import re
import shutil
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import yaml
from pydantic_core import from_json

from ..model import defaults
from ..model.base import Record, UserError
from ..model.comparison import PairedRow
from ..model.fingerprint import file_fingerprint, fingerprint
from ..model.places import RUNS, draft_of, write_atomically
from ..model.run import FORMAT, Row

About = TypeVar("About", bound=Record)
Line = TypeVar("Line", bound=Record)
T = TypeVar("T")

_ABOUT, _ROWS = "run.yaml", "rows.jsonl.gz"
_WHOLE: dict[type[Record], Callable[[defaults.Json], defaults.Json]] = {
    Row: defaults.whole_row,
    PairedRow: defaults.whole_paired_row,
}


class DamagedRun(UserError):
    pass


def name_of(place: str, timestamp: str, ending: str) -> str:
    """A run's name is its folder below data/results."""
    return f"{place}/{re.sub(r'[-:.]', '', timestamp)}-{ending}"


def write(name: str, run: Record, rows: Sequence[Record]) -> str:
    lines = "".join(row.model_dump_json() + "\n" for row in rows)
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


def read(folder: Path, run: type[About], row: type[Line]) -> tuple[About, list[Line]]:
    try:
        about = yaml.load((folder / _ABOUT).read_bytes(), yaml.CSafeLoader)
        if about["format"] > FORMAT:
            raise DamagedRun(f"{folder} has format {about['format']}; upgrade tenferro-bench")
        packed = (folder / _ROWS).read_bytes()
        if hashlib.sha256(packed).hexdigest() != about.pop("rows_sha256"):
            raise ValueError(f"{_ROWS} does not match its checksum")
        lines = map(from_json, gzip.decompress(packed).splitlines())
        return run.model_validate(about), [row.model_validate(_WHOLE[row](each)) for each in lines]
    except (OSError, ValueError, KeyError, TypeError, zlib.error, yaml.YAMLError) as error:
        cause = f"{type(error).__name__}: {str(error).splitlines()[0]}"
        raise DamagedRun(f"the run {folder} is missing or damaged ({cause})") from None


def seal(name: str) -> str | None:
    """Tells cheaply whether a run is still as it was. None if it is gone."""
    try:
        return fingerprint([file_fingerprint(RUNS / name / file) for file in (_ABOUT, _ROWS)])
    except OSError:
        return None


def readable(key: str, reader: Callable[[str], T]) -> Iterator[T]:
    """The runs whose names end in the key, oldest first, from every profile and suite."""
    for folder in sorted(RUNS.glob(f"*/*/*/*-{key}"), key=os.path.basename):
        try:
            yield reader(folder.relative_to(RUNS).as_posix())
        except DamagedRun as error:
            print(f"warning: {error}; it is skipped", file=sys.stderr)

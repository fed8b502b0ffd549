"""The folder of a raw run. It is written once, whole, and never changed or deleted."""

import gzip
import hashlib
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path, PurePosixPath
from typing import TypeVar

import yaml
from pydantic_core import from_json

from .. import console
from ..model import defaults
from ..model.base import Record, UserError
from ..model.comparison import PairedRow
from ..model.fingerprint import file_fingerprint, fingerprint
from ..model.places import RUNS, drafted, write_atomically
from ..model.run import FORMAT, Row
from ..model.task import RowKey
from .checksums import verified, with_checksum

About = TypeVar("About", bound=Record)
Line = TypeVar("Line", bound=Record)
T = TypeVar("T")

NAMES = f"{'[0-9]' * 8}T{'[0-9]' * 9}Z-*"
"""The glob of a run's folder."""
_STAMP = "%Y%m%dT%H%M%S%f"

ABOUT, _ROWS = "run.yaml", "rows.jsonl.gz"
FILES = (ABOUT, _ROWS)
_WHOLE: dict[type[Record], Callable[[defaults.Json], defaults.Json]] = {
    Row: defaults.whole_row,
    PairedRow: defaults.whole_paired_row,
}


class DamagedRun(UserError):
    pass


def all_runs(ending: str = "*") -> list[Path]:
    """Oldest first, from every profile and suite."""
    return sorted(RUNS.glob(f"*/*/*/{NAMES[:-1]}{ending}"), key=lambda path: (path.name, path))


def latest_stamp() -> str:
    """Every run that is written from now on has a name that sorts after this."""
    return max((stamp_of(path.name) for path in all_runs()), default="0")


def stamp_of(name: str) -> str:
    return PurePosixPath(name).name.partition("-")[0]


def name_of(place: str, timestamp: str, ending: str) -> str:
    """A run's name is its folder below data/results.

    Names sort in the order of writing, even after the clock was put back.
    """
    stamp = re.sub(r"[-:.]", "", timestamp)
    if stamp <= (latest := latest_stamp()):
        after = datetime.strptime(latest, f"{_STAMP}Z") + timedelta(milliseconds=1)
        stamp = f"{after.strftime(_STAMP)[:-3]}Z"
    return f"{place}/{stamp}-{ending}"


def files_of(run: Record, rows: Iterable[Record]) -> dict[str, bytes]:
    lines = "".join(row.model_dump_json() + "\n" for row in rows)
    packed = gzip.compress(lines.encode(), mtime=0)
    about = run.model_dump(mode="json") | {"rows_sha256": hashlib.sha256(packed).hexdigest()}
    text = yaml.safe_dump(with_checksum(about), sort_keys=False, allow_unicode=True)
    return {_ROWS: packed, ABOUT: text.encode()}


def files_in(name: str) -> dict[str, bytes]:
    return {file: (RUNS / name / file).read_bytes() for file in FILES}


def write(name: str, run: Record, rows: Sequence[Record]) -> str:
    with drafted(RUNS / name) as draft:
        for file, content in files_of(run, rows).items():
            write_atomically(draft / file, content)
    return name


def read(folder: Path, run: type[About], row: type[Line]) -> tuple[About, list[Line]]:
    try:
        about = yaml.load((folder / ABOUT).read_bytes(), yaml.CSafeLoader)
        if about["format"] > FORMAT:
            raise DamagedRun(f"{folder} has format {about['format']}; upgrade tenferro-bench")
        about = verified(about, required=about["format"] > 1)
        if about["format"] == 1 and about.get("rule") not in (None, defaults.RULE_OF_FORMAT_1):
            raise ValueError("its rule is not the one that it was measured under")
        if "rule" in about:
            about["rule"] = defaults.whole_rule(about["rule"])
        packed = (folder / _ROWS).read_bytes()
        if hashlib.sha256(packed).hexdigest() != about.pop("rows_sha256"):
            raise ValueError(f"{_ROWS} does not match its checksum")
        lines = map(from_json, gzip.decompress(packed).splitlines())
        return run.model_validate(about), [row.model_validate(_WHOLE[row](each)) for each in lines]
    except (OSError, ValueError, KeyError, TypeError, zlib.error, yaml.YAMLError) as error:
        cause = f"{type(error).__name__}: {str(error).splitlines()[0]}"
        raise DamagedRun(f"the run {folder} is missing or damaged ({cause})") from None


def keys_in(name: str) -> set[str]:
    """The ids of a suite run's rows, many times sooner than `read`. A damaged run has none."""
    try:
        lines = gzip.decompress((RUNS / name / _ROWS).read_bytes()).splitlines()
        starts = (line[: line.index(b',"task":')] + b"}" for line in lines)
        return {RowKey(**from_json(start)["key"]).id for start in starts}
    except (OSError, EOFError, ValueError, KeyError, zlib.error):
        return set()


def checksum_of(name: str) -> str | None:
    """Tells cheaply whether a run is still as it was. None if it is gone."""
    try:
        return fingerprint([file_fingerprint(RUNS / name / file) for file in FILES])
    except OSError:
        return None


def is_of_a_suite(folder: Path) -> bool:
    return folder.parts[-3] not in ("compare", "calibrate")


def readable(
    key: str,
    reader: Callable[[str], T],
    after: str | None = None,
    among: Callable[[Path], bool] = bool,
) -> Iterator[T]:
    """The runs whose names end in the key, oldest first. `after` is an earlier `latest_stamp`."""
    for folder in filter(among, all_runs(f"*{key}")):
        if stamp_of(folder.name) <= (after or ""):
            continue
        try:
            yield reader(folder.relative_to(RUNS).as_posix())
        except DamagedRun as error:
            console.say(f"warning: {error}; it is skipped")

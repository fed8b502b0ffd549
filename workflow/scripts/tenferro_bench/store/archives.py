"""Trial reports and their runs as one archive, which carries them between machines."""

import gzip
import io
import re
import tarfile
import time
import zlib
from collections.abc import Iterable
from pathlib import Path

from pydantic import Field, ValidationError

from ..model.base import NAME, SUITE_NAME, Record, UserError
from ..model.places import RUNS, TRIAL, drafted, write_atomically, write_together
from ..model.text import grouped
from . import folders, ignores

SUFFIX = ".tar.gz"

_RUN = rf"\d{{8}}T\d{{9}}Z-[\w.-]+/({'|'.join(map(re.escape, folders.FILES))})"
_REPORT = rf"{NAME}(\+{NAME})?/{SUITE_NAME}\.(json|csv|svg|md)"
_PROGRESS = Path("progress.json")
_MEMBER = re.compile(rf"{RUNS}/{NAME}/{SUITE_NAME}/{_RUN}|{TRIAL}/{_REPORT}|{_PROGRESS}")


class Progress(Record):
    """What the runs behind an archive did not finish."""

    left: dict[str, int] = Field(default_factory=dict)
    """By a report's page, how many cases it lacks. If it lacks them all, there is no page."""
    stalls: dict[str, int] = Field(default_factory=dict)
    """By host, page and case, how many runs it has held up."""


def write_results(archive: Path, files: Iterable[Path], progress: Progress) -> None:
    members = {path: path.read_bytes() for path in sorted(files)}
    members[_PROGRESS] = progress.model_dump_json().encode()
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as tar:
        for path, own in members.items():
            member = tarfile.TarInfo(path.as_posix())  # `add` would record the user's name.
            member.size, member.mtime = len(own), int(time.time())
            tar.addfile(member, io.BytesIO(own))
    write_atomically(archive, content.getvalue())


def unpack_results(archive: Path) -> tuple[list[Path], Progress]:
    """Returns the paths of its files. A run that is stored already stays as it is."""
    files = _read(archive)
    try:
        progress = Progress.model_validate_json(files.pop(_PROGRESS, b"{}"))
    except ValidationError:
        raise UserError(f"{archive} is not a kit's results: see its {_PROGRESS}") from None
    runs = grouped((path for path in files if path.is_relative_to(RUNS)), lambda path: path.parent)
    for folder, own in runs.items():
        if not folder.exists():
            ignores.hide_new_runs(folder.parent.relative_to(RUNS).as_posix())
            with drafted(folder) as draft:
                write_together({draft / path.name: files[path] for path in own})
    ignores.claim(TRIAL)
    write_together({path: own for path, own in files.items() if path.is_relative_to(TRIAL)})
    return list(files), progress


def _read(archive: Path) -> dict[Path, bytes]:
    files = {}
    try:
        # tarfile stops before gzip's checksum, and takes a damaged header for the archive's end.
        content = io.BytesIO(gzip.decompress(archive.read_bytes()))
        with tarfile.open(fileobj=content, mode="r:") as tar:
            for member in (member for member in tar if not member.isdir()):
                is_ours = member.isfile() and _MEMBER.fullmatch(member.name)
                if not (is_ours and (file := tar.extractfile(member))):
                    raise UserError(f"{archive} is not a kit's results: it has {member.name!r}")
                files[Path(member.name)] = file.read()
    except (OSError, EOFError, tarfile.TarError, zlib.error) as error:
        raise UserError(f"{archive} cannot be read: {error}") from None
    return files

"""Trial reports and their runs as one archive, which carries them between machines."""

import io
import re
import tarfile
import zlib
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from ..model.base import NAME, SUITE_NAME, UserError
from ..model.places import RUNS, TRIAL, drafted, write_atomically, write_together
from . import folders, ignores

SUFFIX = ".tar.gz"

_RUN = rf"\d{{8}}T\d{{9}}Z-[\w.-]+/({'|'.join(map(re.escape, folders.FILES))})"
_REPORT = rf"{NAME}(\+{NAME})?/{SUITE_NAME}\.(json|csv|svg|md)"
_MEMBER = re.compile(rf"{RUNS}/{NAME}/{SUITE_NAME}/{_RUN}|{TRIAL}/{_REPORT}")


def write_results(archive: Path, files: Iterable[Path]) -> None:
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as tar:
        for path in sorted(files):
            tar.add(path)
    write_atomically(archive, content.getvalue())


def unpack_results(archive: Path) -> list[Path]:
    """Returns the paths of its files. A run that is stored already stays as it is."""
    files = _read(archive)
    runs: dict[Path, list[Path]] = defaultdict(list)
    for path in (path for path in files if path.is_relative_to(RUNS)):
        runs[path.parent].append(path)
    for folder, own in runs.items():
        if not folder.exists():
            ignores.hide_new_runs(folder.parent.relative_to(RUNS).as_posix())
            with drafted(folder) as draft:
                write_together({draft / path.name: files[path] for path in own})
    ignores.claim(TRIAL)
    write_together({path: own for path, own in files.items() if path.is_relative_to(TRIAL)})
    return list(files)


def _read(archive: Path) -> dict[Path, bytes]:
    files = {}
    try:
        with tarfile.open(archive, "r:gz") as tar:
            for member in (member for member in tar if not member.isdir()):
                is_ours = member.isfile() and _MEMBER.fullmatch(member.name)
                if not (is_ours and (file := tar.extractfile(member))):
                    raise UserError(f"{archive} is not a kit's results: it has {member.name!r}")
                files[Path(member.name)] = file.read()
    except (OSError, EOFError, tarfile.TarError, zlib.error) as error:
        raise UserError(f"{archive} cannot be read: {error}") from None
    return files

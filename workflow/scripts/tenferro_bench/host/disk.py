"""Tells a full disk from the fault of a program that met one."""

import errno
import os
import re
import shutil
from pathlib import Path

_ALMOST_NOTHING = 1 << 20


def require_room(folder: Path, message: str) -> None:
    """Call it when a program that writes into the folder has failed with this message.

    Raises OSError if the disk is to blame, so that the failure is never taken for a library's.
    """
    nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    said = re.sub(r"(?m)^[ \d]*\|.*", "", message)  # A compiler quotes its source after a bar.
    for code in (errno.EDQUOT, errno.ENOSPC):
        is_full = code == errno.ENOSPC and shutil.disk_usage(nearest).free < _ALMOST_NOTHING
        if is_full or os.strerror(code) in said:
            raise OSError(code, os.strerror(code), str(folder))

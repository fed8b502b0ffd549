"""Child processes that cannot outlive us, on any POSIX system."""

import os
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any


@contextmanager
def tethered(command: Sequence[str], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    """Runs a command whose whole process group is killed when the block or this process ends.

    The group's leader is a shell that waits on a pipe from us. The kernel closes that pipe even
    if we get SIGKILL, and the shell then kills its group.
    """
    guard_command = ["/bin/sh", "-c", "read -r _; kill -9 0"]
    with (
        subprocess.Popen(guard_command, stdin=subprocess.PIPE, process_group=0) as guard,
        subprocess.Popen(command, process_group=guard.pid, **options) as child,
    ):
        try:
            yield child
        finally:
            # macOS refuses to signal a group that has only zombies left.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(guard.pid, signal.SIGKILL)
            child.kill()  # It may have left the group.

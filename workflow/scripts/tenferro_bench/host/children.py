"""Child processes that cannot outlive us, on any POSIX system."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

_INHERITED = ("PATH", "HOME", "USER", "TMPDIR", "LD_LIBRARY_PATH")
_SUPERVISOR = """
trap '' HUP TSTP  # A group with a stopped member gets HUP when the harness dies.
strays=
while read -r pid; do strays="$strays $pid"; done
# The harness may have died before it saw a marked process. The later passes find the processes
# that were being started during the first.
for _ in ${1:+1 2 3}; do
    for file in $(grep -lszxF "$1" /proc/[0-9]*/environ); do
        file=${file#/proc/}
        kill -9 "${file%/environ}" 2>/dev/null
    done
done
kill -9 $strays 0 2>/dev/null
"""

_groups: set[int] = set()


class Child(subprocess.Popen[bytes]):
    supervisor: "subprocess.Popen[bytes]"

    def adopt(self, pid: int) -> None:
        """Has this process killed together with the group, even if it has left the group."""
        assert self.supervisor.stdin
        with suppress(BrokenPipeError):
            self.supervisor.stdin.write(b"%d\n" % pid)


@contextmanager
def supervised(command: Sequence[str], mark: str = "", /, **options: Any) -> Iterator[Child]:
    """Runs a command whose whole process group is killed when the block or this process ends.

    The group's leader is a shell that waits on a pipe from us. The kernel closes that pipe even
    if we get SIGKILL, and the shell then kills its group. On Linux it also kills every process
    whose environment has `mark`, which is a NAME=VALUE.
    """
    shell = ["/bin/sh", "-c", _SUPERVISOR, "supervisor", mark]
    with (
        subprocess.Popen(shell, stdin=subprocess.PIPE, bufsize=0, process_group=0) as supervisor,
        Child(command, process_group=supervisor.pid, **options) as child,
    ):
        child.supervisor = supervisor
        _groups.add(supervisor.pid)
        try:
            yield child
        finally:
            _groups.discard(supervisor.pid)
            # macOS refuses to signal a group that has only zombies left.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(supervisor.pid, signal.SIGKILL)
            child.kill()  # It may have left the group.


def pause_with_children(*_: object) -> None:
    """For Ctrl-Z, which the terminal sends only to our own group."""

    def signal_groups(number: int) -> None:
        for group in list(_groups):
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(group, number)

    signal_groups(signal.SIGTSTP)
    os.kill(os.getpid(), signal.SIGSTOP)
    signal_groups(signal.SIGCONT)


def attend_to_signals() -> None:
    """For a command. An ending raises SystemExit, so that drafts are removed and children end."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, lambda number, _: sys.exit(128 + number))
    signal.signal(signal.SIGTSTP, pause_with_children)


def end_with_the_parent(or_if: Callable[[], bool] = bool) -> None:
    """Has this process exit once its parent is gone. Its own children then end too."""
    parent = os.getppid()

    def wait() -> None:
        while os.getppid() == parent and not or_if():
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


def inherited_variables() -> dict[str, str]:
    """All of the user's variables that measured or tested code gets."""
    return {name: os.environ[name] for name in _INHERITED if name in os.environ}

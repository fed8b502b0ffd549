"""From addresses to functions and source lines, by the `addr2line` of binutils."""

import os
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from ..build.shared_folder import REMAPPED
from ..build.toolchain import Toolchain
from ..model.base import Unavailable
from .causes import Frame, Pass, Stack


class Address(NamedTuple):
    file: str
    offset: int


Counts = dict[tuple[Address, ...], float]
"""By stack, the outermost call first."""

_SYSTEM = re.compile(r"ld-linux|lib(c|m|gcc_s|pthread)[.-]|vgpreload")
_FOLDERS = re.compile(
    r".*/(?:registry/src/[^/]+|git/checkouts|rustc/[0-9a-f]{40})/"
    rf"|{REMAPPED}/(?:source/)?|/.*/"
)
"""What precedes a file's path within its repository or crate. For other files, all folders."""
_OF_THE_RUNTIME = re.compile(r"/rustc/|/rust/deps/|.*/region/allocator\.rs")
_RUNTIME_NAME = re.compile(r"[<&*\[ ]*(core|alloc|std)::|.*__rdl_|<T as ")
_DECORATION = re.compile(r"::\{\{?closure[^:]*|::h[0-9a-f]{16}|\.llvm\.\d+|\[[0-9a-f]{8,16}\]")


def find_addr2line(toolchain: Toolchain) -> str:
    beside = [str(path) for path in toolchain.bin.glob("*-addr2line")]
    if not (found := next(iter(beside), None) or shutil.which("addr2line")):
        mend = "`explain` needs Linux" if sys.platform == "darwin" else "install binutils"
        raise Unavailable(f"there is no `addr2line` to name functions with; {mend}")
    return found


def with_names(passes: Sequence[Counts], addr2line: str) -> list[Pass]:
    offsets: dict[str, set[int]] = defaultdict(set)
    for address in {address for counts in passes for stack in counts for address in stack}:
        offsets[address.file].add(address.offset)
    frames = {file: _look_up(file, own, addr2line) for file, own in offsets.items()}
    named: list[dict[Stack, float]] = [defaultdict(float) for _ in passes]
    for found, counts in zip(named, passes, strict=True):
        for addresses, count in counts.items():
            stack = [frame for each in addresses for frame in frames[each.file][each.offset]]
            # A closure has its function's name, and the inner of the two has the better line.
            inner = [*(frame.function for frame in stack[1:]), None]
            kept = (f for f, name in zip(stack, inner, strict=True) if f.function != name)
            found[tuple(kept)] += count
    return [*named]


def _look_up(file: str, offsets: Collection[int], addr2line: str) -> dict[int, Stack]:
    """The system's libraries have few symbols, and the nearest one would mislead."""
    name = Path(file).name or "unknown code"
    if _SYSTEM.match(name) or not Path(file).is_file():
        return dict.fromkeys(offsets, (Frame(name, is_runtime=True),))
    done = subprocess.run(
        [addr2line, "--addresses", "--functions", "--inlines", "--demangle", "--exe", file],
        input="".join(f"{offset:#x}\n" for offset in sorted(offsets)).encode(),
        capture_output=True,
    )
    if done.returncode:
        raise Unavailable(f"addr2line could not read {name}: {os.fsdecode(done.stderr).strip()}")
    return read_frames(done.stdout.decode(errors="replace"), name)


def read_frames(text: str, unknown: str) -> dict[int, Stack]:
    """Each address is followed by a function and a place for each frame, the innermost first."""
    found = {}
    for offset, *lines in map(str.splitlines, re.split(r"(?m)^0x(?=[0-9a-f]+$)", text)[1:]):
        frames = map(_frame, (unknown if f == "??" else f for f in lines[::2]), lines[1::2])
        found[int(offset, 16)] = tuple(frames)[::-1]
    return found


def _frame(function: str, place: str) -> Frame:
    path, _, line = place.partition(" (discriminator")[0].rpartition(":")
    file = "" if "/" not in path else _FOLDERS.sub("", os.path.normpath(path), count=1)
    by_name = "__rust_" in function or (not file and _RUNTIME_NAME.match(function))
    is_runtime = by_name or _OF_THE_RUNTIME.match(path)
    number = int(line) if line.isdecimal() else 0
    return Frame(_DECORATION.sub("", function), file, number, bool(is_runtime))

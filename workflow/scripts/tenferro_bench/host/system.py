"""All that only Linux offers. Anywhere else each function gives None, or does nothing."""

import os
import re
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath

CPUS = "/sys/devices/system/cpu"
GROUPS = "/sys/fs/cgroup"
HUGE_PAGES = "/sys/kernel/mm/transparent_hugepage/enabled"

_NUMERIC = re.compile(
    r" (/.*/lib(?:[^/\s]*(?:blas|blis|mkl_rt|mkl_core)|[gi]?omp)[^/\s]*\.so[^/\s]*)$", re.M
)


def _linux() -> bool:
    return sys.platform == "linux" and hasattr(os, "sched_setaffinity")


def _read(path: str) -> str:
    """Empty where the file is missing: containers hide parts of /proc and /sys."""
    try:
        return Path(path).read_bytes().decode(errors="replace") if _linux() else ""
    except OSError:
        return ""


def cpu_model() -> str | None:
    """Arm has no name there, but the numbers of its maker and of each kind of core."""
    text = _read("/proc/cpuinfo")
    if found := re.search(r"^model name\s*: (.+)", text, re.M):
        return found[1]
    cores = re.findall(r"^CPU implementer\s*: (\w+).*?^CPU part\s*: (\w+)", text, re.M | re.S)
    return " and ".join(f"Arm {maker} part {part}" for maker, part in sorted({*cores})) or None


def machine_id() -> str:
    return _read("/etc/machine-id").strip()


def governor(cpu: int) -> str | None:
    return _read(f"{CPUS}/cpu{cpu}/cpufreq/scaling_governor").strip() or None


def boost_switch() -> tuple[str, str, bool] | None:
    """The file that switches boost, the value that turns it off, and whether it is on."""
    for path, off in ((f"{CPUS}/intel_pstate/no_turbo", "1"), (f"{CPUS}/cpufreq/boost", "0")):
        if value := _read(path).strip():
            return path, off, value != off
    return None


def huge_pages() -> str | None:
    found = re.search(r"\[(\w+)\]", _read(HUGE_PAGES))
    return found[1] if found else None


def _control_groups(controller: str) -> Iterator[str]:
    """The folders of this process's group and of its parents, in version 2 and in version 1."""
    listed = _read("/proc/self/cgroup")
    for top, names in (("", ""), (controller, rf"(?:\w+,)*{controller}(?:,\w+)*")):
        own = re.search(rf"^\d+:{names}:/(.*)", listed, re.M)
        group = PurePath(own[1] if own else "")
        yield from (f"{GROUPS}/{top}/{each}" for each in (group, *group.parents))


def cpu_quota() -> int | None:
    """How many CPUs' worth of time the tightest of its control groups gives this process."""
    found = []
    for folder in _control_groups("cpu"):
        files = ("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
        text = " ".join(_read(f"{folder}/{name}") for name in files)
        if limit := re.fullmatch(r"\s*(\d+)\s+(\d+)\s*", text):
            found.append(max(1, int(limit[1]) // int(limit[2])))
    return min(found, default=None)


def memory_left() -> int | None:
    """The bytes left under the tightest limit of this process's control groups."""
    left = []
    for folder in _control_groups("memory"):
        limit = _read(f"{folder}/memory.max") or _read(f"{folder}/memory.limit_in_bytes")
        if limit.strip().isdigit():
            # The rest of its usage is files, which the kernel drops before it kills.
            used = re.search(r"^(?:anon|total_rss) (\d+)", _read(f"{folder}/memory.stat"), re.M)
            left.append(int(limit) - int(used[1] if used else 0))
    return min(left, default=None)


def allowed_cpus(thread: int = 0) -> tuple[int, ...] | None:
    return tuple(sorted(os.sched_getaffinity(thread))) if _linux() else None


def place_of(cpu: int) -> tuple[str, str]:
    """Names for a CPU's NUMA node and its physical core."""
    folder = Path(f"{CPUS}/cpu{cpu}")
    node = "".join(path.name for path in folder.glob("node*"))
    return node, _read(f"{folder}/topology/thread_siblings_list") or str(cpu)


@contextmanager
def confined_to(cpus: Sequence[int] | None, thread: int = 0) -> Iterator[None]:
    """A child that starts within the block has this mask from its first instruction."""
    before = None if cpus is None else allowed_cpus(thread)
    if cpus is None or before is None:
        yield
        return
    os.sched_setaffinity(thread, cpus)
    try:
        yield
    finally:
        os.sched_setaffinity(thread, before)


def thread_masks(pid: int) -> list[tuple[int, ...]] | None:
    if not _linux():
        return None
    masks = []
    for thread in Path(f"/proc/{pid}/task").glob("*"):
        try:
            masks.append(allowed_cpus(int(thread.name)) or ())
        except ProcessLookupError:
            continue
    return masks


def latest_pid() -> str:
    """The last id that a new process or thread was given. Some containers never change it."""
    return _read("/proc/loadavg").rpartition(" ")[2]


def cpu_ns(pid: int) -> int | None:
    """/proc counts in ticks of 10 ms, which is longer than a batch. This clock does not."""
    return time.clock_gettime_ns(~pid << 3 | 2) if _linux() else None  # clock_getcpuclockid(pid)


def page_faults(pid: int) -> int | None:
    fields = _read(f"/proc/{pid}/stat").rpartition(")")[2].split()
    return int(fields[7]) + int(fields[9]) if fields else None


def restart_peak_memory(pid: int) -> int | None:
    """Lowers the process's peak resident memory to what it has now, and returns that."""
    try:
        Path(f"/proc/{pid}/clear_refs").write_bytes(b"5")
    except OSError:
        return None
    return peak_memory(pid)


def peak_memory(pid: int) -> int | None:
    found = re.search(r"^VmHWM:\s+(\d+) kB", _read(f"/proc/{pid}/status"), re.M)
    return int(found[1]) * 1024 if found else None


def numeric_libraries(pid: int) -> set[Path] | None:
    """The files of its BLAS libraries and its OpenMP runtimes."""
    maps = _read(f"/proc/{pid}/maps")
    return set(map(Path, _NUMERIC.findall(maps))) if maps else None


def beyond_valgrind() -> str:
    """The names of this CPU's instruction sets that Valgrind cannot run, and so hides."""
    names = {"avx512f": "AVX-512", "amx_tile": "AMX", "sve": "SVE", "sme": "SME"}
    flags = set(_read("/proc/cpuinfo").split())
    return " and ".join(name for flag, name in names.items() if flag in flags)

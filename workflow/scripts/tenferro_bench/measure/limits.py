"""What the host itself can do: the harness's own copies and products, on the worker's CPU."""

import mmap
import statistics
import time
import timeit
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from ..analysis.limits import IMPOSSIBLE, beyond_peak
from ..analysis.statistics import summarise_row
from ..host import system
from ..model.run import Peaks, Row

_WORKING_SETS = (16 << 10, 256 << 10, 4 << 20, 32 << 20, 128 << 20)
_LEAST_BYTES_PER_TRY = 4 << 20
_ORDERS = (192, 384, 768)
"""A product nears the peak only when it is large. A job tries those that its own rows rival."""
_FRESH_BYTES = (1 << 20, 64 << 20)
_PATIENCE_S = 3
"""A shared CPU can be at half its speed for the whole of one measurement."""


def measure_peaks(rows: Sequence[Row], cpus: Sequence[int] | None) -> Peaks | None:
    """One CPU's best rates. They are measured again for as long as a row exceeds them."""
    timed = [(row, summary.median_ns) for row in rows if (summary := summarise_row(row))]
    if not timed:
        return None
    largest = max(_WORKING_SETS[0], *(row.least_bytes for row, _ in timed))
    # The first set beyond the largest row is measured too, so that every row lies between two.
    sets = _WORKING_SETS[: 1 + sum(size < largest for size in _WORKING_SETS)]
    best = dict.fromkeys(sets, 0.0)
    most_flops = max(row.least_flops for row, _ in timed)
    orders = _ORDERS[: 1 + sum(order**3 < most_flops for order in _ORDERS)]
    flops_per_ns, deadline = 0.0, time.monotonic() + _PATIENCE_S
    with system.confined_to(cpus and cpus[:1]):
        fault_ns = _fault_ns(min(max(largest, _FRESH_BYTES[0]), _FRESH_BYTES[1]))
        while True:
            flops_per_ns = max(flops_per_ns, *map(_arithmetic, orders))
            best = {size: max(rate, _bandwidth(size)) for size, rate in best.items()}
            peaks = Peaks(flops_per_ns=flops_per_ns, bytes_per_ns=best, fault_ns=fault_ns)
            if time.monotonic() > deadline or not any(beyond_peak(*each, peaks) for each in timed):
                return peaks


def believed(row: Row, peaks: Peaks | None) -> Row:
    """The row, or its failure if no call could have done the work in that time."""
    summary = summarise_row(row)
    if not (limit := summary and beyond_peak(row, summary.median_ns, peaks, IMPOSSIBLE)):
        return row
    reason = f"its calls skip their work, as with a cached or lazy result: they are {limit}"
    return Row(key=row.key, task=row.task, status="failed", reason=reason)


def memcpy_ns(size: int, cpus: Sequence[int] | None) -> int:
    """The time to copy `size` bytes into new memory. All but the largest sizes get a warm-up."""
    with system.confined_to(cpus and cpus[:1]):
        source = np.ones(size, np.uint8).data
        # A bytearray is plain malloc and memcpy. NumPy would ask the kernel for huge pages.
        held: list[bytearray] = []
        tries = 1 if size > _WORKING_SETS[-1] else 2
        seconds = timeit.repeat(
            lambda: held.append(bytearray(source)), held.clear, number=1, repeat=tries
        )
    return max(1, round(seconds[-1] * 1e9))


def _best_ns(call: Callable[[], object], tries: int) -> float:
    return min(timeit.repeat(call, number=1, repeat=tries)) * 1e9


def _fault_ns(size: int) -> float:
    """Per page: writing to fresh memory, less writing to it again."""

    def once() -> float:
        with mmap.mmap(-1, size, mmap.MAP_PRIVATE) as memory:
            if hasattr(mmap, "MADV_NOHUGEPAGE"):
                with suppress(OSError):  # This kernel has no huge pages.
                    memory.madvise(mmap.MADV_NOHUGEPAGE)
            pages = np.frombuffer(memory, np.uint8)[:: mmap.PAGESIZE]
            first, again = timeit.repeat(partial(pages.fill, 1), number=1, repeat=2)
            del pages  # The memory cannot be freed while an array holds it.
        return (first - again) * 1e9 / (size // mmap.PAGESIZE)

    return max(1, round(statistics.median_low(once() for _ in range(4)), 1))


def _arithmetic(order: int) -> float:
    matrix, product = np.ones((order, order)), np.ones((order, order))
    best_ns = _best_ns(lambda: np.matmul(matrix, matrix, out=product), 4000 // order)
    return round(2 * order**3 / best_ns, 2)


def _bandwidth(size: int) -> float:
    """The better of reading and of copying. Small sets are read many times in one call."""
    halves = np.ones((2, size // 16))
    passes = max(1, _LEAST_BYTES_PER_TRY // size)
    tries = 4 if size > _LEAST_BYTES_PER_TRY else 20
    first = np.broadcast_to(halves[0], (passes, size // 16))
    reading = passes / _best_ns(lambda: np.vecdot(first, halves[1]), tries)
    copying = 1 / _best_ns(lambda: np.copyto(halves[0], halves[1]), tries)
    return round(size * max(reading, copying), 2)

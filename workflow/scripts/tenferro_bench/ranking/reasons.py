"""Why one row is slower than another, as far as their measurements show."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from ..model import text
from ..model.comparison import Memory
from ..model.explanation import Explanation
from ..pages.views.lines import MOSTLY, Line

PER_CALL = "a cost per call"
PAGES = "fresh pages"
COPY = "an extra copy or allocation"
THREADS = "threads cost more than they give"
KERNEL = "a kernel far from the hardware's limit"
UNKNOWN = "not known"

_COPIED_SHARE = 0.25
"""Extra bytes are the reason if their faults and a copy at the peak take this share of the gap."""


class Reason(NamedTuple):
    name: str
    figures: str = ""


@dataclass(frozen=True)
class Clues:
    slow: Line
    quick: Line
    slow_ns: float
    quick_ns: float
    memory: tuple[Memory | None, Memory | None] = (None, None)
    """The quick side's, and the slow side's."""
    profile: Explanation | None = None

    @property
    def apart_ns(self) -> float:
        return self.slow_ns - self.quick_ns

    @property
    def reason(self) -> Reason:
        """The first that accounts for most of the difference."""
        tests: dict[str, Callable[[], str]] = {
            THREADS: self._threads,
            PER_CALL: self._per_call,
            PAGES: self._pages,
            COPY: self._copy,
            KERNEL: self._kernel,
        }
        found = (Reason(name, figures) for name, test in tests.items() if (figures := test()))
        faults = self.slow.about_faults
        if faults and self.quick.about_faults:
            faults += f", and the other row {self.quick.about_faults}"
        return next(found, Reason(UNKNOWN, faults))

    def _threads(self) -> str:
        more, fewer = self.slow.entry.threads, self.quick.entry.threads
        return f"it is slower at {more} threads than at {fewer}" if more > fewer else ""

    def _per_call(self) -> str:
        slow, quick = self.slow, self.quick
        if slow.entry.row.task.workload.is_least:
            words = "its inputs are too small to take any time"
        elif (
            slow.floor_ns
            and slow.floor_ns - (quick.floor_ns or self.quick_ns) > MOSTLY * self.apart_ns
        ):
            each_ns = slow.floor_ns / slow.entry.case.ops_per_call
            words = f"even the least call takes {text.duration(each_ns)}"
        else:
            return ""
        theirs, ours = self.memory
        if ours:
            words += f", and it makes {text.counted(ours.count[0], 'allocation')}"
        return f"{words} against {theirs.count[0]}" if ours and theirs else words

    @property
    def _extra_fault_ns(self) -> float:
        slow, quick = (line.fault_share or 0 for line in (self.slow, self.quick))
        return max(0, slow * self.slow_ns - quick * self.quick_ns)

    def _pages(self) -> str:
        if self._extra_fault_ns <= MOSTLY * self.apart_ns:
            return ""
        faults = (
            f"{self.slow.faults:,.0f} page faults per call against {self.quick.faults or 0:,.0f}"
        )
        return f"{faults} take {self.slow.fault_share:.0%} of its time"

    def _copy(self) -> str:
        theirs, ours = self.memory
        if ours and self.slow.limits and (needed := self.slow.entry.row.least_bytes):
            # With no count of the other side's, all that a call reads and writes is allowed for.
            extra = ours.bytes[0] - (theirs.bytes[0] if theirs else needed)
            copy_ns = 2 * extra / self.slow.limits.bandwidth(needed) + self._extra_fault_ns
            if extra > 0 and copy_ns > _COPIED_SHARE * self.apart_ns:
                return f"it allocates {extra / 2**20:,.1f} MiB more than it needs in each call"
        # A copy into a pool's memory allocates nothing, so only a profile shows it.
        if self.profile and self.profile.totals[1]:
            before, after = self.profile.in_libc
            share = (after - before) / self.profile.totals[1]
            if share * self.slow_ns > MOSTLY * self.apart_ns:
                return f"{share:.0%} of its time is extra work in libc, which copies and allocates"
        return ""

    def _kernel(self) -> str:
        slow, peak = self.slow, self.slow.peak
        # Faults of an unknown cost, or the call itself, may be what keeps it from the peak.
        may_be_faults = slow.fault_share is None and slow.about_faults
        if not peak or peak.share >= MOSTLY or may_be_faults or slow.regime == "latency":
            return ""
        theirs = f", and the other row {own.share:.0%}" if (own := self.quick.peak) else ""
        return f"it reaches {self.slow.about_peak}{theirs}"

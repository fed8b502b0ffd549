"""The host's peaks, on a CPU whose speed the test sets."""

from itertools import chain, repeat

import pytest

from tenferro_bench.analysis.limits import beyond_peak
from tenferro_bench.analysis.statistics import summarise_row
from tenferro_bench.measure import limits

SLOW, FAST = 1e-9, 1e9


@pytest.mark.parametrize("probe", ["_arithmetic", "_bandwidth"])
@pytest.mark.parametrize(("later", "flagged"), [(FAST, False), (SLOW, True)])
def test_a_slow_moment_of_the_host_flags_no_row(
    scripted, fake_clock, monkeypatch, probe, later, flagged
):
    (row,) = scripted({})
    row = row.model_copy(update={"least_flops": 4})
    speeds = chain([SLOW] * 3, repeat(later))
    for name in ("_arithmetic", "_bandwidth"):
        monkeypatch.setattr(limits, name, lambda *_: FAST)
    monkeypatch.setattr(limits, probe, lambda *_: fake_clock.sleep(0.1) or next(speeds))
    peaks = limits.measure_peaks([row], None)
    assert bool(beyond_peak(row, summarise_row(row).median_ns, peaks)) == flagged

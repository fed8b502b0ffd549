"""Calibration, against clocks that are only arithmetic."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenferro_bench.measure.batches import Batch, calibrate
from tenferro_bench.measure.process import Reading, RowFailed
from tenferro_bench.model.task import Timing


def clock_of(call_ns, tick_ns=1, start_ns=0):
    now = start_ns

    def clock(calls, hold):
        nonlocal now
        began, ended = now + 30_000, now + 30_000 + calls * call_ns
        now = ended + 30_000
        return Reading((ended // tick_ns - began // tick_ns) * tick_ns, calls * call_ns + 60_000)

    return clock


@given(st.integers(1, 10**9))
def test_a_batch_lasts_a_millisecond_or_one_call(call_ns):
    batch = calibrate(clock_of(call_ns), Timing(), 8)
    assert 1e6 <= batch.calls * call_ns <= max(2.2e6, call_ns)
    assert batch.slow == (call_ns > 100e6)


@given(st.integers(10, 5_000_000), st.integers(0, 15_000_000))
def test_fault_16_a_clock_that_ticks_every_15_ms_gives_the_right_time(call_ns, start_ns):
    clock = clock_of(call_ns, 15_000_000, start_ns)
    batch = calibrate(clock, Timing(), 8)
    for _ in range(5):
        assert batch.time(clock).ns / batch.calls == pytest.approx(call_ns, rel=0.06)


@pytest.mark.parametrize(("output_bytes", "hold"), [(8, 1000), (16_384, 16), (10**6, 1)])
def test_an_interval_holds_what_fits_in_256_kib(output_bytes, hold):
    assert calibrate(clock_of(1000), Timing(), output_bytes).hold == hold


def test_a_suite_can_ask_for_many_calls_in_one_interval():
    batch = calibrate(clock_of(10_000), Timing(min_calls=1024, hold_bytes=None), 16_384)
    assert (batch.calls, batch.hold) == (1024, 1024)


def test_a_delay_on_our_side_is_not_the_workers_lie():
    batch = calibrate(clock_of(1000), Timing(), 8)
    readings = iter([Reading(10**6, 10**9), Reading(10**6, 2 * 10**6)])
    assert batch.time(lambda *_: next(readings)).elapsed_ns == 2 * 10**6
    with pytest.raises(RowFailed, match="cannot be believed"):
        batch.time(lambda *_: Reading(10**6, 10**9))


def test_a_busy_host_does_not_discredit_a_short_batch():
    delayed = Reading(100_000, 8_000_000)
    assert Batch(20, 20).time(lambda *_: delayed) == delayed


@given(st.integers(1, 10**9))
def test_a_batch_is_led_by_uncounted_calls_unless_one_call_dwarfs_the_cold(call_ns):
    batch = calibrate(clock_of(call_ns), Timing(), 8)
    assert (batch.warm == 0) == (call_ns > 5e6)
    assert batch.warm * call_ns <= 250_000 + call_ns

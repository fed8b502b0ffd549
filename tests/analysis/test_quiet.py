"""Which batches count, and the intervals of ratios, on made-up rows."""

import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import HOST, SHIPPED
from tenferro_bench.analysis.quiet import counted_rounds, is_disturbed
from tenferro_bench.analysis.ratios import paired_ratio, unpaired_ratio
from tenferro_bench.analysis.statistics import summarise_row
from tenferro_bench.analysis.tail import mean_over_median
from tenferro_bench.catalog.config import EFFORTS
from tenferro_bench.catalog.suites import load_suite
from tenferro_bench.measure import probe
from tenferro_bench.model.run import Round, Row
from tenferro_bench.model.task import Lane, Subject

TASK = load_suite("cpu/large_ad", SHIPPED).cases[0].task(EFFORTS["standard"])
KEY = Lane(subject=Subject(core=""), host="", threads=1).row_key(TASK)
BEST, SLOW = 1000, 1900


def row_of(rounds, *, paired=False, **more):
    """Each round is a list of (ns, the probe before, the probe after)."""
    own = [
        Round(
            batch_ns=[round(ns) for ns, *_ in batches],
            probes_ns=[probes for _, *probes in batches],
            pair=(index, 0) if paired else None,
            wall_ns=1,
            cpu_ns=1,
            **more,
        )
        for index, batches in enumerate(rounds)
    ]
    return Row(key=KEY, task=TASK, status="ok", calls=1, rounds=own, best_probe_ns=BEST)


PROBES = st.sampled_from([BEST, 1200, 1300, SLOW])
ROUNDS = st.lists(
    st.lists(st.tuples(st.integers(1, 10**9), PROBES, PROBES), min_size=1, max_size=4),
    min_size=1,
    max_size=4,
)


@given(ROUNDS)
def test_batches_are_chosen_by_their_probes_and_never_by_their_times(rounds):
    batches = [batch for each in rounds for batch in each]
    quiet = [ns for ns, *probes in batches if max(probes) <= 1200]
    counted = [ns for each in counted_rounds(row_of(rounds)) for ns in each.batch_ns]
    assert counted == (quiet or [ns for ns, *_ in batches])
    assert is_disturbed(row_of(rounds)) == (not quiet)


@given(ROUNDS, ROUNDS)
def test_a_ratio_lies_in_its_interval_and_is_the_inverse_of_its_reverse(one, other):
    ours, theirs = summarise_row(row_of(one)), summarise_row(row_of(other))
    there, back = unpaired_ratio(ours, theirs), unpaired_ratio(theirs, ours)
    assert (there.interval is None) == (min(len(one), len(other)) == 1)
    if there.interval:
        assert there.interval[0] <= there.value <= there.interval[1]
        assert math.isclose(there.interval[0] * back.interval[1], 1)


def test_a_long_batch_on_a_slow_core_is_no_rare_cost():
    def row(probe_ns):
        long = {"calls": 10, "ns": 1900, "probes_ns": (BEST, probe_ns)}
        return row_of([[(100, BEST, BEST)]] * 5, long_batches=[long])

    assert mean_over_median(row(BEST)) == pytest.approx(1.9)
    assert mean_over_median(row(SLOW)) is None


def simulated(rng, ns, slowed_by, spells, *, paired):
    """`spells` says for each round and batch whether the core was slow."""

    def batch(process, slow):
        time = ns * process * rng.lognormvariate(0, 0.01) * (slowed_by if slow else 1)
        return time, *[SLOW if slow else BEST] * 2

    processes = [rng.lognormvariate(0, 0.03) for _ in spells]
    rounds = [[batch(p, slow) for slow in own] for p, own in zip(processes, spells, strict=True)]
    return row_of(rounds, paired=paired)


@pytest.mark.parametrize("share_slow", [0, 0.5, 1])
def test_an_unpaired_interval_covers_the_truth_however_slow_the_core(share_slow):
    def covers(seed):
        rng = random.Random(seed)
        ours, theirs = (
            simulated(
                rng,
                ns,
                rng.uniform(1.2, 1.9),
                [[rng.random() < share_slow] * 3 for _ in range(5)],
                paired=False,
            )
            for ns in (3e6, 1e6)
        )
        low, high = unpaired_ratio(summarise_row(ours), summarise_row(theirs)).interval
        return low <= 3 <= high

    assert sum(map(covers, range(300))) >= 285


def test_a_paired_interval_covers_the_truth_though_sampling_stops_once_it_is_narrow():
    def covers(seed):
        rng = random.Random(seed)
        spells = [[rng.random() < 0.3 for _ in range(3)] for _ in range(40)]
        rows = [simulated(rng, *each, spells, paired=True) for each in ((3e6, 1.3), (1e6, 1.9))]
        for count in range(5, 41):
            firsts = (row.model_copy(update={"rounds": row.rounds[:count]}) for row in rows)
            if (found := paired_ratio(*firsts)).is_within(0.03):
                break
        return found.interval[0] <= 3 <= found.interval[1]

    assert sum(map(covers, range(200))) >= 186


@pytest.fixture
def laps(tmp_path, monkeypatch):
    """What the probe's loop will give."""
    monkeypatch.setenv("TENFERRO_BENCH_CACHE", str(tmp_path))
    monkeypatch.setattr(probe, "time_laps", lambda: list(given))
    given = [100] * 16
    return given


def test_the_best_speed_is_learned_between_interruptions_that_never_end(laps):
    laps[::4] = [500] * 4
    own = probe.Probe(HOST, None)
    assert (own.read(), own.best_ns) == (3200, 1600)


def test_the_best_speed_is_remembered_for_a_week_and_only_for_those_cpus(laps, tmp_path):
    def best_of_a_slow_job(cpus=None):
        (own := probe.Probe(HOST, cpus)).read()
        return own.best_ns

    (first := probe.Probe(HOST, None)).read()
    first.remember()
    laps[:] = [190] * 16
    assert best_of_a_slow_job() == 1600
    assert not HOST.cpu_mask or best_of_a_slow_job(HOST.cpu_mask) == 3040
    (path,) = tmp_path.glob("speeds/*")
    for text in ('{"by_day": {"2020-01-01": [1600]}}', "damaged"):
        path.write_text(text)
        assert best_of_a_slow_job() == 3040

"""Seeded simulations that hold the rule to its stated rates."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from tenferro_bench.analysis import rates, verdicts
from tenferro_bench.analysis.verdicts import Samples, adjacent_log_ratio
from tenferro_bench.bisection.search import narrow
from tenferro_bench.measure.batches import Batch
from tenferro_bench.measure.paired.row import matched
from tenferro_bench.measure.planting import Slowdown
from tenferro_bench.measure.process import Timed
from tenferro_bench.model.comparison import Rule

RULE = Rule()
SLOWDOWNS = (0.02, 0.03, 0.05)


TARGETS = {0.02: 0.70, 0.03: 0.95, 0.05: 0.95}


def normal(random, shape):
    return random.standard_normal(shape)


def judge_all(logs, *more):
    return verdicts.judge_all(list(map(Samples, logs)), *more)


def simulate(noise, rows, runs, deviation):
    """`deviation` is that of one pair's estimate. Some rows have twice as much."""
    random, planted = np.random.default_rng(0), [0] * rows + list(SLOWDOWNS)
    for _ in range(runs):
        spread = deviation * random.lognormal(0, 0.3, (len(planted), 1))
        logs = spread * noise(random, (len(planted), RULE.most_pairs)) + np.log1p(planted)[:, None]
        judged = judge_all(logs.tolist(), RULE, planted)
        yield [
            rates.Trial(size, found.verdict, found.interval)
            for size, found in zip(planted, judged, strict=True)
        ]


@pytest.mark.parametrize(
    ("noise", "rows", "runs", "deviation", "least_found"),
    [
        (normal, 166, 600, 0.02, TARGETS),
        (normal, 166, 600, 0.024, {0.02: 0.55, 0.03: 0.92, 0.05: 0.95}),
        (
            lambda random, shape: random.standard_t(3, shape) / math.sqrt(3),
            34,
            1000,
            0.024,
            TARGETS,
        ),
        (normal, 1, 3000, 0.024, TARGETS),
    ],
    ids=["166 rows", "166 noisier rows", "34 rows with heavy tails", "one row"],
)
def test_fault_17_the_rule_keeps_its_rates(noise, rows, runs, deviation, least_found):
    found = rates.rates_of(list(simulate(noise, rows, runs, deviation)))
    assert found.false_slower.value <= 0.01
    assert found.false_faster.value <= 0.01
    assert found.same.value >= 0.90
    assert found.covered.value >= 0.93
    assert found.covered_planted.value >= 0.93
    assert all(found.found[size].value >= least for size, least in least_found.items())


@pytest.mark.parametrize("threshold", [0.05, 0.25])
def test_a_threshold_does_not_keep_a_speedup_from_being_found(threshold):
    random = np.random.default_rng(0)
    logs = math.log(0.95) + 0.024 * random.standard_normal((200, RULE.most_pairs))
    found = [verdicts.judge_all([Samples(each, (), threshold)], RULE)[0] for each in logs.tolist()]
    assert np.mean([each.verdict == "faster" for each in found]) >= 0.95


@pytest.mark.parametrize("threshold", [0.01, 0.05, 0.25])
def test_a_threshold_has_the_same_error_control_and_finds_what_is_well_beyond_it(threshold):
    random, false, found = np.random.default_rng(0), [], []
    for _ in range(300):
        sizes = np.log1p([threshold] * 10 + [threshold + 0.05])[:, None]
        logs = sizes + 0.024 * random.standard_normal((11, RULE.most_pairs))
        judged = verdicts.judge_all([Samples(each, (), threshold) for each in logs.tolist()], RULE)
        false.append(any(each.verdict == "slower" for each in judged[:-1]))
        found.append(judged[-1].verdict == "slower")
    assert np.mean(false) <= 0.01
    assert np.mean(found) >= 0.99


def test_the_screens_luck_convicts_no_row():
    lucky = [0.2 + 0.001 * pair for pair in range(RULE.screen_pairs)]
    (waiting,) = judge_all([lucky], RULE)
    assert (waiting.verdict, waiting.open) == ("inconclusive", True)
    (cleared,) = judge_all([lucky + [0.001, -0.001] * 18], RULE)
    assert (cleared.verdict, cleared.open) == ("same", False)
    assert cleared.ratio == pytest.approx(1, abs=0.001)  # The lucky pairs are trimmed away.


def test_a_sure_but_tiny_change_is_the_same_and_a_wide_interval_is_not():
    tiny, wide = [0.0100, 0.0101] * RULE.most_pairs, [0.3, -0.3] * RULE.most_pairs
    judged = judge_all([tiny[: RULE.most_pairs], wide[: RULE.most_pairs], []], RULE)
    assert [found and found.verdict for found in judged] == ["same", "inconclusive", None]
    assert not judged[1].open


@given(st.lists(st.floats(-0.2, 0.2), min_size=RULE.screen_pairs, max_size=RULE.most_pairs))
def test_a_verdict_agrees_with_its_interval_and_more_pairs_do_not_reopen_it(logs):
    (found,) = judge_all([logs], RULE)
    low, high = found.interval
    assert found.verdict != "same" or 0.95 <= low <= high <= 1.05
    assert found.verdict != "slower" or (low > 1 and found.ratio > 1.015)
    assert found.verdict != "faster" or (high < 1 and found.ratio < 0.985)
    if not found.open and len(logs) < RULE.most_pairs:
        assert judge_all([[*logs, 5]], RULE) == [found]


@given(st.integers(3, 12), st.integers(0, 1), st.integers(0, 24), st.floats(0.5, 2))
def test_a_step_in_the_machines_speed_is_no_change(turns, first, step, ratio):
    speeds = [1.9 if batch >= step else 1 for batch in range(2 * turns)]
    baseline, candidate = speeds[first::2], [ratio * time for time in speeds[1 - first :: 2]]
    assert adjacent_log_ratio(baseline, candidate, first) == pytest.approx(math.log(ratio))


@given(st.integers(1, 5000), st.integers(1, 5000), st.sampled_from([0.02, 0.03, 0.05]))
def test_both_sides_get_one_batch_size_and_a_planted_one_its_share_more(ours, theirs, size):
    batches = [Batch(ours, ours), Batch(theirs, theirs)]
    baseline, candidate = matched(batches)
    assert baseline == candidate or max(ours, theirs) > 4 * min(ours, theirs)
    calls = Slowdown(size).fitting(baseline.calls)
    for asked in Timed(calls, calls), Timed(7 * calls, calls, lap=calls):
        assert Slowdown(size)(asked).calls / asked.calls - 1 == pytest.approx(size, rel=0.051)


@given(st.lists(st.booleans(), min_size=1, max_size=200))
def test_a_rates_interval_is_the_exact_one(outcomes):
    right = binomtest(sum(outcomes), len(outcomes)).proportion_ci()
    assert rates.exact(outcomes).interval == pytest.approx(tuple(right), abs=1e-9)


@given(st.integers(1, 64), st.data())
def test_bisection_keeps_the_first_change_and_only_commits_that_hide_it(count, data):
    culprit = data.draw(st.integers(0, count - 1))
    broken, tried = data.draw(st.sets(st.integers(0, count - 1), max_size=5)), []

    def changed(commit):
        tried.append(commit)
        return None if commit in broken else commit >= culprit

    left = narrow(range(count), changed)
    assert culprit in left
    assert set(left[:-1]) <= broken
    assert len(tried) == len(set(tried)) <= math.ceil(math.log2(count)) + 2 * len(broken)

import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

from tenferro_bench.analysis.statistics import summarise

ROUNDS = st.lists(st.lists(st.floats(1, 1e9), min_size=1, max_size=4), min_size=2, max_size=6)


@given(ROUNDS)
def test_the_figures_are_numpys(rounds):
    samples, summary = np.concatenate(rounds), summarise(rounds)
    assert summary.samples == len(samples)
    assert summary.median_ns == pytest.approx(np.median(samples))
    assert summary.iqr_ns == pytest.approx(scipy.stats.iqr(samples), abs=1e-5)
    assert summary.cov == pytest.approx(scipy.stats.variation(samples, ddof=1), abs=1e-9)


@given(ROUNDS, st.floats(1e-3, 1e3))
def test_a_change_of_unit_scales_the_interval(rounds, scale):
    scaled = summarise([[scale * sample for sample in batches] for batches in rounds])
    expected = [scale * bound for bound in summarise(rounds).interval_ns]
    assert list(scaled.interval_ns) == pytest.approx(expected, rel=1e-6)


def test_the_interval_covers_the_truth_when_processes_differ():
    random = np.random.default_rng(1)
    logs = random.normal(0, 0.03, (2000, 5, 1)) + random.normal(0, 0.005, (2000, 5, 3))
    intervals = [summarise(run.tolist()).interval_ns for run in 1000 * np.exp(logs)]
    assert 0.935 < np.mean([low < 1000 < high for low, high in intervals]) < 0.965


def test_noisy_means_a_cov_above_ten_percent():
    assert not summarise([[91, 100, 109]]).noisy
    assert summarise([[89, 100, 111]]).noisy


def test_one_process_gives_no_interval_and_one_sample_no_spread():
    assert summarise([[1, 2, 3]]).interval_ns is None
    alone = summarise([[5]])
    assert (alone.median_ns, alone.iqr_ns, alone.cov, alone.noisy) == (5, None, None, False)

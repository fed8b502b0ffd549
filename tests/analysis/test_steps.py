import math
import random
from dataclasses import replace
from statistics import median

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenferro_bench.analysis.statistics import CoreSpeed, summarise
from tenferro_bench.analysis.steps import suspect_steps


def history(levels, seed=0, *, felt=0.0, unfelt=0.0, process=0.02):
    """Whole jobs are slowed: by `felt`, which the probe feels too, and by `unfelt`."""
    rng = random.Random(seed)

    def observe(level):
        host = rng.lognormvariate(0, felt)
        ns = 1000 * level * host * rng.lognormvariate(0, unfelt)
        rounds = [[ns * rng.lognormvariate(0, process)] for _ in range(5)]
        probe_ns = median(1e5 * host * rng.lognormvariate(0, 0.01) for _ in range(6))
        return replace(summarise(rounds), core=CoreSpeed(probe_ns, 1, disturbed=False))

    return list(map(observe, levels))


@pytest.mark.parametrize(
    ("length", "noise"),
    [
        (2, {"process": 0.1}),
        (2, {"felt": 0.3}),
        (5, {"felt": 0.1, "unfelt": 0.01, "process": 0.05}),
        (40, {"unfelt": 0.1}),
    ],
)
def test_noise_is_marked_between_under_1_in_100_neighbours(length, noise):
    seeds = range(1500 // (length - 1))
    marked = sum(len(suspect_steps(history([1] * length, seed, **noise))) for seed in seeds)
    assert marked < 0.01 * len(seeds) * (length - 1)


def test_a_step_of_a_fifth_is_nearly_always_found_at_its_place():
    levels = [1] * 6 + [1.2] * 4
    found = [suspect_steps(history(levels, seed, felt=0.01)) for seed in range(100)]
    assert sum([step.index for step in steps] == [5] for steps in found) >= 90


@given(st.lists(st.sampled_from([1, 1, 1, 1.5, 4]), max_size=10), st.integers(0, 99))
def test_a_history_read_backwards_has_the_inverse_steps(levels, seed):
    forwards = history(levels, seed)
    there, back = suspect_steps(forwards), suspect_steps(forwards[::-1])[::-1]
    assert [step.index for step in there] == [len(levels) - 2 - step.index for step in back]
    assert all(math.isclose(a.ratio * b.ratio, 1) for a, b in zip(there, back, strict=True))


def test_a_slowdown_and_its_mend_are_two_steps():
    steps = suspect_steps(history([1, 2, 1], process=0))
    assert [(step.index, step.ratio) for step in steps] == [(0, 2), (1, 0.5)]


def test_a_change_under_5_per_cent_is_no_step_however_sharp():
    assert suspect_steps(history([1, 1.04], process=0)) == []


def test_little_is_suspected_without_probes_and_nothing_without_intervals():
    unprobed = [replace(summary, core=None) for summary in history([1, 1.9, 6])]
    assert [step.index for step in suspect_steps(unprobed)] == [1]
    assert suspect_steps([summarise([[ns]]) for ns in (1, 30)]) == []

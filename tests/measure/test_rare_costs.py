"""A cost that most batches miss. The scripted stalls take 3 ms after every 10 ms of calls."""

import math
import re

import numpy as np
import pytest

from support import add_case
from tenferro_bench.analysis.tail import Look, is_cleared, is_even
from tenferro_bench.analysis.verdicts import Samples, adjacent_log_ratio, judge_all
from tenferro_bench.measure.paired.row import long_batches
from tenferro_bench.measure.planting import RareCost
from tenferro_bench.model.comparison import Rule
from tenferro_bench.model.run import LongBatch

RULE = Rule()
COMPARE = ("compare", "alpha", "beta", "--suite", "toy/one")


@pytest.mark.parametrize("laps", [True, False], ids=["in laps", "with no laps"])
@pytest.mark.parametrize("fault", ["stalls", "quicker, and stalls"])
def test_a_comparison_calls_it_slower_and_says_that_it_is_in_the_tail(project, fault, laps):
    project.suite("one", [add_case(4)])
    project.script("alpha", faults={4: "steady"}, laps=laps)
    project.script("beta", faults={4: fault}, laps=laps)
    done = project.bench(*COMPARE, status=1)
    (row,) = project.rows(report := done.stdout.strip())
    assert (row["verdict"], row["judged_by"], row["tail_ns"]) == ("slower", "mean", "10000000")
    assert float(row["typical_ratio"]) < 1.05 < float(row["ratio"])
    for text in (project.text(report), project.text(report.replace(".md", ".comment.md"))):
        assert "in the tail" in text and "at least once in 10 ms of calls" in text
    assert "in the tail" in done.stderr


def test_a_change_of_every_call_is_not_said_to_be_in_the_tail(project):
    project.suite("one", [add_case(4)])
    project.script("alpha", faults={4: "slower, and stalls"})
    project.script("beta", faults={4: "steady"})
    report = project.bench(*COMPARE).stdout.strip()
    (row,) = project.rows(report)
    assert (row["verdict"], row["judged_by"]) == ("faster", "mean")
    assert "these are mean times" in project.text(report)
    assert "in the tail" not in project.text(report)


def test_a_case_with_two_speeds_is_shown_as_that(project):
    project.suite("one", [add_case(4)])
    project.script("alpha", faults={4: "steady"})
    project.script("beta", faults={4: "two speeds"})
    text = project.text(project.bench(*COMPARE, status=1).stdout.strip())
    assert re.search(r"two speeds: the candidate takes 54\.\d+ µs or 280\.\d+ µs", text)
    assert "typical call" not in text


def test_even_laps_clear_a_hosts_drift_and_no_cost_that_lasts():
    def cleared(*gaps, even=True):
        return is_cleared([Look(gap, even=even) for gap in gaps], RULE.tail_gap)

    assert cleared(0.06, -0.05) and not cleared(0.06, -0.05, even=False)
    in_some_processes = [Look(0, even=True), Look(0.4), Look(0, even=True)]
    assert not any(is_cleared(in_some_processes[:count], RULE.tail_gap) for count in (1, 2, 3))
    assert not any(cleared(*[gap] * 6) for gap in (0.04, 0.08, -0.04))


def test_a_typical_change_that_is_not_confirmed_yet_is_still_not_in_the_tail():
    typical = [0.2, 0.8] * 6
    samples = Samples(typical, [Look(0.8 - each + at / 1e4) for at, each in enumerate(typical)])
    (found,) = judge_all([samples], RULE)
    assert (found.verdict, found.by_mean, found.in_the_tail) == ("slower", True, False)


def test_a_run_shows_it_and_a_suite_can_ask_for_a_longer_look(project):
    sections = {"all": {"title": "All", "timing": {"tail_ns": 50_000_000}}}
    project.suite("one", [add_case(4), add_case(8)], sections=sections)
    project.script("alpha", faults={4: "stalls", 8: "tells its mode"})
    report = project.bench("run", "toy/one").stdout.strip()
    stalling, _ = project.rows(report)
    assert float(stalling["mean_ns"]) > 1.15 * float(stalling["median_ns"])
    assert "**Rare costs.**" in project.text(report) and "once in 50 ms" in project.text(report)
    calls = sorted(entry["calls"] for entry in project.journal() if entry["do"] == "time")
    assert calls[-1] > 10 * calls[len(calls) // 2]


def test_a_planted_cost_comes_as_seldom_as_is_promised_and_adds_its_share():
    cost = RareCost.rarest(0.1, 10_000_000, 1000)
    assert (cost.period, cost.during(9999), cost.during(1)) == (10_000, 0, 1000)
    assert sum(cost.during(137) for _ in range(10_000)) == pytest.approx(137_000, abs=1000)


class Host:
    """Times are in units of `tail_ns`, which is 10 ms."""

    def __init__(self, seed, interruptions, laps):
        self.random, self.interruptions = np.random.default_rng(seed), interruptions
        self.laps = laps

    def long_batch(self, length, made, typical, period, stall):
        """Its time over that of as many of the baseline's calls."""
        stalls = math.floor((made + length) / period) - math.floor(made / period)
        count = self.random.poisson(self.interruptions * length)
        lost = self.random.exponential(0.1, count).sum() if count else 0
        return typical * (length + stalls * stall + lost) / length * self.random.lognormal(0, 0.01)

    def in_laps(self, mean, typical):
        lap = typical * self.random.lognormal(0, 0.005) if self.laps else None
        return LongBatch(calls=10**6, ns=round(1e6 * mean), typical_ns=lap)

    def row(self, typical=1.0, period=1.0, stall=0.0):
        """As a job measures it, with every pair that it could need."""
        samples = Samples([], [])
        for pair in range(RULE.most_pairs):
            process, made = self.random.normal(0, 0.02), 0.25  # The short batches come first.
            before, after = [], []
            for length in long_batches(samples, pair, RULE):
                before.append(self.long_batch(length, made, 1, 1, 0))
                after.append(self.long_batch(length, made, typical, period, stall))
                made += length
            samples.typical.append(math.log(typical) + process + self.random.normal(0, 0.005))
            if before:
                gap = adjacent_log_ratio(before, after, 0) + process - samples.typical[-1]
                longs = [self.in_laps(before[0], 1), self.in_laps(after[0], typical)]
                even = all(map(is_even, longs))
                samples.looks.append(Look(gap, math.log(after[0] / typical), even))
        return samples


INTERRUPTIONS = pytest.mark.parametrize(
    "interruptions", [0.02, 0.3], ids=["1 ms lost in 500", "1 ms lost in 33"]
)
LAPS = pytest.mark.parametrize("laps", [True, False], ids=["in laps", "with no laps"])


@INTERRUPTIONS
@LAPS
def test_the_hosts_interruptions_do_not_raise_the_false_alarm_rate(
    interruptions, laps, monkeypatch
):
    host, runs = Host(0, interruptions, laps), 300
    monkeypatch.setattr("tenferro_bench.measure.paired.row.random", host.random)
    judged = [judge_all([host.row() for _ in range(12)], RULE) for _ in range(runs)]
    for verdict in ("slower", "faster"):
        assert sum(any(row.verdict == verdict for row in run) for run in judged) <= 0.01 * runs
    assert sum(row.verdict == "same" for run in judged for row in run) >= 0.95 * 12 * runs


@INTERRUPTIONS
@LAPS
@pytest.mark.parametrize("typical", [1, 0.5])
def test_a_cost_of_a_tenth_is_found_at_any_period(interruptions, laps, typical, monkeypatch):
    host = Host(1, interruptions, laps)
    monkeypatch.setattr("tenferro_bench.measure.paired.row.random", host.random)
    periods = np.linspace(0.05, 1, 300)
    rows = (host.row(typical, period, (1.1 / typical - 1) * period) for period in periods)
    # Among 40 other suspects, as in a suite of 166 cases.
    others = [Samples([0.02, 0.03] * 3)] * 40
    verdicts = [judge_all([row, *others], RULE)[0].verdict for row in rows]
    assert "faster" not in verdicts and "same" not in verdicts
    assert verdicts.count("slower") >= 0.97 * len(periods)

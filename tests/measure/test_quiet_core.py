"""`run` on a core with slow spells, `run --paired`, and the system's settings."""

import itertools

import pytest

from support import HOST, SHORT_BATCHES, add_case, needs_masks, needs_two_cpus, unpadded
from tenferro_bench.host import system
from tenferro_bench.store.comparisons import read_pairs
from tenferro_bench.store.runs import read_run

REPORT = "result/local/toy/one.md"
BOTH = ["alpha", "beta"]


def slow_spell(project, start_s, seconds):
    """From so long after the probe is next asked."""
    first = []

    def slowness(now):
        first[:] = first or [now]
        return 1.9 if start_s <= now - first[0] < start_s + seconds else 1

    project.slowness = slowness


def stored_rows(project):
    root = project.folder / "data/results"
    folders = sorted(root.glob("*/toy/*/[!.]*"))
    return [row for folder in folders for row in read_run(str(folder), root).rows.values()]


def column(project, name, report=REPORT):
    return [row[name] for row in project.rows(report)]


def test_a_run_waits_out_a_slow_spell_and_stores_every_probe(project):
    slow_spell(project, 0.02, 8)
    assert "Waiting for a quiet core" in project.bench("run", "toy/one", "--wait", 20).stderr
    assert column(project, "disturbed") == ["False"] * 2
    assert column(project, "samples") == ["15"] * 2
    rounds = [each for row in stored_rows(project) for each in row.rounds]
    assert all(len(each.probes_ns) == len(each.batch_ns) for each in rounds)


def test_a_batch_that_a_spell_cuts_into_is_stored_and_taken_again(project):
    tries = itertools.cycle([1] * 8 + [1.9] * 41)
    project.slowness = lambda _: next(tries)
    project.bench("run", "toy/one", "--wait", 20)
    assert column(project, "samples") == ["15"] * 2
    assert all(sum(len(e.batch_ns) for e in row.rounds) > 15 for row in stored_rows(project))


def test_a_slowness_that_ends_within_a_millisecond_is_no_spell(project):
    tries = itertools.cycle([1.3, 1] + [1.3] * 20 + [1])
    project.slowness = lambda _: next(tries)
    project.bench("run", "toy/one")
    assert column(project, "samples") == ["15"] * 2


def test_rounds_are_repeated_once_the_core_has_shown_a_better_speed(project):
    tries = itertools.chain([1.9] * 60, itertools.repeat(1))
    project.slowness = lambda _: next(tries)
    project.bench("run", "toy/one", "--wait", 20)
    assert column(project, "samples") == ["15"] * 2
    assert any(len(row.rounds) > 5 for row in stored_rows(project))


@pytest.mark.parametrize("fault", ["steady", "slow"])
@pytest.mark.parametrize("threads", [1, pytest.param(2, marks=needs_two_cpus)])
def test_a_run_wholly_in_a_slow_spell_is_marked_kept_and_retried_on_request(
    project, fault, threads
):
    project.config["targets"]["local"]["threads"] = threads
    project.configure()
    project.script("alpha", faults={"4": fault})
    project.bench("run", "toy/one")
    project.slowness = lambda _: 1.9
    said = project.bench("run", "toy/one", "--fresh", "--wait", 2).stderr
    assert "DISTURBED: 2 of the rows" in said and "DISTURBED: 2" in project.text(REPORT)
    assert column(project, "disturbed") == ["True"] * 2
    assert all(column(project, "median_ns"))

    project.slowness = lambda _: 1
    project.measured()
    project.bench("run", "toy/one")
    assert not project.measured()
    assert (
        "they were disturbed" in project.bench("run", "toy/one", "--retry-disturbed", "-n").stdout
    )
    project.bench("run", "toy/one", "--retry-disturbed")
    assert len(project.measured()) == 2 and column(project, "disturbed") == ["False"] * 2
    project.bench("run", "toy/one", "--retry-disturbed")
    assert not project.measured()


def test_the_wait_is_bounded_and_needs_no_cpu_masks(project, monkeypatch):
    monkeypatch.setattr(system, "_linux", lambda: False)
    project.configure(cpus=None)
    project.bench("run", "toy/one")
    seen = []
    project.slowness = lambda now: seen.append(now) or 1.9
    project.bench("run", "toy/one", "--fresh", "--wait", 100)
    assert column(project, "disturbed") == ["True"] * 2
    assert 100 <= seen[-1] - seen[0] < 130


@pytest.fixture
def two(project):
    project.suite("one", [add_case(4), add_case(8)], BOTH, sections=SHORT_BATCHES)
    project.script("alpha", faults={"4": "a third slower", "8": "steady"})
    project.script("beta", faults={"4": "steady", "8": "steady"})
    return project


@pytest.mark.parametrize("paired", [False, True])
def test_each_ratio_has_an_interval_and_says_whether_it_is_paired(two, paired):
    two.bench("run", "toy/one", *["--paired"] * paired)
    slower, reference, *_ = two.rows(REPORT)
    low, ratio, high = (float(slower[f"ratio{end}"]) for end in ("_ci_low", "", "_ci_high"))
    assert 1.34 < low <= ratio <= high < 1.36
    assert (slower["ratio_to"], slower["lead"]) == ("beta", "behind")
    assert (slower["ratio_paired"], reference["ratio"]) == (str(paired), "")
    word = "paired" if paired else "unpaired"
    assert f"| 1.35 (1.35–1.35) | behind, {word} |" in unpadded(two.text(REPORT))
    plot = two.text(REPORT.replace(".md", ".svg"))
    assert f"alpha / beta, {word}" in plot and "× add_4" in plot and "× add_8" in plot


def test_paired_backends_take_strict_turns_and_their_rows_are_reused(two):
    for name in BOTH:
        two.script(name, faults={"4": "tells its mode"})
    two.bench("run", "toy/one")
    two.measured()
    assert two.planned(REPORT, "--config", "paired=true")[0]["measure_paired"] == 1
    two.bench("run", "toy/one", "--paired", "--budget", 0.001)
    turns = [e["name"] for e in two.journal() if e["do"] == "time"][-6:]
    assert turns in (BOTH * 3, BOTH[::-1] * 3)
    assert len(two.measured()) == 4

    two.bench("run", "toy/one", "--paired", "--budget", 0.001, "--cases", "add_8")
    assert not two.measured()
    two.suite("one", [add_case(4), add_case(8), add_case(9)], BOTH, sections=SHORT_BATCHES)
    two.bench("run", "toy/one", "--paired", "--budget", 0.001)
    assert two.measured() == {("alpha", 9), ("beta", 9)}


def test_only_a_wide_ratio_gets_more_rounds_and_only_within_the_budget(two):
    two.script("alpha", faults={"4": "stalls", "8": "steady"})
    two.suite("one", [add_case(200), add_case(8)], BOTH, sections=SHORT_BATCHES)
    two.bench("run", "toy/one", "--paired", "--precision", 0.01, "--budget", 2)
    rounds = {row.task.workload.inputs[0].shape[0]: len(row.rounds) for row in stored_rows(two)}
    assert rounds[8] == 5 < rounds[200] < 30
    assert "1 of their 2 intervals came within 0.01%" in two.text(REPORT)


def test_a_library_with_no_routes_is_paired_with_each_route_of_the_other(two):
    cases = [add_case(4, route, route=route) for route in ("eager", "trace")]
    two.suite("one", cases, BOTH, sections=SHORT_BATCHES, routes={"eager": {}, "trace": {}})
    two.script("alpha", faults={"4": "a third slower"}, hello={"routes": ["eager", "trace"]})
    two.bench("run", "toy/one", "--paired")
    assert column(two, "ratio_paired") == ["True", "False"] * 2
    assert len(stored_rows(two)) == 3
    # A compiled call is not ranked against an eager one, and keeps its ratio.
    ranked = two.text(REPORT).partition("highest ratios")[2].partition("geometric mean")[0]
    assert "[eager]" in ranked and "[trace]" not in ranked


def test_a_fault_in_a_paired_run_costs_only_its_own_row(two):
    two.config["declared_backends"]["gone"] = {"command": ["no-such-program"], "watch": []}
    two.configure()
    two.suite("one", [add_case(4), add_case(8)], [*BOTH, "gone"], sections=SHORT_BATCHES)
    two.script("beta", faults={"4": "crash", "8": "steady"})
    two.bench("run", "toy/one", "--paired", status=1)
    assert column(two, "status") == ["ok", "failed", "unavailable", "ok", "ok", "unavailable"]
    two.measured()
    two.bench("run", "toy/one", "--paired", status=1)
    assert two.measured() == {("alpha", 4), ("beta", 4)}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--precision 1", "it is for --paired"),
        ("--budget 1", "it is for --paired"),
        ("--paired --backends alpha", "no chosen suite has two backends"),
        ("--paired --matrix", "has a process to itself"),
        ("--wait 1 --effort check", "--wait would have no effect"),
        ("--wait -1", "greater than or equal to 0"),
    ],
)
def test_a_flag_that_cannot_apply_is_refused(two, flags, cause):
    assert cause in two.bench("run", "toy/one", *flags.split(), status=2).stderr


@needs_masks
def test_rows_of_other_settings_are_not_reused_and_doctor_names_each_mend(project, monkeypatch):
    def set_up(governor, boost, pages):
        files = {
            f"{system.CPUS}/cpu{cpu}/cpufreq/scaling_governor": governor for cpu in HOST.cpu_mask
        }
        files |= {f"{system.CPUS}/cpufreq/boost": boost, system.HUGE_PAGES: f"never [{pages}]"}
        files[f"{system.CPUS}/intel_pstate/no_turbo"] = ""
        monkeypatch.setattr(system, "_read", lambda path: files.get(path, read(path)))

    read = system._read
    set_up("powersave\n", "1\n", "always")
    said = project.bench("doctor").stdout
    assert all(f"echo {value} | sudo tee /sys/" in said for value in ("performance", 0, "madvise"))
    project.bench("run", "toy/one")
    assert "governor powersave, boost on, huge pages always" in project.text(REPORT)

    set_up("performance\n", "0\n", "madvise")
    assert "sudo" not in project.bench("doctor").stdout
    project.measured()
    project.bench("run", "toy/one")
    assert len(project.measured()) == 2


def test_a_comparison_of_other_settings_is_not_reused(project, monkeypatch):
    project.suite("one", [add_case(4)], sections=SHORT_BATCHES)
    for pages, measures in (("always", True), ("always", False), ("never", True)):
        monkeypatch.setattr(system, "huge_pages", lambda mode=pages: mode)
        project.bench("compare", "alpha", "beta", "--suite", "toy/one")
        assert bool(project.measured()) == measures


def compared_sizes(project):
    project.bench("compare", "alpha", "beta", "--suite", "toy/one", "--fresh")
    root = project.folder / "data/results"
    (row,) = read_pairs(str(max(root.glob("*/compare/*/2*"))), root).rows
    assert len(row.firsts) == len(row.rows[0].rounds) == 6
    return [side.calls for side in row.rows]


@pytest.mark.parametrize("unlucky", BOTH)
def test_equal_sides_get_one_batch_size_though_one_was_sized_in_a_slow_spell(project, unlucky):
    project.suite("one", [add_case(4)])
    for name in BOTH:
        project.script(name, faults={"4": "sized in a spell" if name == unlucky else "steady"})
    assert compared_sizes(project) == [3, 3]


def test_a_comparisons_batches_are_sized_for_a_quiet_core(project):
    project.suite("one", [add_case(4)])
    for name in BOTH:
        project.script(name, faults={"4": "steady"})
    assert compared_sizes(project) == [3, 3]
    project.slowness = lambda _: 5  # Calls that take 40 µs now would take 8 µs then.
    assert compared_sizes(project) == [13, 13]

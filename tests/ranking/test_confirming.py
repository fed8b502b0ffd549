"""`gaps` from end to end, on scripted workers."""

import shutil

import pytest

from support import SHORT_BATCHES, add_case, git, write
from tenferro_bench import load
from tenferro_bench.host import system
from tenferro_bench.ranking.lists import Pairs
from tenferro_bench.ranking.view import GapsView

PAGE, SUITE = "result/lab/gaps.md", "result/lab/toy/one.md"
GAPS = ("gaps", "--target", "lab")


@pytest.fixture
def lab(project):
    cases = [add_case(n, labels={"operation": f"op{n}"}) for n in (4, 8, 99)]
    project.suite("one", cases, ["alpha", "beta"], sections=SHORT_BATCHES)
    project.script("alpha", faults={"4": "a third slower", "8": "steady", "99": "slow"})
    project.script("beta", faults={"99": "steady"})
    return project


def items(project):
    return {r["case"]: (r["regime"], r["rank"], r["confirmed"]) for r in project.rows(PAGE)}


def test_an_item_that_pairs_do_not_confirm_moves_down_and_the_run_is_reused(lab):
    git(lab.folder, "init", "--quiet")
    lab.bench("run", "all", "--target", "lab")
    lab.script("alpha", faults={"8": "steady", "99": "slow"})
    assert lab.bench(*GAPS).stdout.strip() == PAGE
    assert items(lab) == {
        "add_8": ("latency", "1", "True"),
        "add_4": ("latency", "2", "False"),
        "add_99": ("throughput", "1", "True"),
    }
    assert "not confirmed" in lab.text(PAGE) and "2 of 3 items" in lab.text("result/gaps.md")
    assert "/compare/reachable..today/" in git(lab.folder, "status", "--short", "-uall")

    page, _ = lab.text(PAGE), lab.measured()
    assert lab.planned(PAGE, "result/lab/gaps.csv", "result/gaps.md")[0] == {}
    shutil.rmtree(lab.folder / "work")
    lab.snakemake("-j1", "result/lab/gaps.csv")
    (lab.folder / PAGE).unlink()
    lab.bench("report")
    assert lab.text(PAGE) == page and not lab.measured()
    lab.bench(*GAPS, "--fresh")
    assert lab.measured() == {(name, n) for name in ("alpha", "beta") for n in (4, 8, 99)}


def test_it_waits_for_a_report_that_is_asked_for_and_measures_no_other(lab):
    lab.bench(*GAPS)  # With no report at all, it makes them.
    cases = [add_case(6)]
    lab.suite("one", cases, ["alpha", "beta"], sections=SHORT_BATCHES)
    lab.suite("two", [add_case(12)], ["alpha", "beta"])
    lab.script("alpha", faults={"6": "steady"})
    assert "measure" not in lab.planned(PAGE)[0]
    lab.snakemake("-j1", PAGE, SUITE)
    assert items(lab) == {"add_6": ("latency", "1", "True")}
    assert ("alpha", 12) not in lab.measured()


def test_two_backends_that_are_the_same_give_no_item(project):
    project.suite("one", [add_case(4), add_case(8)], ["alpha", "beta"])
    assert "Latency: no item" in project.bench(*GAPS).stderr
    assert project.rows(PAGE) == []


def test_a_side_that_fails_confirms_nothing_and_is_tried_again(lab):
    lab.bench("run", "all", "--target", "lab")
    lab.script("alpha", faults={"4": "wrong", "8": "steady"})
    lab.bench(*GAPS, status=1)
    assert items(lab)["add_4"][2] == "False" and "a side had no time (failed" in lab.text(PAGE)
    assert lab.planned(PAGE)[0] == {"confirm": 1, "publish_gaps": 1}


def test_the_pairs_take_a_suites_batches_and_give_no_verdict(lab, monkeypatch):
    lab.bench("run", "all", "--target", "lab")
    lab.measured()
    lab.bench(*GAPS)
    made = max(e["made"] for e in lab.journal() if (e["do"], e["name"]) == ("outputs", "alpha"))
    monkeypatch.chdir(lab.folder)
    for item in GapsView.read("lab").lists["latency"]:
        again, first = item.found.row.rows[1], item.head.ours.entry.row
        assert made / 20 >= again.calls >= 0.8 * first.calls > 1
    assert len(items(lab)) == 3 and load("comparisons").empty


@pytest.mark.parametrize("moved", [False, True])
def test_another_hosts_pairs_confirm_an_item_and_give_it_no_figure(lab, monkeypatch, moved):
    lab.bench("run", "all", "--target", "lab")
    lab.script("alpha", faults={"4": "steady", "99": "slow"})
    if moved:
        monkeypatch.setattr(system, "cpu_model", lambda: "another CPU")
    lab.bench(*GAPS)
    rows = {row["case"]: row for row in lab.rows(PAGE)}
    assert [rows[case]["confirmed"] for case in ("add_4", "add_8")] == ["True", "False"]
    assert float(rows["add_4"]["time_ns"]) == pytest.approx(54_000 if moved else 40_000, rel=0.01)
    assert ("That is another host" in lab.text(PAGE)) == moved


def test_a_slow_process_or_two_move_no_figure_but_the_interval(lab, monkeypatch):
    lab.bench(*GAPS)
    monkeypatch.chdir(lab.folder)
    found = GapsView.read("lab").lists["throughput"][0].found
    theirs, ours = found.row.rows
    slowed = [
        each.model_copy(update={"batch_ns": [5 * ns for ns in each.batch_ns]})
        for each in ours.rounds[:2]
    ]
    ours = ours.model_copy(update={"rounds": (*slowed, *ours.rounds[2:])})
    pairs = Pairs.of(found.row.model_copy(update={"rows": (theirs, ours)}))
    assert pairs.times_ns == pytest.approx(found.pairs.times_ns, rel=0.01)
    low, high = pairs.interval
    assert [pairs.ratio, low, high / 5] == pytest.approx([found.ratio] * 3, rel=0.01)


def test_a_mistake_or_damage_is_named(lab):
    assert "target profile" in lab.bench("gaps", "--target", "lob", status=2).stderr
    lab.bench(*GAPS)
    write(lab.folder / "result/lab/gaps.json", "{")
    assert "gaps.json is damaged" in lab.bench("report", status=2).stderr
    assert "gaps.json is damaged" in lab.bench("site").stderr
    lab.bench(*GAPS)
    lab.bench("report")


def test_reports_of_another_source_are_not_confirmed_on_this_one(project):
    repository = project.use_native_standin()
    project.suite("one", [add_case(4)], ["tenferro", "beta"], sections=SHORT_BATCHES)
    project.bench(*GAPS)
    (row,) = project.rows(PAGE)
    assert (row["confirmed"], row["evidence"]) == ("True", "beta")
    assert "There is no profile: the worker has no sampler" in project.text(PAGE)
    repository.commit("later")
    assert "Run the suites again" in project.bench(*GAPS, status=2).stderr


def test_a_case_that_now_names_other_work_does_not_confirm_the_old_item(lab):
    lab.bench("run", "all", "--target", "lab")
    cases = [add_case(8, "add_4"), add_case(99)]
    lab.suite("one", cases, ["alpha", "beta"], sections=SHORT_BATCHES)
    lab.bench(*GAPS)
    assert [items(lab)[case][2] for case in ("add_4", "add_99")] == ["False", "True"]


def test_report_says_so_where_tenferro_has_no_gap(project):
    project.use_native_standin()
    project.suite("one", [add_case(4)], ["tenferro"])
    project.bench("run", "all", "--target", "lab")
    project.bench("report")
    assert "No published report has a row of tenferro that" in project.text("result/gaps.md")

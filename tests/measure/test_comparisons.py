"""Comparisons of two scripted backends."""

import itertools
import re

from support import HOST, SHORT_BATCHES, add_case

SIDES = ["compare", "alpha", "beta", "--suite", "toy/one"]


def test_the_sides_alternate_with_the_idle_one_stopped_and_strict_fails_a_doubt(project):
    project.suite("one", [add_case(4)], sections=SHORT_BATCHES)
    for name in ("alpha", "beta"):
        project.script(name, faults={"4": "looks around"})
    settings = [*SIDES, "--threads", min(2, HOST.usable_cpus), "--budget", 1e-9]
    report = project.bench(*settings, status=3).stdout.strip()
    assert project.verdicts(report) == {"add_4": "inconclusive"}
    assert "Confirming ran out of time" in project.text(report)

    # The first pair of processes also sizes the batches.
    timed = [entry for entry in project.journal() if entry["do"] == "time"]
    first = [*dict.fromkeys(entry["pid"] for entry in timed)][:2]
    later = [entry for entry in timed if entry["pid"] not in first]
    assert all(one["pid"] != two["pid"] for one, two in itertools.pairwise(later))
    assert len({entry["pid"] for entry in later}) == 10
    assert {state for entry in timed for state in entry["others"]} == {"stopped"}

    said = project.bench(*settings, "--strict", status=1).stderr
    assert "Going on from pair 6" in said
    assert re.search(r"^Inconclusive .*\nadd_4(, t2)? ", said, re.M)


def test_fault_11_a_fault_names_its_side_costs_one_row_and_stays_text(project):
    lengths = {"=a|b<f64>": 4, "old": 8, "both": 16, "slow": 32}
    absent = {"id": "absent", "op": "tensordot", "inputs": [{"shape": [2, 2]}] * 2}
    project.suite("one", [*(add_case(n, name) for name, n in lengths.items()), absent])
    project.script("alpha", faults={"8": "crash", "16": "nan"})
    project.script("beta", faults={"4": "wrong", "16": "nan", "32": "slow"})
    report = project.bench(*SIDES, "--budget", 1e-9, status=1).stdout.strip()
    rows = {row["case"]: row for row in project.rows(report)}
    assert {case: row["reason"].partition(":")[0] for case, row in rows.items()} == {
        "'=a|b<f64>": "candidate failed",
        "old": "baseline failed",
        "both": "both sides failed",
        "slow": "",
        "absent": "both sides unsupported",
    }
    assert [case for case, row in rows.items() if row["ratio"]] == ["slow"]
    assert "**Newly failing:**\n\n- =a\\|b&lt;f64>, t1: candidate failed" in project.text(report)
    assert project.text(report).count("\n- =a") == 1
    assert "\n- old" not in project.text(report)


def test_only_a_public_instance_plans_a_download(project):
    pins = {"repository": "nowhere", "commit": "0" * 40, "folder": ".", "files": {"far": "0" * 64}}
    project.configure(public_instances=pins)
    project.suite("one", [], instances=True, sections={"opt_flops": {"title": "Paths"}})
    report = "result/trial/lab/compare/alpha..beta/toy/one.md"
    for case, downloads in [("bin_matmul_256", None), ("far", 1)]:
        jobs, _ = project.planned(report, "--config", f"cases={case}")
        assert (jobs.get("setup_extern"), jobs["compare"]) == (downloads, 1)

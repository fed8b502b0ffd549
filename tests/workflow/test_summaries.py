"""The files that follow the published reports, and never measure."""

import re

import pytest

from support import ROOT, add_case, write

ONE, GAPS, STATUS, SITE = (
    "result/lab/toy/one.md",
    "result/gaps.md",
    "result/status.md",
    "site/index.html",
)
OTHER = add_case(8, labels={"operation": "other"})
COMPARISON = "result/lab/compare/alpha..beta/toy/one.md"


@pytest.fixture
def lab(project):
    project.configure(budget_s=1e-9)
    project.use_native_standin()
    project.suite("one", [add_case(4)], ["tenferro", "beta"])
    project.snakemake("-j1", ONE, COMPARISON, GAPS, STATUS, SITE)
    project.measured()
    return project


def test_they_follow_their_reports_and_never_measure(lab):
    pages = (GAPS, STATUS, SITE)
    assert lab.planned(*pages)[0] == {} and "add, on tenferro" in lab.text(GAPS)
    lab.suite("one", [add_case(4), OTHER], ["tenferro", "beta"])
    assert lab.planned(*pages)[0] == {}
    assert lab.planned("-F", *pages)[0] == {"gaps": 1, "status": 1, "site": 1}

    lab.snakemake("-j1", ONE)
    lab.measured()
    assert lab.planned(*pages)[0] == {"gaps": 1, "site": 1}
    lab.snakemake("-j1", *pages)
    assert "other, on tenferro" in lab.text(GAPS) and not lab.measured()

    lab.snakemake("-j1", STATUS, COMPARISON)
    assert "2 rows" in lab.text(STATUS)
    (lab.folder / ONE).with_suffix(".json").unlink()
    lab.snakemake("-j1", GAPS)
    assert "No published report" in lab.text(GAPS)


def test_an_edited_page_is_written_again_and_a_damaged_run_leaves_it(lab):
    page = lab.text(GAPS)
    write(lab.folder / GAPS, "All is well.")
    lab.snakemake("-j1", GAPS)
    assert lab.text(GAPS) == page
    write(lab.folder / "data/results" / lab.rows(ONE)[0]["run"] / "rows.jsonl.gz", "")
    assert "damaged" in lab.snakemake("-j1", GAPS, status=2).stderr
    assert lab.text(GAPS) == page


def test_a_users_rule_reads_a_committed_report_without_measuring_it(lab):
    sheet = re.search(r"work/committed/\S+\.csv", (ROOT / "docs/workflow.md").read_text("utf-8"))[0]
    copy = sheet.replace("amd-cpu/{suite}", "lab/toy/one")
    lab.suite("one", [add_case(4), add_case(8)], ["tenferro", "beta"])
    lab.snakemake("-j1", copy)
    assert len(lab.rows(copy)) == 2 and not lab.measured() and lab.planned(copy)[0] == {}
    lab.snakemake("-j1", ONE)
    lab.snakemake("-j1", copy)
    assert len(lab.rows(copy)) == 4
    assert "not there" in lab.snakemake("-j1", copy.replace("one", "two"), status=2).stderr


def test_a_whole_profile_is_the_default_target_by_key_or_by_variable(project):
    project.suite("two", [add_case(6)])
    assert project.planned("--config", "target=lab")[1].count("result/lab/toy/two.md")
    project.env |= {"BENCHMARK_TARGET_PROFILE": "lab", "RUN_TWO_SUITE": "0"}
    assert "BENCHMARK_TARGET_PROFILE=lab sets" in project.snakemake("-j1").stderr
    assert [path.name for path in project.folder.glob("result/*/toy/*.md")] == ["one.md"]
    project.env["BENCH_EFFORT"] = "scan"
    assert "this is a trial" in project.snakemake("-j1", ONE, status=2).stderr


def test_a_summary_follows_a_report_that_a_users_rule_asks_for(lab):
    rules = f"""
rule mine:
    input: "one.copy", "{GAPS}"

rule copy:
    input: "result/lab/toy/{{name}}.csv"
    output: "{{name}}.copy"
    run: open(output[0], "w").close()
"""
    write(lab.folder / "Snakefile", lab.text("Snakefile") + rules)
    lab.suite("one", [add_case(4), OTHER], ["tenferro", "beta"])
    lab.snakemake("-j1", "mine")
    assert "other, on tenferro" in lab.text(GAPS)

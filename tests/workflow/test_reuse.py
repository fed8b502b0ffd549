"""What is measured again, and what is not."""

import shutil

from support import Project, add_case, git, write

ONE, TWO = "result/lab/toy/one.md", "result/lab/toy/two.md"


def test_only_what_is_new_is_measured(project):
    project.suite("one", [add_case(4), add_case(8)], ["alpha", "beta"])
    project.suite("two", [add_case(8, "the same by another name")], ["alpha", "beta"])
    project.snakemake("-j1", ONE, TWO)
    loads = [e for e in project.journal() if e["do"] == "load" and e["size"] == 8]
    assert len(loads) == 2 * 5  # Two backends, five rounds, and not once a suite.
    project.measured()

    for path in project.folder.rglob("*"):
        path.touch()
    assert "Nothing to be done" in project.planned(ONE, TWO)[1]

    template = "workflow/scripts/tenferro_bench/pages/reports/templates/suite.md.j2"
    write(project.folder / template, project.text(template) + "A new last line.\n")
    assert project.planned(ONE, TWO)[0] == {"render": 2, "publish": 2}
    project.snakemake("-j1", ONE, TWO)
    assert project.text(TWO).endswith("A new last line.\n")
    assert not project.measured()

    project.suite("one", [add_case(4, "renamed"), add_case(8), add_case(16)], ["alpha", "beta"])
    project.snakemake("-j1", ONE, TWO)
    assert project.measured() == {("alpha", 16), ("beta", 16)}
    assert [row["case"] for row in project.rows(ONE)][::2] == ["renamed", "add_8", "add_16"]


def test_fault_12_a_new_shape_or_sample_count_is_measured_anew(project):
    project.bench("run", "toy/one", "--target", "lab")
    old = {row["case"]: row["run"] for row in project.rows(ONE)}
    project.measured()

    project.suite("one", [add_case(4), add_case(9, "add_8")])
    project.bench("run", "toy/one", "--target", "lab")
    assert project.measured() == {("alpha", 9)}
    assert [row["run"] == old[row["case"]] for row in project.rows(ONE)] == [True, False]

    report = project.bench("run", "toy/one", "--target", "lab", "--samples", 7).stdout.strip()
    assert project.measured() == {("alpha", 4), ("alpha", 9)}
    assert {row["samples"] for row in project.rows(report)} == {"7"}


def test_a_run_that_stops_short_of_publishing_succeeds(project):
    project.snakemake("-j1", ONE, "--until", "measure")
    assert project.stored()
    assert not (project.folder / ONE).exists()


def test_fresh_and_forcing_measure_again_and_keep_every_run(project):
    project.snakemake("-j1", ONE)
    for again in (["-F"], ["-R", "measure"], ["--config", "fresh=true"]):
        stored, run = project.stored(), project.rows(ONE)[0]["run"]
        project.measured()
        project.snakemake("-j1", ONE, *again)
        assert project.measured() == {("alpha", 4), ("alpha", 8)}
        assert project.rows(ONE)[0]["run"] != run
        assert stored.items() < project.stored().items()
    project.suite("two", [add_case(8)])
    project.bench("run", "all", "--target", "lab", "--fresh")
    assert sum(e["do"] == "load" and e["size"] == 8 for e in project.journal()) == 5
    project.measured()
    project.snakemake("-j1", ONE, "-R", "render")
    assert not project.measured()
    assert "Nothing to be done" in project.planned(ONE)[1]


def test_the_next_run_retries_only_what_failed(project):
    project.suite("one", [add_case(4), add_case(8), add_case(16)], ["alpha", "beta"])
    project.script("beta", faults={8: "crash", 16: "wrong"})
    said = project.bench("run", "toy/one", "--target", "lab", status=1)
    assert said.stdout.splitlines()[-1] == ONE
    assert "4 of 6 rows passed their checks, 2 failed" in said.stderr
    assert "index out of bounds" in project.text(ONE)
    failed = [row for row in project.rows(ONE) if row["status"] == "failed"]
    assert [(row["case"], row["median_ns"]) for row in failed] == [("add_8", ""), ("add_16", "")]
    project.bench("report", status=1)
    project.measured()

    project.script("beta", faults={16: "wrong"})
    project.snakemake("-j1", ONE, status=1)
    assert project.measured() == {("beta", 8), ("beta", 16)}
    project.script("beta")
    project.bench("run", "toy/one", "--target", "lab")
    assert project.measured() == {("beta", 16)}


def test_a_known_failure_shows_but_passes_and_is_flagged_once_mended(project):
    known = {"backend": "alpha", "version": "1", "cases": ["*_8"], "reason": "reported upstream"}
    project.configure(known_failures=[known])
    project.script("alpha", faults={8: "wrong"})
    project.snakemake("-j1", ONE)
    assert project.rows(ONE)[1]["status"] == "failed"
    assert "reported upstream" in project.text(ONE)

    project.configure(known_failures=[known | {"version": "2"}])
    project.snakemake("-j1", ONE, status=1)

    project.configure(known_failures=[known])
    project.script("alpha")
    project.snakemake("-j1", ONE)
    assert "they now pass" in project.text(ONE)


def test_a_clone_shows_another_hosts_runs_but_never_takes_them_for_its_own(project, tmp_path):
    git(project.folder, "init", "--quiet")
    project.bench("run", "toy/one")
    project.bench("run", "toy/one", "--target", "lab", "--effort", "scan")
    git(project.folder, "add", "--all")
    assert not git(project.folder, "ls-files", "data/results", "result", "work", ".snakemake")

    project.bench("run", "toy/one", "--target", "lab")
    git(project.folder, "add", "--all")
    git(project.folder, "commit", "--quiet", "--message", "publish")
    run = project.rows(ONE)[0]["run"]
    assert git(project.folder, "ls-files", "data/results", "result").split() == [
        f"data/results/{run}/rows.jsonl.gz",
        f"data/results/{run}/run.yaml",
        *(f"result/lab/toy/one.{suffix}" for suffix in ("csv", "json", "md", "svg")),
    ]

    clone = Project(tmp_path, "clone")
    shutil.rmtree(clone.folder)
    git(tmp_path, "clone", "--quiet", project.folder, clone.folder)
    clone.env["TENFERRO_BENCH_CACHE"] = str(tmp_path / "the cache of a twin machine")
    clone.measured()
    for suffix in (".md", ".csv", ".svg"):
        (clone.folder / ONE).with_suffix(suffix).unlink()
    assert clone.bench("report").stdout == f"{ONE}\n"
    assert not git(clone.folder, "status", "--porcelain")
    assert not clone.measured()

    clone.snakemake("-j1", ONE)
    assert clone.measured() == {("alpha", 4), ("alpha", 8)}
    assert clone.rows(ONE)[0]["run"] != run


def test_an_edited_report_is_published_again_and_a_damaged_run_measured_again(project):
    project.snakemake("-j1", ONE)
    page = project.text(ONE)
    write(project.folder / ONE, "A better number.")
    project.snakemake("-j1", ONE)
    assert project.text(ONE) == page
    project.measured()

    run = project.rows(ONE)[0]["run"]
    rows = project.folder / "data/results" / run / "rows.jsonl.gz"
    rows.write_bytes(rows.read_bytes()[:100])
    assert f"{run} is missing or damaged" in project.snakemake("-j1", ONE).stderr
    assert project.measured() == {("alpha", 4), ("alpha", 8)}

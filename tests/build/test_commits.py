"""What reruns when tenferro changes, on a stand-in crate that cargo really builds."""

import shutil
import tomllib

import pytest
import tomli_w
import yaml

from support import TESTS, add_case, write

REPORTS = ["result/lab/toy/one.md", "result/lab/toy/two.md"]
REPORTING = {"aggregate": 2, "render": 2, "publish": 2}


@pytest.fixture
def repository(project):
    project.suite("one", [add_case(4), add_case(8)], ["tenferro", "alpha"])
    project.suite("two", [add_case(8, "shared"), add_case(16)], ["tenferro", "alpha"])
    return project.use_standin()


def providers(project, report=REPORTS[0]):
    """The stand-in gives the name in its source as its provider."""
    return {row["provider"] for row in project.rows(report) if row["backend"] == "tenferro"}


def test_a_new_commit_reruns_tenferro_alone_and_going_back_only_republishes(project, repository):
    jobs, _ = project.planned(*REPORTS)
    assert jobs == {"build": 1, "measure": 4, **REPORTING}
    assert not project.journal()
    assert not (project.base / "cache/cargo").exists()
    assert "first build of tenferro is long" in project.snakemake("-j1", *REPORTS).stderr
    project.measured()
    first_pages = [project.text(report) for report in REPORTS]

    second = repository.commit("second")
    jobs, text = project.planned(*REPORTS)
    assert jobs == {"build": 1, "measure": 2, **REPORTING}
    assert f"Build tenferro commit {second[:12]}" in text
    assert not any("alpha" in line for line in text.splitlines() if line.startswith("Job "))
    project.snakemake("-j1", *REPORTS)
    assert project.measured() == {("tenferro", 4), ("tenferro", 8), ("tenferro", 16)}
    assert providers(project) == providers(project, REPORTS[1]) == {"second"}
    log = max(
        project.folder.glob("work/build/**/*.log"), key=lambda p: p.stat().st_mtime
    ).read_text()
    assert "Compiling tenferro-cpu" in log
    assert "Compiling tenferro-tensor" not in log

    back = ["--config", f"tenferro={repository.folder}@{repository.first}"]
    assert project.planned(*REPORTS, *back)[0] == {"publish": 2}
    project.snakemake("-j1", *REPORTS, *back)
    assert [project.text(report) for report in REPORTS] == first_pages

    # With no receipts and no builds, the store alone still answers.
    shutil.rmtree(project.folder / "work")
    shutil.rmtree(project.base / "cache/builds")
    assert "build" not in project.planned(*REPORTS)[0]
    project.snakemake("-j1", *REPORTS)
    assert providers(project) == {"second"}
    assert not project.measured()


def test_uncommitted_edits_are_measured_as_a_trial(project, repository):
    repository.edit("unsaved")
    refusal = project.snakemake("-j1", REPORTS[0], status=2).stderr
    assert "uncommitted edits" in refusal
    assert "result/trial/lab/toy/one.md" in refusal
    report = project.bench("run", "toy/one", "--target", "lab").stdout.splitlines()[-1]
    assert report == "result/trial/lab/toy/one.md"
    assert providers(project, report) == {"unsaved"}
    assert "dirty: true" in project.text(report)
    assert not (project.folder / "result/lab").exists()


def test_pin_stores_the_commit_of_a_url(project, repository):
    url = repository.folder.as_uri()
    project.bench("pin", f"{url}@main")
    config = yaml.safe_load(project.text("config/config.yaml"))
    assert config == project.config | {"tenferro": f"{url}@{repository.first}"}
    repository.commit("second")
    project.bench("run", "toy/one", "--target", "lab")
    assert providers(project) == {"first"}

    repository.edit("unsaved")
    assert "uncommitted edits" in project.bench("pin", repository.folder, status=2).stderr


def test_a_commit_that_does_not_compile_never_leaves_the_old_report_passing(project, repository):
    project.snakemake("-j1", *REPORTS)
    broken = repository.commit('";\ncompile_error!("no such <thing>");//')
    for _ in range(2):
        assert "no such <thing>" in project.snakemake("-j1", *REPORTS, status=1).stderr
        for report in REPORTS:
            assert broken[:12] in project.text(report)
            statuses = {(row["backend"], row["status"]) for row in project.rows(report)}
            assert statuses - {("alpha", "NOISY")} <= {("tenferro", "failed"), ("alpha", "ok")}


def test_fault_13_a_stale_build_stops_the_run(project, repository):
    project.snakemake("-j1", REPORTS[0])
    (old,) = (project.base / "cache/builds").iterdir()
    stored = project.stored()
    repository.commit("second")
    project.snakemake("-j1", REPORTS[0], "--until", "build")
    (new,) = set((project.base / "cache/builds").iterdir()) - {old}
    shutil.copy(old / "worker", new / "worker")

    stopped = project.bench("run", "toy/one", "--target", "lab", status=3)
    assert f"{new.name}/worker is not as it was built" in stopped.stderr
    assert project.stored() == stored
    project.bench("run", "toy/one", "--target", "lab")
    assert providers(project) == {"second"}


def test_a_crate_that_only_an_unused_feature_needs_may_be_missing(project, repository):
    adapter = shutil.copytree(TESTS / "standin/adapter", project.base / "adapter")
    manifest = tomllib.loads((adapter / "Cargo.toml").read_text("utf-8"))
    manifest["dependencies"]["tenferro-gpu"] = {"version": "0.9", "optional": True}
    manifest["features"]["gpu"] = ["dep:tenferro-gpu"]
    write(adapter / "Cargo.toml", tomli_w.dumps(manifest))
    project.configure(rust=project.config["rust"] | {"adapter": str(adapter)})
    project.bench("run", "toy/one", "--target", "lab")
    assert providers(project) == {"first"}
    project.configure(features="native,gpu")
    assert "has no crate tenferro-gpu" in project.bench("run", "toy/one", status=2).stderr


def test_a_repository_that_is_not_tenferro_is_refused(project, repository):
    write(repository.folder / "crates/cpu/Cargo.toml", '[package]\nname = "other"\n')
    refusal = project.bench("run", "toy/one", status=2).stderr
    assert "has no crate tenferro-cpu" in refusal
    assert not list(project.folder.glob("result/**/*.md"))


def test_a_feature_that_the_source_lacks_is_refused(project, repository):
    refusal = project.bench("run", "toy/one", "--features", "turbo", status=2).stderr
    assert "needs the feature `turbo` of tenferro-cpu, which tenferro commit" in refusal


def test_a_toolchain_that_cannot_be_installed_is_unavailable_and_tried_again(project, repository):
    project.configure(rust=project.config["rust"] | {"toolchain": "pinned"})
    write(project.base / "cache/envs", "a file where the folder should be")
    project.bench("run", "toy/one", "--target", "lab", status=1)
    rows = [row for row in project.rows(REPORTS[0]) if row["backend"] == "tenferro"]
    assert {row["status"] for row in rows} == {"unavailable"}
    assert "could not install rust" in rows[0]["reason"]
    jobs, _ = project.planned(REPORTS[0])
    assert (jobs["setup_extern"], jobs["build"], jobs["measure"]) == (1, 1, 1)

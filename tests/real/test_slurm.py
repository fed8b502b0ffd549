"""The Slurm profile, through a real Slurm. The workers are scripted, and the card is a stand-in."""

import re
import shutil

import pytest
import yaml

import cluster as loopback
from support import Project, add_case, is_gone, require, wait_until, write

PROFILE = ("--profile", "profiles/slurm")
ONE, TWO = "result/lab/gpu/one.md", "result/lab/gpu/two.md"


@pytest.fixture(scope="module")
def slurm():
    require(*loopback.PROGRAMS)
    with loopback.running() as cluster:
        yield cluster


@pytest.fixture
def login(tmp_path, slurm):
    project = Project(tmp_path, "my café's project")
    project.apart = True
    project.use_cards({})
    project.env |= slurm.env | {"ON_NODES_ONLY": "the login node has no GPU"}
    project.suite("one", [add_case(4)], ["alpha", "beta"], device="gpu")
    project.suite("two", [add_case(8)], device="gpu")
    profile = project.folder / "profiles/slurm/config.yaml"
    profile.write_text(profile.read_text().replace("status-checks: 10", "status-checks: 1"))
    return project


def runs(project):
    found = sorted(project.folder.glob("data/results/*/*/*/[!.]*/run.yaml"))
    return [yaml.safe_load(path.read_bytes()) for path in found]


def hanging(project):
    return [entry for entry in project.journal() if entry["do"] == "hang"]


def test_fault_15_a_suite_has_one_exclusive_allocation_with_what_the_config_asks(login, slurm):
    asked = {"partition": "usual", "constraint": "quiet", "memory": "2G", "time": "1:30:00"}
    asked |= {"gpu_type": "h100", "account": "physics", "qos": "normal"}
    login.config["targets"]["lab"]["slurm"] = {"partition": "cards"}
    login.configure(slurm=asked)
    login.snakemake(*PROFILE, ONE)

    (job,) = slurm.jobs(login.folder)
    assert (job["JobState"], job["OverSubscribe"], job["NumCPUs"]) == ("COMPLETED", "NO", "8")
    assert re.fullmatch("gres[:/]gpu:h100:1", job["TresPerNode"])
    assert (job["Partition"], job["Account"], job["Features"]) == ("cards", "physics", "quiet")
    assert (job["MinMemoryNode"], job["TimeLimit"]) == ("2G", "01:30:00")
    facts = [(run["backend"], run["slurm_job"], run["host"]["card"]["name"]) for run in runs(login)]
    assert facts == [(name, job["JobId"], "Stand-in 9000") for name in ("alpha", "beta")]
    assert "2 of 2 rows passed" in login.text(ONE)

    # Only a node can ask an outside worker whether its library has changed.
    assert login.planned(*PROFILE, ONE)[0]["allocate"] == 1


def test_the_stored_rows_of_a_build_need_no_allocation(login):
    login.use_standin()
    login.configure(cpus=None)
    login.suite("one", [add_case(4)], ["tenferro"])
    login.snakemake(*PROFILE, report := "result/local/toy/one.md")
    assert "Nothing to be done" in login.planned(*PROFILE, report)[1]
    assert login.measured()
    login.snakemake(*PROFILE, report, "-R", "allocate")
    assert login.measured()


def test_fault_15_both_sides_and_the_reference_share_one_allocation(login, slurm):
    login.use_cards({"processes": 2})
    sides = ("compare", "alpha", "beta", "--suite", "gpu/two", "--reference", "alpha")
    process = login.start("tenferro_bench.cli", *sides, "--target", "lab", "--slurm", "--budget", 1)
    report = process.communicate(timeout=600)[0].strip()

    (job,) = slurm.jobs(login.folder)
    assert (job["JobState"], job["OverSubscribe"]) == ("COMPLETED", "NO")
    assert re.fullmatch("gres[:/]gpu:1", job["TresPerNode"])
    paired, reference = runs(login)
    assert [run["slurm_job"] for run in [*paired["runs"], reference]] == [job["JobId"]] * 3
    assert [row["case"] for row in login.rows(report)] == ["add_8"]


def test_a_job_that_is_cut_short_is_reported_and_resumes_while_the_others_go_on(login, slurm):
    login.script("beta", faults={4: "hang"})
    process = login.start("snakemake", *PROFILE, ONE, TWO)
    wait_until(lambda: hanging(login), 300)
    (cut,) = [job for job in slurm.jobs(login.folder) if job["JobState"] == "RUNNING"]
    slurm.ask("scancel", cut["JobId"])
    said = login.finish(process, status=3).stderr
    assert f"gpu/one: Slurm job {cut['JobId']} ended as CANCELLED" in said
    assert "1 of 1 rows passed" in login.text(TWO) and not (login.folder / ONE).exists()

    login.measured()
    login.script("beta")
    login.use_cards({"uuid": "GPU-twin"})
    login.snakemake(*PROFILE, ONE, TWO)
    assert login.measured() == {("beta", 4)}
    assert len(slurm.jobs(login.folder)) == 4  # The second report's worker is only greeted.
    assert "These rows come from 2 nodes or cards of one kind" in login.text(ONE)


def test_a_rerun_after_a_kill_leaves_no_twin_and_mixes_no_kinds_of_node(login, slurm):
    login.script("beta", faults={4: "hang"})
    with login.start("snakemake", *PROFILE, ONE) as process:
        (stuck,) = wait_until(lambda: hanging(login), 300)
        process.kill()
    assert [job["JobState"] for job in slurm.jobs(login.folder)] == ["RUNNING"]

    login.measured()
    login.script("beta")
    login.use_cards({"name": "Stand-in 4000"})
    assert "Cancelling what a killed run left" in login.snakemake(*PROFILE, ONE).stderr
    assert [job["JobState"] for job in slurm.jobs(login.folder)] == ["CANCELLED", "COMPLETED"]
    assert is_gone(stuck["pid"])
    assert login.measured() == {("alpha", 4), ("beta", 4)}
    assert {row["card"] for row in login.rows(ONE)} == {"Stand-in 4000"}


@pytest.mark.slow
def test_a_time_out_is_reported_with_the_key_that_sets_it(login):
    login.configure(slurm={"time": 1}, timeout_s=600)
    login.script("beta", faults={4: "hang"})
    said = login.bench("run", "gpu/one", "--target", "lab", "--slurm", status=3).stderr
    assert "ended as TIMEOUT (`slurm.time` sets the limit)" in said
    assert [run["backend"] for run in runs(login)] == ["alpha"]


def test_a_request_that_slurm_refuses_says_why(login):
    login.configure(slurm={"partition": "nowhere"})
    done = login.bench("run", "gpu/one", "--target", "lab", "--slurm", status=3)
    assert "invalid partition" in done.stderr.lower()


def test_a_job_has_all_of_its_node_and_no_step_that_could_have_less(login, slurm):
    login.script("beta", faults={4: "hang"})
    with login.start("snakemake", *PROFILE, ONE) as process:
        wait_until(lambda: hanging(login), 300)
        (job,) = slurm.jobs(login.folder)
        steps = slurm.ask("squeue", "--steps", "--noheader", "--format=%i").split()
        slurm.ask("scancel", job["JobId"])
        login.finish(process, status=3)
    assert steps == [f"{job['JobId']}.batch"]


def test_a_job_that_slurm_has_forgotten_ends_the_wait(login):
    """As at a site with a short MinJobAge, which lists only what is pending or running."""
    real = shutil.which("squeue", path=login.env["PATH"])
    write(login.base / "bin/squeue", f'#!/bin/sh\n{real} "$@" | grep -v COMPLETED\nexit 0')
    (login.base / "bin/squeue").chmod(0o755)
    login.env["PATH"] = f"{login.base}/bin:{login.env['PATH']}"
    login.configure(slurm={"partition": "unlisted"})
    login.snakemake(*PROFILE, TWO)
    assert "1 of 1 rows passed" in login.text(TWO)


def test_a_job_that_shares_its_node_keeps_no_time(login, slurm):
    beside = ["--partition=shared", "--mem=1G", "--output=/dev/null", "--wrap=sleep 300"]
    other = slurm.ask("sbatch", "--parsable", *beside).strip()
    try:
        wait_until(lambda: slurm.ask("squeue", "--noheader", "--states=running"))
        login.configure(slurm={"partition": "shared", "memory": "1G"})
        said = login.snakemake(*PROFILE, TWO, status=3).stderr
    finally:
        slurm.ask("scancel", other)
    assert f"Slurm job {other} shares this node" in said
    assert not runs(login)

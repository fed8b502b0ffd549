"""Everything that the user types counts, or is refused by name."""

import pytest

from support import add_case, needs_two_cpus

RUN = ("run", "toy/one", "--target", "lab", "--effort", "check")


@needs_two_cpus
def test_a_repeated_list_counts_whole(project):
    project.suite("one", [add_case(4), add_case(8), add_case(16)], ["alpha", "beta"])
    flags = ["--cases", "add_4", "--cases=add_8", "--threads", 1, "--threads", 2]
    done = project.bench(*RUN, *flags, "--backends", "alpha", "--backends", "beta")
    rows = project.rows(done.stdout.strip())
    assert len({(row["case"], row["backend"], row["threads"]) for row in rows}) == 8


def test_the_flag_cases_comes_before_a_files_cases_of(project):
    project.configure(cases_of={"toy/one": "add_4"})
    done = project.bench(*RUN, "--cases", "add_8")
    assert [row["case"] for row in project.rows(done.stdout.strip())] == ["add_8"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([*RUN, "--effort", "scan"], "--effort takes one value, and was given check and scan"),
        ([*RUN, "--csv", "a", "--csv=b"], "--csv takes one value"),
        (["profile", "add_4", "--threads", 1, "--threads", 2], "--threads takes one value"),
        ([*RUN, "--samples", 3], "--samples would have no effect"),
        ([*RUN, "--tenferro", "0.7.1"], "--tenferro would have no effect"),
        ([*RUN, "--features", "blas-mkl"], "--features would have no effect"),
        ([*RUN, "--instances", "data/instances"], "--instances would have no effect"),
        ([*RUN, "--patterns", "none.json"], "--patterns would have no effect"),
        ([*RUN, "--reduced"], "--reduced would have no effect"),
        (["compare", "alpha", "beta", "--suite", "toy/one", "--backends", "alpha"], "--backends"),
        (["status", "--target", "lab"], "--target would have no effect"),
    ],
)
def test_a_flag_that_would_be_dropped_is_refused(project, arguments, message):
    assert message in project.bench(*arguments, status=2).stderr


@pytest.mark.parametrize(
    "backend",
    [
        {"command": ["mine"], "features": "native"},
        {"library": "jax", "tenferro": "0.7.1"},
        {"library": "jax", "watch": []},
        {"python": "python3"},
    ],
)
def test_a_backends_key_that_would_be_dropped_is_refused(project, backend):
    project.configure(declared_backends={"alpha": backend})
    assert f"`{[*backend][-1]}` has no effect" in project.bench(*RUN, status=2).stderr


def test_more_resources_do_not_leave_the_cluster(project):
    asked = "--profile", "profiles/slurm", "result/lab/toy/one.md", "--resources", "mem_mb=1000"
    jobs, _ = project.planned(*asked)
    assert (jobs["allocate"], jobs.get("measure")) == (1, None)

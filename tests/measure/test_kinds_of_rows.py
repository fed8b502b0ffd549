"""Views, destinations, permutations, counts and references, on scripted workers."""

import json
import sys

import pytest

from support import SHORT_BATCHES, add_case, unpadded, write

REPORT, TRIAL = "result/lab/toy/one.md", "result/trial/lab/toy/one.md"
SIDE_BY_SIDE = {"all": {"title": "All", "columns": ["case", "backends", "ratio"]}}
LARGE = 1 << 17


def run(project, *arguments, status=0):
    return project.bench("run", "toy/one", "--target", "lab", *arguments, status=status)


def by_case(project, column, report=REPORT):
    return {row["case"]: row[column] for row in project.rows(report)}


def test_a_view_must_share_its_inputs_memory(project):
    cases = [{"id": n, "op": "transpose_view", "inputs": [{"shape": [2, n]}]} for n in (3, 4)]
    project.suite("one", cases)
    project.script("alpha", faults={"6": "lazy view"})
    run(project, "--effort", "check", status=1)
    assert by_case(project, "status", TRIAL) == {"3": "ok", "4": "failed"}
    assert "not a view" in by_case(project, "reason", TRIAL)["4"]


def test_a_large_destination_is_checked_again_after_the_last_batch(project):
    project.suite("one", [add_case(LARGE, "into", op="add_into")])
    project.script("alpha", faults={str(LARGE): "wrong in the fifth process"})
    run(project, status=1)
    assert "is wrong" in by_case(project, "reason")["into"]


def test_allocating_and_reusing_rows_are_never_compared(project):
    routes = {"plain": {}, "into": {"reuses": True}}
    cases = [add_case(4, "plain", route="plain"), add_case(8, "into", route="into")]
    project.suite("one", cases, ["alpha", "beta"], routes=routes, sections=SIDE_BY_SIDE)
    project.script("alpha", hello={"routes": list(routes)})
    run(project, "--effort", "scan")
    rows = {
        line.split()[1]: line for line in unpadded(project.text(TRIAL)).splitlines() if "±" in line
    }
    assert rows["into"].endswith("| — |")
    assert not rows["plain"].endswith("| — |")
    assert ", 1 case |" in unpadded(project.text(TRIAL))

    sides = ["alpha", "beta", "--suite", "toy/one", "--target", "lab", "--cases", "into"]
    report = project.bench("compare", *sides, status=1).stdout.strip()
    assert project.verdicts(report) == {"into": "unsupported"}


def test_a_users_patterns_show_their_share_of_a_memcpy(project):
    sections = {"all": {"title": "All", "columns": ["pattern", "backends", "quartiles"]}}
    project.suite("one", [add_case(4)], ["alpha", "beta"], sections=sections, patterns=True)
    pattern = {"id": "mine", "shape": [512, 1024], "perm": [2, 1], "participants": ["alpha"]}
    write(project.folder / "p.json", json.dumps({"index_base": 1, "patterns": [pattern]}))
    run(project, "--patterns", "p.json", "--cases", "mine,add_4", "--effort", "scan")
    assert 0.001 < float(by_case(project, "memcpy_share", TRIAL)["mine"]) < 2
    (line,) = (
        line for line in unpadded(project.text(TRIAL)).splitlines() if line.startswith("| mine |")
    )
    assert "% of memcpy" in line
    assert line.endswith("| takes no part |")


def product(n):
    return {"id": f"product_{n}", "op": "matmul", "inputs": [{"shape": [n, n]}] * 2}


def test_a_worker_that_returns_its_first_answer_again_fails_or_is_named(project):
    project.suite("one", [add_case(LARGE), product(200), add_case(8)], sections=SHORT_BATCHES)
    project.script("beta", faults=dict.fromkeys([LARGE, 40000, 8], "remembers"))
    project.script("alpha", faults={8: "slow"})
    project.suite("two", [add_case(LARGE), product(200)], ["beta"])
    report = project.bench("run", "toy/two", "--effort", "scan", status=1).stdout.strip()
    assert all("skip their work" in row["reason"] for row in project.rows(report))

    # A small case could be that quick, and only its first call says otherwise.
    project.script("beta", faults={LARGE: "remembers", 40000: "remembers", 8: "slow at first"})
    report = project.bench(
        "compare", "alpha", "beta", "--suite", "toy/one", status=1
    ).stdout.strip()
    assert list(project.verdicts(report).values()) == ["failed", "failed", "faster"]
    for suffix in (".md", ".comment.md", ".csv"):
        assert "only on repeated inputs" in project.text(report.replace(".md", suffix))


def test_a_python_library_that_returns_one_object_twice_fails(project):
    project.use_python_library("mine")
    project.configure(declared_backends={"alpha": {"library": "mine", "python": sys.executable}})
    family = "workflow/workers/python/on_mine/families/elementwise.py"
    project.edit(family, "lambda _: lambda a, b: a + b", "lambda x: lambda a, b, c=x[0] + x[1]: c")
    assert "returned the same object" in run(project, "--effort", "scan", status=1).stderr


def test_a_row_that_beats_the_hosts_peaks_is_flagged(project, monkeypatch):
    monkeypatch.setattr("tenferro_bench.measure.limits.IMPOSSIBLE", 1e9)
    project.suite("one", [add_case(LARGE), add_case(LARGE + 1), product(200), product(201)])
    project.script("alpha", faults={str(LARGE): "remembers", "40000": "remembers"})
    run(project, "--effort", "scan")
    flags = {case: flag.partition(":")[0] for case, flag in by_case(project, "flag", TRIAL).items()}
    assert flags == {
        f"add_{LARGE}": "beyond this host's bandwidth",
        f"add_{LARGE + 1}": "",
        "product_200": "beyond this host's arithmetic peak",
        "product_201": "",
    }
    assert "Faster than this host should allow" in unpadded(project.text(TRIAL))


@pytest.mark.parametrize(("arguments", "status"), [([], 0), (["--backends", "alpha,rare"], 1)])
def test_an_optional_reference_that_is_missing_says_so_in_every_cell(project, arguments, status):
    rare = {"command": ["/no/such/worker"], "optional": True}
    project.configure(declared_backends=project.config["declared_backends"] | {"rare": rare})
    project.suite("one", [add_case(4), add_case(8)], ["alpha", "rare"], sections=SIDE_BY_SIDE)
    run(project, "--effort", "check", *arguments, status=status)
    assert unpadded(project.text(TRIAL)).count("unavailable (note 1)") == 2
    assert "- Note 1: cannot start …/worker" in unpadded(project.text(TRIAL))


@pytest.fixture
def with_issues(project):
    columns = ["case_id", "issues", "arm", "reference_for", "status"]
    sections = {
        "arms": {"title": "Steady", "columns": columns},
        "counts": {"title": "Counts", "columns": ["case_id", "allocations"]},
    }
    cases = [
        add_case(4, "add_ours", arm="ours", issues=7, backends="alpha", intent="Why so slow?"),
        add_case(4, "add_theirs", arm="theirs", issues=7, backends="beta", reference_for="ours"),
        add_case(
            6,
            "counted",
            issues=7,
            backends="alpha",
            route="counted",
            section="counts",
            coverage="full",
        ),
        add_case(8, issues=8),
    ]
    routes = {"counted": {"counts": True}}
    project.suite("one", cases, ["alpha", "beta"], sections=sections, routes=routes)
    project.suite("two", [add_case(10), add_case(12)], issues={7: "add_10"})
    project.suite("three", [add_case(14)])
    project.script("alpha", hello={"routes": ["counted"]}, faults={"6": "counts"})
    return project


def test_one_command_runs_an_issues_cases_across_suites(with_issues):
    project = with_issues
    done = project.bench("run", "--issue", "#7", "--target", "lab")
    assert done.stdout.split() == [TRIAL, "result/trial/lab/toy/two.md"]
    assert project.measured() == {("alpha", 4), ("beta", 4), ("alpha", 6), ("alpha", 10)}
    page = unpadded(project.text(TRIAL))
    assert "| counted | &lt;add> | 48 | 3 | 96 | 2.00 |" in page.partition("## Counts")[2]
    assert "| 7 | theirs | ours: " in page
    assert "| 7 | Why so slow? |" in page
    assert by_case(project, "reference_for", TRIAL)["add_theirs"] == "add_ours"
    assert by_case(project, "median_ns", TRIAL)["counted"] == ""
    assert "no case for 9; they have 7, 8" in project.bench("run", "--issue", 9, status=2).stderr


def test_one_command_compares_an_issues_cases(with_issues):
    project = with_issues
    sides = ["alpha", "alpha", "--reference", "beta", "--budget", 1]
    done = project.run("tenferro_bench.cli", "compare", *sides, "--issue", 7, "--target", "lab")
    report = done.stdout.strip()
    assert report == "result/trial/lab/compare/alpha..alpha/toy/one+two.md"
    references = by_case(project, "reference_ns", report)
    assert list(references) == ["add_ours", "add_10"]
    assert all(references.values())
    assert "Allocation counts have no time to compare" in unpadded(project.text(report))

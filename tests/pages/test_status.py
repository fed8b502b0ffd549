"""The status page, from two machines that each have a project folder."""

import re
import shutil
import sys
from urllib.parse import urlsplit

from markdown_it import MarkdownIt

from support import SHORT_BATCHES, Project, add_case

PAGE = "result/status.md"


def with_tests(project, script):
    project.config["declared_backends"]["beta"]["unit_tests"] = [sys.executable, "-c", script]
    project.configure()


def status(project, target, expected):
    sides = ["alpha", "beta", "--suite", "toy/one", "--target", target]
    return project.bench("status", *sides, status=expected)


def test_two_machines_merge_by_copying_and_only_confirmed_changes_show(project, tmp_path):
    project.suite(
        "one",
        [add_case(4, "a|b <f64> $x$"), add_case(8), add_case(16, "broken")],
        sections=SHORT_BATCHES,
    )
    project.configure(budget_s=20)
    project.script("beta", faults={4: "slow", 8: "steady", 16: "wrong"})
    project.script("alpha", faults={8: "steady"})
    with_tests(project, "import os; print('2 tests fail in', os.getcwd() + '/src'); exit(3)")
    assert status(project, "lab", 1).stdout == f"{PAGE}\n"

    other = Project(tmp_path / "other")
    other.configure(targets={"far": {"suites": ["toy/*"]}}, budget_s=1e-9)
    other.suite("one", [add_case(4)])
    with_tests(other, "print('all is well')")
    status(other, "far", 0)
    for folder in ("result", "data/results"):
        shutil.copytree(other.folder / folder, project.folder / folder, dirs_exist_ok=True)
    project.measured()
    project.bench("status")
    assert not project.measured()

    _, far, lab = project.text(PAGE).split("\n## ")
    assert far.startswith("far") and "✅ Passed" in far and "| Problem |" not in far
    assert "❌ Failed" in lab and "they ended with status 3" in lab
    assert "3 rows: 1 slower, 0 faster, 1 " in lab and ", 1 failed." in lab
    assert (
        "- **lab** is **regressed**: alpha → beta, on toy/one. The unit tests failed"
        in project.text(PAGE)
    )
    assert project.text("result/lab/unit-tests/beta.txt") == "2 tests fail in src\n"

    html = MarkdownIt().enable("table").render(lab)
    name, _, *times, speedup = re.findall("<td.*?>(.*?)</td>", html)
    assert name == "a|b &lt;f64&gt; $x$"
    before_p50, before_p10, after_p50, after_p10 = map(float, times)
    assert before_p10 <= before_p50 < 10 <= after_p10 <= after_p50
    assert re.fullmatch(r"\$\$\{\\color\{red\}0\.\d+\\times\}\$\$ slower \(\+[\d.]+%\)", speedup)
    links = re.findall(r"\]\((.*?)\)", project.text(PAGE))
    assert len(links) == 4 and all((project.folder / "result" / link).exists() for link in links)
    lists = project.folder.glob("data/results/**/.gitignore")
    assert [path.read_text().count("!/") for path in lists] == [1, 1]

    project.bench("site")
    project.bench("site")  # A site with a status page is still known for one of ours.
    shown = project.text("site/status.html")
    assert "a|b &lt;f64&gt; $x$" in shown and "❌ Failed" in shown and "✅ Passed" in shown
    for link in re.findall('href="(?!data:)(.*?)"', shown):
        assert (project.folder / "site" / urlsplit(link).path).exists()
    assert 'href="status.html"' in project.text("site/index.html")

    project.bench("status", "--links", "https://example.invalid/blob/main/")
    assert "(https://example.invalid/blob/main/result/far/unit-tests/beta.txt)" in project.text(
        PAGE
    )


def test_tenferros_own_tests_run_in_its_source_and_only_a_pass_is_kept(project):
    repository = project.use_native_standin()
    test = '#[test] fn holds() {{ assert_eq!(NAME, "{}"); }}'.format
    good = repository.commit("good", more=test("good"))[:12]
    bad = repository.commit("bad", more=test("good"))[:12]

    logs = {commit: f"result/lab/unit-tests/{commit}.txt" for commit in (good, bad)}
    project.snakemake("-j1", *logs.values())
    assert "test holds ... ok" in project.text(logs[good])
    assert "test holds ... FAILED" in project.text(logs[bad])
    assert "status: failed" in project.text(logs[bad].replace(".txt", ".yaml"))
    assert str(project.base) not in project.text(logs[bad])
    assert project.planned(*logs.values())[0] == {"unit_tests": 1, "publish_unit_tests": 1}


def test_with_nothing_to_show_the_page_is_refused(project):
    assert "no published comparison" in project.bench("status", status=2).stderr
    assert "give both" in project.bench("status", "alpha", status=2).stderr


def test_a_damaged_run_never_lets_an_older_comparison_pass_for_the_machines_health(project):
    for sides in (("alpha", "beta"), ("beta", "alpha")):
        project.run(
            "tenferro_bench.cli", "compare", *sides, "--suite", "toy/one", "--target", "lab"
        )
    (rows,) = project.folder.glob("data/results/lab/compare/beta..alpha/*/rows.jsonl.gz")
    rows.write_bytes(rows.read_bytes()[:100])
    project.bench("status")
    (line,) = (each for each in project.text("result/status.md").splitlines() if "**lab**" in each)
    assert "healthy" not in line and "damaged" in line

"""The site, on runs that the store's own writers made."""

import html
import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from stored_results import measure, report, tenferro
from support import ROOT, SHIPPED, Repository, add_case, write
from tenferro_bench.catalog.config import EFFORTS
from tenferro_bench.catalog.suites import load_suite
from tenferro_bench.cli import app
from tenferro_bench.model.base import UserError
from tenferro_bench.model.fingerprint import fingerprint
from tenferro_bench.model.manifest import Entry
from tenferro_bench.model.run import Build
from tenferro_bench.model.task import Lane, Subject
from tenferro_bench.pages.site import processes
from tenferro_bench.pages.site.build import build
from tenferro_bench.pages.site.history import History
from tenferro_bench.pages.site.pages import Pages
from tenferro_bench.pages.views.comparison import ComparisonView
from tenferro_bench.pages.views.machines import read_machines
from tenferro_bench.sources import sources
from tenferro_bench.store.manifests import entries_of, find_reports, read_manifest
from tenferro_bench.store.runs import read_for_showing, read_run, write_run

A, B, C = "a" * 40, "b" * 40, "c" * 40


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TENFERRO_BENCH_LOCK", str(tmp_path / "lock"))


class Page(HTMLParser):
    def __init__(self, path="index.html"):
        super().__init__()
        self.path, self.tags, self.links, self._words = Path("site", path), set(), [], []
        self.figures = []
        self.source = self.path.read_text("utf-8")
        self.feed(self.source)
        self.text = " ".join(" ".join(self._words).split())
        self.commands = list(map(html.unescape, re.findall("<pre>(.*?)</pre>", self.source, re.S)))

    def handle_starttag(self, tag, attributes):
        self.figures += [json.loads(value) for name, value in attributes if name == "data-figure"]
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self._words.append(data)


def suite_page(place="lab/toy/one"):
    return Page(f"reports/{place}/index.html")


def case_page(case="add_4", place="lab/toy/one"):
    return Page(f"reports/{place}/{fingerprint(case)}.html")


def site(folder="site", **options):
    return build(Path(folder), **options)


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()}


def front(*arguments):
    with pytest.raises(SystemExit) as stop:
        app.execute(arguments)
    return stop.value.code


def test_the_overview_says_where_tenferro_is_behind_its_fastest_rival():
    ours = measure({4: 3000, 8: 500, 16: 1000}, tenferro(A))
    theirs = measure({4: 1000, 8: 1000, 16: 1000}), measure({4: 2000}, backend="beta")
    report(ours, *theirs)
    report(ours, *theirs, suite="toy/same_rows")
    report(measure({4: 9000}, tenferro(A), host="far"), measure({4: 1000}, host="far"), profile="x")
    site()
    text = Page().text
    assert "Of 3 measurements of latency, tenferro is behind in 1" in suite_page().text
    assert (
        "1 add, on tenferro add_4 3.000 µs 1.000 µs alpha 2.000 µs 3.00 (3.00–3.00) unpaired"
        in text
    )
    assert "1 add, on tenferro add_4 9.000 µs" in text and "Where tenferro leads in latency" in text
    assert any("--cases add_4 --backends alpha,tenferro" in each for each in Page().commands)
    assert "toy/one lab latency 1.14× 1.14–1.14 1 1 1" in text
    assert "A ratio is unpaired unless it says otherwise" in text


def test_a_case_that_is_a_reference_for_another_is_its_rival():
    report(measure({4: 3000}, tenferro(A)), measure({8: 1000}), references={"add_8": "add_4"})
    site()
    assert "add_4 1 thread behind 3.00× 3.00–3.00 3.000 µs tenferro 1.000 µs" in suite_page().text
    assert f"{fingerprint('add_8')}.html?row=alpha+at+1+thread" in case_page().links
    assert "its case takes 3.00× as long" in case_page("add_8").text


def test_a_gap_that_a_slow_core_explains_is_unclear():
    report(measure({4: 1500}, tenferro(A), probe=1600), measure({4: 1000}))
    site()
    assert "behind in 0" in suite_page().text and "unclear 1.50×" in suite_page().text
    assert "No report has a row of tenferro that is clearly" in Page().text


@pytest.mark.parametrize("other", [{"reuses": True}, {"host": "another"}])
def test_no_ratio_joins_allocating_and_reusing_rows_or_two_hosts(other):
    report(measure({4: 3000}, tenferro(A)), measure({4: 1000}, **other))
    site()
    assert not any("×" in page.text for page in (Page(), suite_page(), case_page()))


def test_trials_and_local_reports_do_not_pass_for_published_ones():
    measure({4: 1000}, tenferro(A))
    runs = measure({4: 3000}, tenferro(B)), measure({4: 1000})
    report(*runs, trial=["only some cases were selected"])
    with pytest.raises(UserError, match="only trials; --trials"):
        site()
    site(trials=True)
    assert "3.00×" not in Page().text and "+200" not in Page().text
    for page in (suite_page("trial/lab/toy/one"), case_page(place="trial/lab/toy/one")):
        assert "A trial, not a published result: only some cases" in page.text
    report(*runs, profile="local")
    site()
    assert "local not published" in Page().text
    assert "Not a published result" in case_page(place="local/toy/one").text


@pytest.mark.parametrize("status", ["failed", "unsupported", "unavailable"])
def test_a_row_that_did_not_pass_has_its_reason_and_no_time(status):
    report(measure({4: {"status": status, "reason": "no luck"}}, tenferro(A)))
    site()
    assert "no time in 1 row" in Page().text
    for page in (suite_page(), case_page()):
        assert f"{status} no luck" in page.text and not re.search(r"\d [nµm]?s\b", page.text)


def test_warnings_follow_a_time_to_every_page():
    rounds = [{"batch_ns": [5000, 9000], "wall_ns": 1, "cpu_ns": 1}]
    ours = measure(
        {4: 3000, 8: {"status": "ok", "calls": 1, "rounds": rounds}},
        tenferro(A),
        card={"throttled": ["heat"], "other_processes": 1},
        rows={"least_flops": 10**9},
        peaks={"flops_per_ns": 1, "bytes_per_ns": {1: 1}},
    )
    report(ours, measure({4: 1000, 8: 1000}))
    site()
    marks = ["NOISY", "BEYOND PEAK", "THROTTLED", "SHARED"]
    pages = suite_page(), case_page("add_4"), case_page("add_8")
    shown = [[mark for mark in marks if mark in page.text] for page in pages]
    assert shown == [marks, marks[1:], marks[:1]]


def test_a_case_has_its_samples_and_its_other_sizes():
    report(measure({4: 1000, 8: 2000, 64: 8000}, tenferro(A)))
    site()
    samples, scaling = (figure["data"][0] for figure in case_page().figures)
    assert len(samples["y"]) == 15 and "1.010 µs" in samples["text"]
    assert scaling["y"] == [1e-6, 2e-6, 8e-6] and scaling["text"][-1] == "tenferro, 64: 8.000 µs"


@pytest.mark.parametrize(
    "earlier",
    [
        {"times": {8: 1000}},
        {"samples": 3},
        {"host": "another"},
        {"build": tenferro(A, features=["blas-mkl"])},
        {"build": tenferro(A, optimised=False)},
        {"build": None},
    ],
    ids=["shape", "effort", "host", "features", "unoptimised", "library"],
)
def test_fault_12_history_never_joins_unlike_rows(earlier):
    run = measure(**{"times": {4: 1000}, "build": tenferro(A)} | earlier)
    report(run, ids={8: "add_4"}, trial=["it is old"])
    report(measure({4: 3000}, tenferro(B)))
    site()
    assert "Only one version has been measured" in case_page().text


def test_a_history_goes_on_from_a_committed_run_after_the_harness_has_changed():
    # 0.1.0 stored this run.
    name = "amd-cpu/cpu/small_work/20261225T184739268Z-tenferro-t1-309b035600fec26d"
    shutil.copytree(ROOT / "data/results" / name, Path("data/results", name))
    first, case = read_for_showing(name), load_suite("cpu/small_work", SHIPPED).cases[0]
    task = case.task(EFFORTS["standard"])
    alike = (row for row in first.rows.values() if row.task.benchmark_key() == task.benchmark_key())
    old = Entry(case.listing, "tenferro", 1, next(alike), first.run, name)
    lane = Lane(subject=Subject(core="refactored"), host=old.run.host.key, threads=old.threads)
    row = old.row.model_copy(update={"task": task, "key": lane.row_key(task)})
    assert row.key.workload != old.row.key.workload
    build = Build(**tenferro(release="0.10.0", origin="release"))
    changes = {"build": build, "env": dict(reversed(old.run.env.items()))}
    del changes["env"]["PJRT_NPROC"]
    stored = write_run(old.run.model_copy(update=changes), lane, [row])
    series = History().of(replace(old, row=row, run=stored.run))
    assert [point.version for point in series.points] == ["0.9.0", "0.10.0"]


def test_another_librarys_history_survives_its_workers_refactoring_and_new_pins():
    for version, environment in [("1", "faer-aaaa"), ("2", "faer-bbbb"), ("2", "faer-cccc")]:
        worker = {"protocol": 1, "library": "faer", "version": version}
        last = measure({4: 1000}, worker=worker, environment=environment)
    measure({4: 9000}, worker=worker, environment="faer-unoptimised-dddd")
    report(last)
    (entry,) = entries_of(read_manifest(Path("result/lab/toy/one.json")))
    assert [(p.version, p.run.environment) for p in History().of(entry).points] == [
        ("1", "faer-aaaa"),
        ("2", "faer-cccc"),
    ]


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ({"build": tenferro(A)}, {"build": tenferro(B)}),
        (
            {"build": tenferro(B) | {"source": {"origin": "", "commit": B, "committed": 1}}},
            {
                "build": tenferro(A)
                | {"source": {"origin": "", "commit": A, "committed": 2, "depth": 1}}
            },
        ),
        (
            {"worker": {"protocol": 1, "library": "w", "version": "2.9.1"}},
            {"worker": {"protocol": 1, "library": "w", "version": "2.10.0+cpu"}},
        ),
    ],
    ids=["commits", "a shallow clone", "an outside library"],
)
def test_a_history_is_in_the_librarys_order_whichever_was_measured_first(older, newer):
    report(measure({4: 5000}, **newer))
    measure({4: 1000}, **older)
    site()
    assert "suspected step +400.0%" in case_page().text


def test_no_step_is_claimed_where_the_order_is_not_known():
    measure({4: 5000}, tenferro(B) | {"source": {"origin": "", "commit": B}})
    measure({4: 3000}, tenferro(release="0.9.0", origin="release"))
    report(measure({4: 1000}, tenferro(A)))
    site()
    assert "All 3 versions" in case_page().text and "suspected step" not in Page().text


def test_a_step_passes_over_failed_commits_and_uncommitted_edits():
    measure({4: 1000}, tenferro(A))
    measure({4: 9000}, tenferro(A, edits="e" * 40))
    measure({4: {"status": "failed", "reason": "wrong sum"}}, tenferro(B))
    report(measure({4: 2000}, tenferro(C)), ids={4: "renamed"})
    site()
    text = case_page("renamed").text
    assert re.findall(r"suspected step (\S+) from (\w+) to (\w+)", text) == [
        ("+100.0%", A[:8], C[:8])
    ]
    assert "not published: uncommitted edits" in text and "failed wrong sum" in text
    assert "renamed 1 thread +100.0%" in Page().text and "suspected step" in suite_page().text


def test_releases_stand_by_their_numbers_and_are_bisected_by_their_tags():
    report(measure({4: 1000}, tenferro(release="0.10.0", origin="release")))
    measure({4: 2000}, tenferro(release="0.9.0", origin="release"))
    site()
    assert "suspected step -50.0%" in case_page().text
    compare, bisect, _ = (each.split()[1:4] for each in case_page().commands[-3:])
    assert compare == ["compare", "0.9.0", "0.10.0"] and bisect[2].endswith('"@v0.10.0')


def test_a_step_on_a_cluster_is_compared_there():
    for commit, ns in ((A, 1000), (B, 2000)):
        report(measure({4: ns}, tenferro(commit, features=["cuda", "native"]), slurm_job="7"))
    site()
    command = case_page().commands[-1]
    assert "--target lab --features native --slurm --suite" in command


def test_the_offered_commands_work_when_pasted(project, monkeypatch):
    odd = "-it's [a], $HOME\n*"
    project.suite("one", [add_case(4, odd), add_case(8)], ["tenferro"])
    project.config["declared_backends"]["tenferro"] = {}
    project.configure()
    repository = Repository(project.base / "tenferro rs")
    commits = repository.first, repository.commit("second")
    monkeypatch.chdir(project.folder)
    for commit, ns in zip(commits, (1000, 2000), strict=True):
        source = sources.resolve(f"{repository.folder}@{commit}").source
        report(measure({4: ns}, tenferro() | {"source": source}), ids={4: odd})
    site()
    repository.commit("third")
    *others, compare, bisect, explain = case_page(odd).commands
    assert [each.split()[1] for each in others] == ["run", "compare", "bisect", "explain"]

    program = project.base / "bin/tenferro-bench"
    write(program, f'#!/bin/sh\nexec "{sys.executable}" -m tenferro_bench.cli "$@" -n\n')
    program.chmod(0o755)
    project.env["PATH"] = f"{program.parent}:{project.env['PATH']}"
    project.env["TENFERRO_RS"] = str(repository.folder)
    planned = subprocess.run(compare, shell=True, env=project.env, capture_output=True, text=True)
    assert planned.returncode == 0, planned.stderr
    assert f"lab/compare/{commits[0][:12]}..{commits[1][:12]}/toy/one.md" in planned.stdout

    again = subprocess.run(bisect, shell=True, env=project.env, capture_output=True, text=True)
    assert again.returncode == 0, again.stderr
    assert planned.stdout.splitlines()[-1] in again.stdout + again.stderr
    for command in (*others, explain):
        printed = f"printf '%s\\0' {command.removeprefix('tenferro-bench')}"
        words = subprocess.check_output(printed, shell=True, env=project.env, text=True)
        project.bench(*words.split("\0")[:-1], "-n")


def test_faults_10_and_11_any_id_has_its_page_and_stays_text():
    markup = '</script><blink title="x">&amp; {{ 1 }}'
    ids = ["a/b", "a_b", "A_b", "../../up", "index", "x" * 300 + "1", "x" * 300 + "2", markup]
    lengths = dict(enumerate(ids, 1))
    measure(dict.fromkeys(lengths, 1000), tenferro(A))
    failed = measure({1: {"status": "failed", "reason": markup}}, backend="beta")
    ours = measure(dict.fromkeys(lengths, 3000), tenferro(B))
    report(ours, measure(dict.fromkeys(lengths, 1000)), failed, ids=lengths)
    site()
    assert all(case_page(each).text.startswith(each) for each in ids)
    assert markup in Page().text and f"failed {markup}" in suite_page().text
    for page in (Page(path.relative_to("site")) for path in Path("site").rglob("*.html")):
        assert "blink" not in page.tags
        for link in set(page.links) - {"data:,"}:
            target = (page.path.parent / unquote(urlsplit(link).path or page.path.name)).resolve()
            assert target.is_file() and target.is_relative_to(Path("site").resolve()), link


def test_a_stored_comparison_has_its_verdicts():
    place = "amd-cpu/compare/0.7.1..0.9.0"
    for area in ("result", "data/results"):
        shutil.copytree(ROOT / area / place, Path(area, place))
    assert site() == []
    tally = re.search(
        r"\*\*(\d+ slower.*?)\.\*\*", Path(f"result/{place}/cpu/small_work.md").read_text()
    )
    page = suite_page(f"{place}/cpu/small_work")
    assert all(
        tally[1] in each.text.replace(" ,", ",") for each in (Page("comparisons.html"), page)
    )
    assert page.source.count('"tag slower"') == int(tally[1].split()[0])
    case, change = re.search(r"Backend (\S+) 2 threads (\+[\d.]+%) \+", page.text).groups()
    own = case_page(case, "amd-cpu/cpu/small_work")
    assert f"../../../../cpu/small_work/{own.path.name}?row=" in page.source and change in own.text
    assert [each.split()[1] for each in own.commands] == ["run", "compare", "bisect", "explain"] * 2
    for link in re.findall(
        r"\]\((?!#|http)(.*?)\)", (copy := page.path.parent).with_suffix(".md").read_text("utf-8")
    ):
        assert (copy.parent / link).is_file()
    assert "regressed amd-cpu" in Page("status.html").text
    before = contents("site")
    assert site() == [] and contents("site") == before  # This time from what it kept.
    run = ComparisonView.read(Path(f"result/{place}/cpu/small_work.json")).comparison.run_name
    Path("data/results", run, "rows.jsonl.gz").write_bytes(b"")
    assert len(site()) == 1


def test_damage_is_named_and_costs_only_its_own_rows(capsys):
    old, theirs = measure({4: 1000}, tenferro(A)), measure({4: 1000})
    report(measure({4: 3000}, tenferro(B)), theirs)
    write(Path("data/results", old.name, "rows.jsonl.gz"), "cut short")
    shutil.rmtree(Path("data/results", theirs.name))
    write(Path("result/lab/toy/two.json"), "{")
    assert front("site") == 0
    out, err = capsys.readouterr()
    assert out == "site/index.html\n" and err.count("it is skipped") == 3
    assert all(name in err and name in Page().text for name in (old.name, theirs.name, "two.json"))
    assert "3.000 µs" in suite_page().text and "Left out: 1 row" in suite_page().text


def test_another_process_in_another_folder_gives_the_same_bytes():
    measure({4: 1000, 8: 1000}, tenferro(A))
    report(measure({4: 3000, 8: 4000}, tenferro(B)), measure({4: 1000, 8: 1000}))
    site()
    for area in ("result", "data"):
        shutil.copytree(area, Path("clone", area))
    subprocess.run(
        [sys.executable, "-m", "tenferro_bench.cli", "site", "www"], cwd="clone", check=True
    )
    assert contents("clone/www") == contents("site")


def test_a_site_is_replaced_whole_or_not_at_all(monkeypatch):
    report(measure({4: 1000}))
    site()
    before = contents("site")
    report(measure({8: 1000}))
    with monkeypatch.context() as patch:
        patch.setattr(Pages, "write", lambda *_, **__: Path("/dev/null/full").touch())
        with pytest.raises(NotADirectoryError):
            site()
    assert contents("site") == before and not list(Path().glob(".draft-*"))
    site()
    assert case_page("add_8") and not list(Path("site").rglob(f"{fingerprint('add_4')}*"))


def test_only_a_site_of_ours_is_ever_deleted():
    with pytest.raises(UserError, match="no report"):
        site()
    report(measure({4: 1000}))
    site()
    for path in ("mine/index.html", "site/.git/HEAD"):
        write(Path(path), "precious")
    before = contents(".")
    for folder in ("mine", "mine/index.html", "site", "result", "."):
        with pytest.raises(UserError, match="name another"):
            site(folder)
    assert contents(".") == before


def test_several_processes_write_the_same_site_as_one(monkeypatch):
    for commit, ns in ((A, 1000), (B, 2000)):
        ours = measure({4: ns, 8: 500, 16: ns}, tenferro(commit))
    report(ours, measure({4: 1000, 8: 1000, 16: 1000}))
    site("alone")
    monkeypatch.setattr(processes, "_WORTH_PROCESSES", 0)
    site("shared")
    assert contents("shared") == contents("alone")


def test_the_overview_has_the_counts_of_each_suites_page():
    runs = measure({4: 3000}, tenferro(A)), measure({4: 1000})
    for suite in ("toy/borrower", "toy/one"):
        report(*runs, suite=suite)
    site()
    assert "toy/borrower lab latency 3.00× 3.00–3.00 1 0 0" in Page().text
    assert "behind in 1" in suite_page("lab/toy/borrower").text
    assert "toy/one lab latency 3.00× 3.00–3.00 1 0 0" in Page().text


def test_report_ranks_the_gaps_with_no_build_and_publishes_no_private_one():
    times = {100 + n: 10**6 * n for n in range(1, 9)}
    runs = measure(times, tenferro(A)), measure(dict.fromkeys(times, 10**6))
    for suite in ("toy/borrower", "toy/one"):
        report(*runs, suite=suite, named={n: f"op{n}" for n in times})
    private = measure({40: 99 * 10**6}, tenferro(B)), measure({40: 10**6})
    report(*private, profile="local")
    report(*private, trial=["only some cases were selected"])
    assert front("report") == 0
    page = Path("result/gaps.md").read_text("utf-8")
    assert re.findall(r"\| op(\d+), on ", page) == ["108", "107", "106", "105", "104"]
    assert "local" not in page and "99.00" not in page
    assert Path("result/lab/gaps.csv").read_text("utf-8").count(",toy/one,") == 7
    assert "99.00 ms" in Path("result/local/gaps.md").read_text("utf-8")

    assert front("report", "toy/borrower") == 0
    assert Path("result/gaps.md").read_text("utf-8") == page


def test_every_case_says_what_was_timed_and_an_empty_cell_says_why():
    jax = {"protocol": 1, "library": "jax", "version": "1"}
    report(measure({4: 3000, 8: 1000}, tenferro(A)), measure({4: 1000}, worker=jax))
    site()
    text = case_page().text
    assert (
        "add() on 2 inputs of f64[4]" in text
        and "alpha Inside the clock: Calling the compiled" in text
    )
    assert "tenferro Inside the clock: The direct call" in text
    assert "no ratio: eager and compiled calls are not ranked" in suite_page().text
    assert "no ratio: no other library runs it" in suite_page().text


def test_a_reused_output_is_not_called_new():
    report(measure({4: 1000}, tenferro(A), reuses=True))
    site()
    assert "made beforehand" in case_page().text and "new output" not in case_page().text


def test_a_reason_that_many_rows_give_is_told_once():
    row = {"status": "unsupported", "reason": "this library has no <such> operation, " * 3}
    report(measure(dict.fromkeys(range(1, 6), row)))
    site()
    text = suite_page().text
    assert text.count(row["reason"]) == 1 and text.count("unsupported note 1") == 5


def test_a_verdict_from_another_host_says_so():
    place = "amd-cpu/compare/0.7.1..0.9.0"
    for area in ("result", "data/results"):
        shutil.copytree(ROOT / area / place, Path(area, place))
    view = ComparisonView.read(Path(f"result/{place}/cpu/small_work.json"))
    case, host = view.verdicts[0].case, view.comparison.run.runs[0].host
    for key in (host.key, "another"):
        run = measure({4: 1000}, host=key)
        report(run, ids={4: case}, profile="amd-cpu", suite="cpu/small_work")
        site()
        text = case_page(case, "amd-cpu/cpu/small_work").text
        assert (f"from another host: {host.cpu}" in text) == (key != host.key)


def test_the_status_names_what_only_another_host_compared():
    place = "amd-cpu/compare/0.7.1..0.9.0"
    for area in ("result", "data/results"):
        shutil.copytree(ROOT / area / place, Path(area, place))
    (machine,) = read_machines(find_reports("compare"), [])
    assert [each.spec.suites for each in machine.comparisons] == [("cpu/small_work",)]
    assert re.search(r"another host compared it: .* had \d+ slower", machine.remarks[-1])


def test_a_raw_run_on_the_site_has_no_private_row_and_no_private_field():
    stored = measure({4: 1000, 12345: 1000}, env={"TOKEN": "a secret"})
    report(replace(stored, rows=dict([*stored.rows.items()][:1])))
    site()
    copy = read_run(stored.name, Path("site/runs"))
    assert len(copy.rows) == 1 and copy.run.env["TOKEN"].startswith("hidden-")
    assert f"../../../../runs/{stored.name}/rows.jsonl.gz" in case_page().links


@pytest.mark.parametrize("other", ["h", "another"])
def test_two_profiles_of_one_host_say_so(other):
    for profile, host in (("lab", "h"), ("desk", other)):
        report(measure({4: 1000}, host=host), profile=profile)
    site()
    said = "desk and lab were measured on one host" in Path("site/index.html").read_text()
    assert said == (other == "h")

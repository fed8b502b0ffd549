"""`watch`, on a stand-in crate that cargo really builds."""

import re
import shutil
import subprocess
import time
from contextlib import chdir
from dataclasses import replace
from datetime import datetime, timedelta

import pytest
import yaml

from bench_workspace import Workspace, bench_of
from support import SHORT_BATCHES, TESTS, add_case, git, wait_until, write
from tenferro_bench.bisection.comparer import Comparer
from tenferro_bench.build.profilers import Inferno
from tenferro_bench.explanation import explain
from tenferro_bench.model.base import Unavailable
from tenferro_bench.model.watch import Watch
from tenferro_bench.pages.reports import summaries
from tenferro_bench.store.watches import find_watches, read_watch, write_watch
from tenferro_bench.workflow.rules import explain as explanations

BROKEN = 'compile_error!("no such thing");'
WATCH = ["watch", "--suite", "toy/one", "--target", "lab"]


@pytest.fixture
def no_profiler(monkeypatch):
    """test_explain.py has a night with the real ones."""

    def refuse(*_):
        raise Unavailable("this test has no profiler")

    monkeypatch.setattr(explain, "_Row", refuse)
    monkeypatch.setattr(explanations, "valgrind_to_install", lambda: None)
    monkeypatch.setattr(Inferno, "installed", True)


@pytest.fixture
def repository(project, no_profiler):
    repository = project.use_native_standin()
    project.configure(tenferro=repository.folder.as_uri(), watch={"branch": "main"})
    return repository


def night(project, *more, status=0):
    """The titles of the regressions that it reported as new."""
    paths = project.bench(*WATCH, *more, status=status).stdout.splitlines()
    return [project.text(path).partition("\n")[0] for path in paths if "/watch/" in path]


def record(project):
    (path,) = project.folder.glob("result/**/watch/*.yaml")
    return yaml.safe_load(path.read_bytes())


def states(project):
    return [(each["kind"], each["state"]) for each in record(project)["regressions"]]


def health(project):
    return re.search(r"\*\*lab\*\* is \*\*(\w+)", project.text("result/status.md"))[1]


@pytest.mark.slow
def test_thirty_nights_report_each_regression_once_and_rightly(project, repository):
    project.suite(
        "one", [add_case(n) for n in (4, 8, 16, 32)], ["tenferro"], sections=SHORT_BATCHES
    )
    git(repository.folder, "tag", "v1")
    slow, reported, culprits = {}, {}, {}
    for number in range(1, 31):
        repository.commit(f"before {number}", others=slow)
        slow |= {5: {4: 30}, 12: {8: 10}, 18: {4: 0}}.get(number, {})
        slow[16] = max(0, number - 8)
        more = BROKEN if number == 22 else ""
        culprits[number] = repository.commit(f"night {number}", others=slow, more=more)[:12]
        repository.commit(f"after {number}", others=slow, more=more)
        done = project.run("tenferro_bench.cli", *WATCH)
        new = [project.text(path) for path in done.stdout.splitlines() if "/watch/" in path]
        assert done.returncode == len(new) <= 1, done.stderr
        if new:
            reported[number] = new[0].partition("\n")[0]
        assert (("slowdown", "mended") in states(project)) == (number >= 18)

    (crept,) = reported.keys() - {5, 12, 22}
    assert 9 < crept < 15 and "in add_16" in reported[crept]
    assert re.fullmatch(
        rf"# Slowdown of .(29|30).* in add_4, with {culprits[5]} night 5", reported[5]
    )
    assert re.fullmatch(
        rf"# Slowdown of .(9|10).* in add_8, with {culprits[12]} night 12", reported[12]
    )
    assert reported[22] == f"# Failure of add_4 and 3 more cases, with {culprits[22]} night 22"
    expected = [
        ("creep", "open"),
        ("failure", "mended"),
        ("slowdown", "mended"),
        ("slowdown", "open"),
    ]
    assert sorted(states(project)) == expected
    (creep,) = (each for each in record(project)["regressions"] if each["kind"] == "creep")
    assert creep["changes"][0]["now"] == pytest.approx(1.22, abs=0.02)


def test_two_slowdowns_of_one_night_are_told_apart_and_listed_until_mended(project, repository):
    assert night(project) == [] and health(project) == "healthy"
    first = repository.commit("one <b>@all", others={4: 30})
    repository.commit("unbuildable", others={4: 30}, more=BROKEN)
    second = repository.commit("two", others={4: 30}, slowdown=60)
    smaller, larger = night(project, status=1)
    assert "add_8" in larger and f"one of 2 commits, at the latest {second[:12]} two" in larger
    assert f"in add_4, with {first[:12]} one &lt;b>@<!---->all" in smaller
    (text,) = project.folder.glob("result/lab/watch/*/1.md")
    assert "this test has no profiler" in (text := text.read_text("utf-8"))
    assert f"@{repository.first[:12]} " in text and "--suite toy/one --cases add_4" in text
    assert health(project) == "regressed" and project.text("result/status.md").count("**new**") == 2

    stored, built = project.stored(), project.compiled()
    assert built and night(project) == [] and (project.stored(), project.compiled()) == (stored, [])
    repository.commit("mend", slowdown=60)
    assert night(project) == [] and states(project) == [
        ("slowdown", "mended"),
        ("slowdown", "open"),
    ]
    assert all(word in project.text("site/status.html") for word in (">lasting<", ">mended<"))
    project.configure(accepted_slowdowns=[{"cases": "add_8", "up_to": 70, "reason": "It is safer"}])
    assert night(project) == [] and health(project) == "healthy"
    project.configure(accepted_slowdowns=[{"cases": "add_8", "up_to": 70, "reason": "Reworded"}])
    repository.commit("again", slowdown=150)
    assert "again" in night(project, status=1)[0] and health(project) == "regressed"
    assert states(project)[-1] == ("slowdown", "open")


def test_creep_is_found_against_the_last_tag_and_reported_once(project, repository):
    git(repository.folder, "tag", "v1")
    project.configure(threshold=10)
    for number, status in enumerate([0, 1, 0], 1):
        repository.commit(f"night {number}", slowdown=7 * number)
        titles = night(project, status=status)
        assert all(f"no single commit from {repository.first[:12]}" in each for each in titles)
    assert states(project) == [("creep", "open")]


def test_a_broken_head_is_reported_once_and_the_next_is_judged_from_before_it(project, repository):
    night(project)
    broken = repository.commit("broken", more=BROKEN)
    repository.commit("still", more=BROKEN)
    assert night(project, status=1) == [
        f"# Failure of add_4 and 1 more case, with {broken[:12]} broken"
    ]
    assert night(project) == [] and health(project) == "regressed"
    repository.commit("builds", slowdown=30)
    assert "one of 3 commits" in night(project, status=1)[0]
    assert states(project) == [("failure", "mended"), ("slowdown", "open")]


def test_a_first_night_that_fails_keeps_its_reference(project, repository, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    project.suite("one", [add_case(4)], ["tenferro"], sections=SHORT_BATCHES)
    repository.commit("guilty", others={4: 100})
    with monkeypatch.context() as patch:
        patch.setattr(Comparer, "view", full_disk)
        night(project, status=3)
    repository.commit("docs", others={4: 100})
    (title,) = night(project, status=1)
    assert list(record(project)["regressions"][0]["suspects"].values()) == ["guilty"], title


def test_a_force_push_neither_repeats_a_slowdown_nor_keeps_one_that_is_gone(project, repository):
    night(project)
    repository.commit("slow", slowdown=30)
    night(project, status=1)
    git(repository.folder, "commit", "--amend", "--message", "reworded")
    shutil.rmtree(project.base / "cache/clones")
    assert night(project) == []
    assert list(record(project)["regressions"][0]["suspects"].values()) == ["reworded"]
    git(repository.folder, "reset", "--hard", repository.first)
    assert night(project) == [] and states(project) == [("slowdown", "mended")]


def test_a_released_record_goes_on_with_its_regressions_and_their_numbers(project, repository):
    """The sample is a real record of these commits, which have other names at each run."""
    url = "https://example.invalid/tenferro"
    write(project.base / "gitconfig", f'[url "{repository.folder}"]\ninsteadOf = {url}\n')
    project.env["GIT_CONFIG_GLOBAL"] = str(project.base / "gitconfig")
    project.configure(tenferro=url)
    commits = [repository.first, repository.commit("one", others={4: 30})]
    commits.append(repository.commit("two", others={4: 30, 8: 50}))
    shutil.copytree(TESTS / "samples/watch1", project.folder, dirs_exist_ok=True)
    with chdir(project.folder):
        (stored,) = map(read_watch, find_watches())
        text = stored.watch.model_dump_json()
        for old, new in zip(stored.watch.judged[-3:], commits, strict=True):
            text = text.replace(old, new)
        write_watch(replace(stored, watch=Watch.model_validate_json(text)))

    repository.commit("idle", others={4: 30, 8: 50})
    assert night(project) == [] and health(project) == "regressed"
    repository.commit("three", others={4: 100})
    (title,) = night(project, status=1)
    assert "in add_4" in title and title.endswith("three")
    found = [
        (e["number"], e["state"], *e["suspects"].values()) for e in record(project)["regressions"]
    ]
    assert found == [(1, "open", "one"), (2, "mended", "two"), (3, "open", "three")]


def test_with_no_network_the_page_says_so_and_how_old_the_last_good_pass_is(
    project, repository, monkeypatch
):
    away = repository.folder.rename(project.base / "away")
    night(project, status=3)
    assert health(project) == "unknown" and "No pass has finished" in project.text(
        "site/status.html"
    )
    away.rename(repository.folder)
    night(project)
    repository.folder.rename(away)

    class Later(datetime):
        now = staticmethod(lambda zone: datetime.now(zone) + timedelta(days=11))

    monkeypatch.setattr(summaries, "datetime", Later)
    night(project, status=3)
    assert health(project) == "stale" and "11 days before" in project.text("result/status.md")
    for page in ("result/status.md", "site/status.html"):
        assert "did not finish: cannot fetch" in project.text(page)
        assert str(project.base) not in project.text(page)


def test_the_budget_ends_a_build_and_the_next_night_goes_on(project, repository):
    hold = project.base / "hold"
    write(hold, "")
    script = (
        f'fn main() {{ while std::fs::exists("{hold}").unwrap() {{ std::thread::yield_now() }} }}'
    )
    write(repository.folder / "crates/cpu/build.rs", script)
    slow = repository.commit("slow", slowdown=30)
    started = time.monotonic()
    project.finish(project.start("tenferro_bench.cli", *WATCH, "--budget", 3), status=3)
    assert time.monotonic() - started < 60 and "time was up" in project.text("result/status.md")
    hold.unlink()
    head = repository.commit("later", slowdown=30)
    assert slow[:12] in night(project, status=1)[0]
    assert record(project)["judged"] == [slow, head]


def test_after_a_kill_two_watches_at_once_report_it_once(project, repository):
    night(project)
    repository.commit("slow", slowdown=30)
    killed = project.start("tenferro_bench.cli", *WATCH)
    wait_until(lambda: record(project)["regressions"])
    killed.kill()
    killed.communicate()
    assert "did not finish: it was stopped" in project.text("result/status.md")
    both = [project.start("tenferro_bench.cli", *WATCH) for _ in range(2)]
    said = "".join(each.communicate(timeout=120)[0] for each in both)
    assert sorted(each.returncode for each in both) == [0, 1] and said.count("/watch/") == 1
    assert states(project) == [("slowdown", "open")]


def test_it_watches_benches_and_a_trial_stays_out_of_the_published_results(project, no_profiler):
    workspace = Workspace(project)
    workspace.write_bench("spin", bench_of(work="spinner::work()", private="spinner::work()"))
    workspace.commit()
    workspace.set_cost(20)
    slow = workspace.commit("slow")
    paths = workspace.run("watch", "--cases", "work", "--target", "lab", status=1).stdout.split()
    assert f"in work, with {slow[:12]} slow" in project.text(paths[-1])
    assert "--bench spinner/spin --cases work" in project.text(paths[-1])
    assert not (project.folder / "result/lab").exists()
    assert "Slowdown" not in project.text("site/index.html") and "work" in project.text(
        "site/status.html"
    )


def test_a_typo_a_release_and_a_damaged_record_are_refused_by_name(project, repository):
    assert "needs a repository" in project.bench(*WATCH, "--repo", "0.9.0", status=2).stderr
    assert "name a suite" in project.bench("watch", status=2).stderr
    for typo in (["--suite", "toy/typo"], ["--branch", "typo"]):
        assert "typo" in project.bench(*WATCH, *typo, status=2).stderr
        assert not list(project.folder.glob("result/**/*.*"))
    night(project)
    (path,) = project.folder.glob("result/lab/watch/*.yaml")
    write(path, path.read_text("utf-8").replace("main", "other"))
    assert f"{path.name} is damaged" in project.bench(*WATCH, status=2).stderr


def test_the_cache_keeps_to_its_limit_and_no_raw_run_is_lost(project, repository):
    def size():
        return int(subprocess.check_output(["du", "-sk", project.base / "cache"]).split()[0]) << 10

    repository.commit("second")
    night(project)
    limit = size() * 1.05
    project.configure(cache_gib=limit / 2**30)
    for number in range(3):
        stored = project.stored()
        repository.commit(f"night {number}")
        night(project)
        assert size() < 1.1 * limit and stored.items() < project.stored().items()
    assert len(list(project.base.glob("cache/builds/*/worker"))) < 5


def test_a_breached_limit_on_allocations_is_announced_and_lasts(project, no_profiler):
    workspace = Workspace(project)
    project.configure(allocation_limit=0, threshold=500)
    workspace.write_bench("spin", bench_of(work="spinner::boxes()"))
    for count in (0, 0, 3):
        boxes = f"for _ in 0..{count} {{ std::hint::black_box(Box::new(1u8)); }} work()"
        workspace.set_cost(10, f"pub fn boxes() {{ {boxes} }}")
        workspace.append(workspace.folder / "notes", "x")
        guilty = workspace.commit()
    page = workspace.run("watch", "--target", "lab", status=1).stdout.split()[-1]
    assert f"3 more allocations per call in work, with {guilty[:12]}" in project.text(page)
    write(project.folder / "site/CNAME", "example.org")
    workspace.append(workspace.folder / "notes", "x")
    workspace.commit()
    workspace.run("watch", "--target", "lab")
    assert health(project) == "regressed" and project.text("site/CNAME") == "example.org"


def test_a_slowdown_that_only_a_later_bench_shows_is_blamed_on_its_own_commit(project, no_profiler):
    workspace, commits = Workspace(project), []
    for size, large in ((1, 10), (1, 30), (1000, 30)):
        workspace.write_bench("spin", bench_of(sort=f"spinner::sort({size})"))
        workspace.set_cost(
            10, f"pub fn sort(n: u64) {{ spin(if n > 9 {{ {large} }} else {{ 10 }}) }}"
        )
        commits.append(workspace.commit())
    page = workspace.run("watch", "--anchor", commits[0], status=1).stdout.split()[-1]
    assert f"in sort, with {commits[1][:12]}" in project.text(page)

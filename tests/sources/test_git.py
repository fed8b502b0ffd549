"""Whatever git resolves works, and where git refuses, the user sees why."""

import subprocess

import pytest

from support import git, write
from tenferro_bench.catalog.config import load_config
from tenferro_bench.model.base import UserError
from tenferro_bench.selection.backends import resolve_once
from tenferro_bench.selection.sides import side_of, sides_of_range
from tenferro_bench.sources import sources
from tenferro_bench.sources.history import commits_between


def repository(folder, *names):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "--quiet", "--initial-branch", "main")
    return [commit(folder, name) for name in names]


def commit(folder, name):
    write(folder / f"{name}.txt", name)
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--allow-empty-message", "--message", name)
    return git(folder, "rev-parse", "HEAD")


@pytest.fixture
def repo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TENFERRO_BENCH_CACHE", str(tmp_path / "cache"))
    resolve_once.cache_clear()
    return tmp_path / "my repo"


def commit_of(text, repo):
    return resolve_once(
        side_of(text, load_config([], {"tenferro": str(repo)})).source
    ).source.commit


@pytest.mark.parametrize(
    "name",
    ["simd+fma", "fix/a@b", "v1.2.3", "docs", "é#1,2", "release/0.9", "1a2b3c4d5e6f+1a2b3c4d"],
)
def test_any_branchs_name_is_a_side(repo, name):
    first, _ = repository(repo, "one", "two")
    (repo.parent / "docs").mkdir()
    git(repo, "branch", name, first)
    assert commit_of(name, repo) == first


@pytest.mark.parametrize("revision", ["@~", "HEAD@{1}", ":/one", "main^{/one}", "main^1"])
def test_any_of_gits_spellings_is_a_side(repo, revision):
    first, _ = repository(repo, "one", "two")
    assert commit_of(revision, repo) == first


def test_a_range_is_two_sides_and_three_dots_start_where_they_part(repo):
    first, second = repository(repo, "one", "two")
    git(repo, "checkout", "--quiet", "-b", "v1.x", first)
    third, config = commit(repo, "three"), load_config([], {"tenferro": str(repo)})
    for text, ends in [
        ("main..v1.x", [second, third]),
        ("main...", [first, third]),
        (f"../{repo.parent.name}/{repo.name}@main...v1.x", [first, third]),
    ]:
        assert [commit_of(side, repo) for side in sides_of_range(text, config)] == ends
    with pytest.raises(UserError, match="give two sides"):
        sides_of_range("../elsewhere", config)


def test_real_ambiguity_and_a_missing_revision_are_explained(repo):
    first, _ = repository(repo, "one", "two")
    repository(repo.parent / "fork", "other")
    git(repo, "tag", "main", first)
    git(repo, "branch", "fork", first)
    git(repo, "update-ref", "refs/remotes/origin/theirs", first)
    for text, message in [
        ("main~0", "write tags/main or heads/main"),
        ("fork", "both a checkout and a revision"),
        ("theirs", "did you mean origin/theirs"),
        ("HEAD:one.txt", "expected commit type"),
        ("HEAD@{upstream}", "no upstream configured"),
    ]:
        with pytest.raises(UserError, match=message):
            commit_of(text, repo)


def test_gits_refusal_of_a_checkout_is_shown_with_its_mend(repo, monkeypatch):
    repository(repo, "one")
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", "/dev/null")
    monkeypatch.setenv("GIT_CONFIG_SYSTEM", "/dev/null")
    with pytest.raises(UserError, match=r"safe\.directory"):
        sources.resolve(str(repo))


def history(repo, older, newer):
    return list(commits_between(*(sources.resolve(f"{repo}@{r}") for r in (older, newer))).values())


def test_a_history_may_start_on_a_merged_branch_and_else_says_why_there_is_none(repo):
    (first,) = repository(repo, "one")
    git(repo, "checkout", "--quiet", "-b", "side")
    commit(repo, "two")
    git(repo, "checkout", "--quiet", "main")
    commit(repo, "three")
    with pytest.raises(UserError, match=f"start from {first[:12]}"):
        history(repo, "side", "main")
    git(repo, "merge", "--quiet", "--no-ff", "side", "--message", "merge")
    commit(repo, "")
    assert history(repo, "side", "main") == ["merge", ""]
    git(repo.parent, "clone", "--quiet", "--depth=1", "--no-single-branch", repo.as_uri(), "cut")
    for older in ("origin/side", "HEAD~3"):
        with pytest.raises(UserError, match="git fetch --unshallow"):
            history(repo.parent / "cut", older, "main")
    git(repo.parent, "clone", "--quiet", "--bare", repo, "bare")
    assert sources.resolve(str(repo.parent / "bare")).source.edits is None


def exported(text, folder):
    sources.resolve(text).tree().export(folder)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*.txt")}


def test_submodules_are_exported_with_their_edits_at_any_depth_and_from_a_url(repo, capsys):
    def add(parent, name, path):
        git(parent, "-c", "protocol.file.allow=always", "submodule", "add", f"../{name}", path)
        commit(parent, f"has {name}")

    for name in ("inner", "outer", repo.name):
        repository(repo.parent / name, "own", name)
    add(repo.parent / "outer", "inner", "in side")
    add(repo, "outer", "src/kernels")
    out, deep = repo.parent / "out", "src/kernels/in side/own.txt"
    assert deep not in exported(str(repo), out)
    assert "git submodule update --init --recursive" in capsys.readouterr().err

    git(repo, "-c", "protocol.file.allow=always", "submodule", "update", "--init", "--recursive")
    assert sources.resolve(str(repo)).source.edits is None
    write(repo / deep, "edited")
    objects = subprocess.check_output(["find", repo / ".git", "-type", "f"])
    assert sources.resolve(str(repo)).source.edits
    for text, content in [
        (repo, "edited"),
        (f"{repo}@HEAD", "own"),
        (f"{repo.as_uri()}@main", "own"),
    ]:
        assert exported(str(text), out)[deep] == content
    assert subprocess.check_output(["find", repo / ".git", "-type", "f"]) == objects

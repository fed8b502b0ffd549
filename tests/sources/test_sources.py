import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import ROOT, Repository, git, write
from tenferro_bench.build.environments import pinned
from tenferro_bench.model.base import UserError
from tenferro_bench.sources import sources


@pytest.fixture
def repository(tmp_path, monkeypatch):
    monkeypatch.setenv("TENFERRO_BENCH_CACHE", str(tmp_path / "cache"))
    return Repository(tmp_path / "a@b: é")


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@given(
    st.sampled_from(
        [
            "https://example.invalid/a/b.git",
            "https://user:secret@example.invalid/a/b",
            "git@example.invalid:a/b.git",
            "ssh://git@example.invalid:22/a/b",
            "file:///no/such/folder",
        ]
    ),
    st.text("ab1/@{}~.-", min_size=1),
)
def test_a_url_parts_from_any_revision(url, revision):
    assert sources.parse(f"{url}@{revision}") == ("url", url, revision)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0.9", "is no release, folder or URL"),
        ("../no-such-folder@main", "is no release, folder or URL"),
        ("https://user:secret@example.invalid/a", "https://example.invalid/a needs a revision"),
        ("{}@nope", "has no commit 'nope'"),
        ("{}@--help", "has no commit '--help'"),
        ("{}/crates", "give its top folder"),
        ("{}/..", "is not a git checkout"),
        ("file:///no/such/folder@main", "cannot fetch file:///no/such/folder"),
    ],
)
def test_a_bad_source_is_named(repository, text, message):
    with pytest.raises(UserError, match=re.escape(message)):
        sources.resolve(text.format(repository.folder))


def test_every_form_names_the_same_commit(repository):
    second = repository.commit("second")
    git(repository.folder, "tag", "--annotate", "-m", "one", "v1", repository.first)
    git(repository.folder, "branch", "topic/x", repository.first)
    for place in (repository.folder, repository.folder.as_uri()):
        for revision in ("v1", "topic/x", "main~1", "HEAD~1", repository.first[:8]):
            assert sources.resolve(f"{place}@{revision}").source.commit == repository.first
        assert sources.resolve(f"{place}@main").source.commit == second


def test_a_branch_is_fetched_again_and_a_commit_needs_no_network(repository):
    url = repository.folder.as_uri()
    sources.resolve(f"{url}@main")
    second = repository.commit("second")
    assert sources.resolve(f"{url}@main").source.commit == second
    repository.folder.rename(repository.folder.with_name("gone"))
    assert sources.resolve(f"{url}@{second}").source.commit == second


def test_edits_count_and_are_exported_as_they_were_when_resolved(repository, tmp_path):
    folder, out = repository.folder, tmp_path / "out"
    write(folder / "target/debug/junk", "built")
    (folder / "Cargo.toml").touch()
    assert sources.resolve(str(folder)).source.edits is None

    repository.edit("edited")
    write(folder / "new file.rs", "new")
    write(folder / "staged.rs", "staged")
    git(folder, "add", "staged.rs")
    (folder / "crates/tensor/src/lib.rs").unlink()
    before = files_of(folder)
    resolved = sources.resolve(str(folder))
    assert files_of(folder) == before
    assert sources.resolve(f"{folder}@HEAD").source.edits is None

    repository.edit("later")
    assert resolved.source.edits not in (None, sources.resolve(str(folder)).source.edits)
    resolved.tree().export(out)
    assert "edited" in (out / "crates/cpu/src/lib.rs").read_text()
    assert {"new file.rs", "staged.rs"} < {path.name for path in out.iterdir()}
    assert not (out / "crates/tensor/src/lib.rs").exists()
    assert not (out / "target").exists()


def test_an_export_touches_only_what_changed_even_from_another_repository(repository, tmp_path):
    out = tmp_path / "out"
    sources.resolve(str(repository.folder)).tree().export(out)
    times = {path: path.stat().st_mtime_ns for path in files_of(out)}
    other = Repository(tmp_path / "other")
    other.commit("other")
    time.sleep(0.02)
    sources.resolve(str(other.folder)).tree().export(out)
    touched = [path for path in times if path.stat().st_mtime_ns != times[path]]
    assert touched == [out / "crates/cpu/src/lib.rs"]


def test_a_linked_worktree_is_a_checkout(repository, tmp_path):
    git(repository.folder, "worktree", "add", "--detach", str(tmp_path / "linked"))
    write(tmp_path / "linked/extra.rs", "extra")
    sources.resolve(str(tmp_path / "linked")).tree().export(tmp_path / "out")
    assert (tmp_path / "out/extra.rs").read_text() == "extra"


@pytest.mark.parametrize("platform", ["linux-64", "linux-aarch64", "osx-64", "osx-arm64"])
def test_rust_is_pinned_to_one_version_everywhere(platform):
    packages = pinned("rust", platform).packages
    assert all("==" in package for package in packages)
    assert any(package.startswith("rust ==1.96.0") for package in packages)


@pytest.mark.parametrize("name", ["jax", "openblas", "pytorch-accelerate", "pytorch-openblas"])
def test_the_libraries_are_pinned_for_apple_silicon(name):
    assert all("==" in package for package in pinned(name, "osx-arm64").packages)


def test_lock_files_hold_no_address():
    for path in (ROOT / "envs").glob("*.*"):
        assert "://" not in path.read_text(encoding="utf-8")

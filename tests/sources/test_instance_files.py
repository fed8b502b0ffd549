"""Where einsum instances come from, with a scripted worker and a local repository."""

import hashlib
import json
import shutil

import pytest

from support import git, write

REPORT = "result/lab/toy/einsum.md"
SECTIONS = {
    name: {"title": name, "columns": ["instance", "backends"]} for name in ("opt_flops", "opt_size")
}


def instance(extent):
    return json.dumps({"format_string": "ij,jk->ik", "shapes": [[extent, extent]] * 2})


@pytest.fixture
def upstream(project, tmp_path):
    folder = tmp_path / "upstream"
    write(folder / "data/far.json", instance(3))
    git(folder, "init", "--quiet")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message", "pinned")
    pins = {
        "repository": str(folder),
        "commit": git(folder, "rev-parse", "HEAD"),
        "folder": "data",
        "files": {"far": hashlib.sha256(instance(3).encode()).hexdigest()},
    }
    write(folder / "data/far.json", instance(5))
    git(folder, "commit", "--quiet", "--all", "--message", "later")
    project.configure(public_instances=pins)
    shutil.rmtree(project.folder / "data/instances")
    write(project.folder / "data/instances/near.json", instance(2))
    project.suite("einsum", [], instances=True, sections=SECTIONS)
    return folder


def statuses(project, report=REPORT):
    return {row["case"]: row["status"].replace("NOISY", "ok") for row in project.rows(report)}


def test_offline_the_rest_run_and_later_the_pinned_file_is_fetched(project, upstream, tmp_path):
    upstream.rename(tmp_path / "out of reach")
    assert project.planned(REPORT)[0]["setup_extern"] == 1
    project.snakemake("-j1", REPORT)
    assert statuses(project) == {
        "near/opt_flops": "ok",
        "near/opt_size": "ok",
        "far/opt_flops": "unavailable",
        "far/opt_size": "unavailable",
    }
    assert "could not be fetched" in project.text(REPORT)
    assert sum(entry["do"] == "load" for entry in project.journal()) == 5  # Both paths are one.
    project.measured()

    (tmp_path / "out of reach").rename(upstream)
    project.snakemake("-j1", REPORT)
    assert set(statuses(project).values()) == {"ok"}
    assert project.measured() == {("alpha", 9)}
    assert "Nothing to be done" in project.planned(REPORT)[1]


def test_a_file_that_fails_its_checksum_is_not_used(project, upstream):
    project.configure(
        public_instances=project.config["public_instances"] | {"files": {"far": "0" * 64}}
    )
    project.snakemake("-j1", REPORT)
    assert statuses(project)["far/opt_size"] == "unavailable"
    assert "did not match the pinned checksum" in project.text(REPORT)


def test_a_users_instance_that_is_too_big_is_unavailable_with_its_need(project, upstream):
    huge = {"format_string": "i,j->ij", "shapes": [[2**20], [2**20]]}
    write(project.folder / "mine/huge.json", json.dumps(huge))
    write(project.folder / "mine/small.json", "\ufeff" + instance(4))
    arguments = ["toy/einsum", "--target", "lab", "--instances", "mine", "--cases", "huge,small"]
    report = project.bench("run", *arguments).stdout.strip()
    assert report == "result/trial/lab/toy/einsum.md"
    assert list(statuses(project, report).values()) == ["unavailable", "ok"] * 2
    assert "it needs about 32,768.1 GiB of memory" in project.text(report)
    assert project.measured() == {("alpha", 16)}

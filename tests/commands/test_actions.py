"""The workflows for GitHub Actions: their shell steps run here, beside a stand-in for `gh`."""

import json
import shutil
import subprocess
import sys

import pytest
import yaml
from markdown_it import MarkdownIt

from support import ROOT, git, require, write
from tenferro_bench.build.environments import pinned

FILES = sorted(ROOT.glob("docs/*.yml"))
GH = """#!/bin/sh
case "$*" in
  *"--method GET"*) cat pulls.json ;;
  *--paginate*) cat comments.json ;;
  *) echo "$3 $4" > posted ;;
esac
"""


def workflow(name):
    return yaml.safe_load((ROOT / "docs" / name).read_bytes())


def run_step(file, name, folder, env):
    steps = (step for job in workflow(file)["jobs"].values() for step in job["steps"])
    step = next(step for step in steps if step.get("name") == name)
    literal = {key: value for key, value in step.get("env", {}).items() if "${{" not in value}
    outputs = {f"GITHUB_{key}": str(folder / key) for key in ("OUTPUT", "STEP_SUMMARY")}
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
    env = env | literal | outputs
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


def with_the_command(project):
    write(
        path := project.folder / "bench",
        f'#!/bin/sh\nexec "{sys.executable}" -m tenferro_bench.cli "$@"\n',
    )
    path.chmod(0o755)
    return project.use_native_standin()


@pytest.mark.real
def test_actionlint_accepts_every_workflow():
    (environment := pinned("actionlint")).install()
    assert len(FILES) == 3
    subprocess.run([environment.prefix / "bin/actionlint", *FILES], check=True)


@pytest.mark.parametrize("file", FILES, ids=lambda path: path.name)
def test_no_job_both_runs_measured_code_and_has_a_token_that_can_write(file):
    content = workflow(file.name)
    for job in content["jobs"].values():
        scripts = "".join(step.get("run", "") for step in job["steps"])
        writes = "write" in job.get("permissions", content["permissions"]).values()
        assert writes != ("./bench" in scripts)
        assert "${{" not in scripts  # A branch's name would become code there.
    assert "vars." not in file.read_text("utf-8")


@pytest.mark.real
def test_a_pull_request_gets_its_verdict_or_the_reason_that_it_has_none(project):
    repository = with_the_command(project)
    repository.commit("slow", slowdown=50)
    (project.base / "bench").symlink_to(project.folder)
    (project.base / "tenferro").symlink_to(repository.folder)
    for arguments, status, words in [
        ("--suite toy/one", 1, "1 slower"),
        ("--suite toy/typo", 2, "There is no verdict"),
    ]:
        shutil.rmtree(project.base / "comment", ignore_errors=True)
        env = project.env | {"BENCH_ARGUMENTS": arguments}
        done = run_step("benchmark.yml", "Compare", project.base, env)
        comment = (project.base / "comment/comment.md").read_text("utf-8")
        assert done.returncode == status and words in comment, done.stdout + done.stderr
    assert "toy/typo" in comment


@pytest.mark.real
def test_a_forks_text_is_posted_inert_in_our_own_comment_on_its_own_pull_request(tmp_path):
    require("jq")
    write(tmp_path / "bin/gh", GH)
    (tmp_path / "bin/gh").chmod(0o755)
    env = {"PATH": f"{tmp_path}/bin:/usr/bin:/bin", "RUNNER_TEMP": str(tmp_path), "COMMIT": "abc"}
    env |= {"GITHUB_REPOSITORY": "o/r", "HEAD": "fork:$(touch x)", "RUN": "https://example.invalid"}

    def post(commit, *comments):
        pages = [[{"id": id_, "user": {"login": who}, "body": text}] for id_, who, text in comments]
        write(tmp_path / "comments.json", "".join(map(json.dumps, [[], *pages])))
        write(tmp_path / "pulls.json", json.dumps([{"number": 7, "head": {"sha": commit}}]))
        write(tmp_path / "posted", "")
        done = run_step("benchmark-comment.yml", "Post", tmp_path, env)
        assert not done.returncode, done.stderr
        return (tmp_path / "posted").read_text().strip()

    assert post("a newer one") == ""
    assert post("abc") == "POST repos/o/r/issues/7/comments"
    body = (tmp_path / "body.md").read_text()
    assert "There is no verdict" in body
    write(tmp_path / "untrusted/comment.md", "1 slower\r@all\n```\n![x](https://x.invalid)\n<b>")
    bot = "github-actions[bot]"
    others = (1, "someone", body), (2, bot, "Coverage")
    assert (
        post("abc", *others, (3, bot, body), (4, bot, "Lint"))
        == "PATCH repos/o/r/issues/comments/3"
    )
    blocks = MarkdownIt().parse((tmp_path / "body.md").read_text())
    assert blocks[-1].type == "code_block" and blocks[-1].content.startswith("1 slower")
    assert blocks[-1].content.strip().endswith("<b>") and not (tmp_path / "x").exists()


@pytest.mark.real
def test_a_night_commits_its_results_and_has_a_site(project):
    repository = with_the_command(project)
    repository.commit('";\ncompile_error!("broken");//')
    remote, clone = project.base / "remote", project.base / "clone"
    for words in (["init", "-q"], ["add", "--all"], ["commit", "-qm", "start"]):
        git(project.folder, *words)
    git(project.base, "clone", "--bare", project.folder, remote)
    git(project.base, "clone", remote, clone)
    env = project.env | {"WATCH_ARGUMENTS": "--suite toy/one", "RUNNER_TEMP": str(project.base)}
    done = run_step("nightly.yml", "Watch", project.folder, env)
    assert not done.returncode and project.text("OUTPUT") == "status=1\n", done.stderr
    assert "# Failure of add_4" in project.text("STEP_SUMMARY")
    assert "regressed" in project.text("site/status.html")
    done = run_step("nightly.yml", "Commit", clone, env)
    assert not done.returncode, done.stderr
    pushed = git(remote, "show", "--name-only", "--format=").split()
    assert "result/status.md" in pushed and any(path.endswith("rows.jsonl.gz") for path in pushed)
    assert any(path.startswith("result/actions/watch/") for path in pushed)

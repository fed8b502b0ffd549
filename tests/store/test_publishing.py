"""What reaches git, a report, a comment and the site, and what happens to the user's own files."""

import csv
import gzip
import json
import platform
import shutil
import subprocess
import sys

import pytest

from support import ROOT, TESTS, Project, add_case, git, unpadded, write
from tenferro_bench.model import public
from tenferro_bench.model.run import Build, Hello, Run, Source, Surroundings

RUN = ("run", "toy/one", "--target", "lab")
ONE = "result/lab/toy/one.md"


def seen_by_git(project):
    (project.folder / ".gitignore").unlink(missing_ok=True)  # The folder may be any repository.
    git(project.folder, "init", "--quiet")
    listing = ["ls-files", "-z", "--others", "--exclude-standard"]
    names = git(project.folder, *listing, "result", "data/results", "work", ".snakemake")
    return set(names.rstrip("\0").split("\0"))


def published(project):
    """The text of every file that `git add` takes from the results, and of the site."""
    project.bench("site")
    paths = [
        *(project.folder / name for name in seen_by_git(project)),
        *(project.folder / "site").rglob("*.*"),
    ]
    contents = {path: path.read_bytes() for path in paths if path.is_file()}
    return {
        path: f"{path.relative_to(project.folder)} "
        + (gzip.decompress(data) if path.suffix == ".gz" else data).decode()
        for path, data in contents.items()
    }


def test_no_secret_or_private_path_is_published_wherever_the_user_put_it(project, monkeypatch):
    monkeypatch.setattr(platform, "node", lambda: "SECRET-laptop")
    repository = project.use_standin()
    repository.commit("broken", more='compile_error!(env!("CARGO_MANIFEST_DIR"));')
    tell = '#[test] fn tells() { panic!("{:?} {}", Vec::from_iter(std::env::vars()), file!()) }'
    repository.commit("second", more=tell)
    (home := project.base / "SECRET home").mkdir()
    source = str(repository.folder.rename(home / "tenferro-rs"))
    project.env |= {"HOME": str(home), "GITHUB_TOKEN": "SECRET-1"}
    project.env |= {
        "https_proxy": "http://me:SECRET-2@127.0.0.1:1",
        "CARGO_REGISTRY_TOKEN": "SECRET-3",
    }

    alpha = project.config["declared_backends"]["alpha"]
    alpha["command"] += ["--token=SECRET-4", "SECRET-5", "/mnt/SECRET/data"]
    alpha["env"]["API_KEY"] = "SECRET-6"
    alpha["unit_tests"] = ["sh", "-c", "env; pwd; echo /srv/SECRET/log; exit 1", "SECRET-7"]
    hello = {"notes": ["See /opt/SECRET/x and https://me:SECRET-8@example.invalid/?key=SECRET-9"]}
    project.script("alpha", faults={8: "tells all"}, hello=hello | {"provider": "SECRET-6"})
    known = {"backend": "alpha", "version": "1", "cases": ["SECRET_case"], "reason": "SECRET"}
    rust = project.config["rust"] | {"flags": ["-L/opt/SECRET/lib", "--cfg=SECRET"]}
    project.configure(
        tenferro=source, rust=rust, env={"TOKEN": "SECRET-10"}, known_failures=[known]
    )
    project.configure(budget_s=1e-9)
    project.suite("one", [add_case(4), add_case(8)], ["tenferro", "alpha"], patterns=True)
    pattern = {"id": "SECRET", "shape": [137, 131], "perm": [1, 0]}
    write(home / "p.json", json.dumps({"index_base": 0, "patterns": [pattern]}))

    project.bench(*RUN, "--patterns", home / "p.json", status=1)
    project.newly_stored()
    project.bench(*RUN, status=1)
    project.bench("compare", "main~1", "main", "--suite", "toy/one", "--target", "lab", status=1)
    for sides in (["main~2", "main"], ["beta", "alpha"]):
        project.bench("status", *sides, "--suite", "toy/one", "--target", "lab", status=1)

    texts = published(project)
    assert {path.suffix for path in texts} >= {".gz", ".yaml", ".md", ".txt", ".csv", ".html"}
    assert any("<hidden>" in text for text in texts.values())
    for words in ("SECRET", "137,131", str(project.base), str(TESTS), sys.prefix):
        found = [
            (path.name, text.partition(words)[0][-80:])
            for path, text in texts.items()
            if words in text
        ]
        assert found == [], words


@pytest.mark.parametrize(
    ("origin", "shown"),
    [
        ("https://me:token@example.invalid/a/b.git?key=token", "https://example.invalid/a/b.git"),
        ("git@example.invalid:a/b.git", "git@example.invalid:a/b.git"),
        ("ssh://alice@desk/home/alice/b", "local"),
        ("alice@desk:src/b", "local"),
        ("file:///home/alice/b", "local"),
    ],
)
def test_only_a_public_address_of_a_source_is_kept(origin, shown):
    assert public._public_origin(origin) == shown


@pytest.mark.parametrize("record", [Run, Build, Source, Hello])
def test_every_field_of_a_run_is_decided_by_name(record):
    text = (ROOT / "workflow/scripts/tenferro_bench/model/public.py").read_text("utf-8")
    assert [name for name in record.model_fields if f" {name}=" not in text] == []


def test_an_error_does_not_name_the_host(monkeypatch):
    monkeypatch.setattr(platform, "node", lambda: "lab-of-someone.example")
    said = public.public_reason("no licence for lab-of-someone, nor lab-of-someone2", ())
    assert said == "no licence for <host>, nor lab-of-someone2"


def test_a_run_of_the_first_format_is_shown_without_what_it_should_not_have_kept(project):
    shutil.copytree(TESTS / "samples/format1", project.folder, dirs_exist_ok=True)
    (about,) = project.folder.glob("data/results/**/run.yaml")
    project.edit(about, "\nenv:\n", "\nenv:\n  TOKEN: SECRET\n")
    page = project.text(project.bench("report").stdout.strip())
    assert "TOKEN: hidden-" in page and "SECRET" not in page


def test_a_trials_rows_are_reused_and_only_the_published_ones_reach_git(project):
    project.suite("private", [add_case(4), add_case(8), add_case(77)])
    project.bench("run", "toy/private")
    project.measured()
    project.bench(*RUN)
    assert not project.measured()
    shutil.rmtree(project.folder / "result/local")
    texts = published(project)
    assert not any("[77]" in text or "toy/private" in text for text in texts.values())
    assert "Nothing to be done" in project.planned(ONE)[1]


def test_git_treats_the_users_own_files_as_before(project):
    mine = {
        "data/results/.gitignore": "*.csv\n",
        "data/results/subjects.csv": "private",
        "data/results/a/b/c/notes": "mine",
        "work/new.txt": "mine",
        "work/lock": "mine",
        "result/lab/toy/.draft-notes": "mine",
    }
    for name, text in mine.items():
        write(project.folder / name, text)
    project.bench(*RUN)
    assert {name: project.text(name) for name in mine} == mine
    staged = seen_by_git(project)
    assert mine.keys() - staged == {"data/results/subjects.csv"}
    assert {name for name in staged if name.startswith("work/")} < mine.keys()


@pytest.mark.parametrize(
    "name",
    [
        "work/scratch/notes",
        "work/measure/notes",
        "result/local/notes",
        "data/results/local/toy/one/.gitignore",
        "config/schemas/config.json",
    ],
)
def test_a_place_that_the_user_has_taken_is_named_and_left_alone(project, name):
    write(project.folder / name, "mine")
    command = ["schemas"] if "schemas" in name else ["run", "toy/one"]
    assert name.removesuffix("/notes") in project.bench(*command, status=2).stderr
    assert project.text(name) == "mine"


def test_clean_removes_only_what_the_harness_made(project):
    project.use_native_standin()
    cache = project.base / "cache"
    mine = ["envs/my-conda/python", "downloads/set.tar", "builds/v1/a", "cargo/bin/x", "kernels/k"]
    for name in mine:
        write(cache / name, "mine")
    project.bench(*RUN, "--effort", "check")
    project.bench("clean")
    left = {str(path.relative_to(cache)) for path in cache.rglob("*") if path.is_file()}
    assert {name for name in left if not name.startswith(("host-", ".tenferro-bench.lock"))} == set(
        mine
    )


def test_a_csv_marks_trials_and_can_go_to_stdout_whole(project):
    project.bench(*RUN)
    project.bench(*RUN, "--cases", "add_4")
    project.bench("report", "--csv", "all.csv")
    marks = [(row["case"], row["profile"], bool(row["trial"])) for row in project.rows("all.csv")]
    assert marks == [("add_4", "lab", False), ("add_8", "lab", False), ("add_4", "lab", True)]

    command = [sys.executable, "-m", "tenferro_bench.cli", "report", "--csv", "/dev/stdout"]
    with (project.folder / "out.csv").open("wb") as out:
        subprocess.run(command, cwd=project.folder, env=project.env, stdout=out, check=True)
    assert project.text("out.csv") == project.text("all.csv")


def test_labels_come_from_what_was_run(project):
    product = {"id": "product", "op": "matmul", "inputs": [{"shape": [2, 3]}, {"shape": [3, 5]}]}
    project.suite("one", [product], ["alpha", "beta"])
    project.script("alpha", hello={"layout": "row_major_contiguous"})
    rows = project.rows(project.bench(*RUN, "--effort", "check").stdout.strip())
    assert [(row["shape"], row["layout"]) for row in rows] == [
        ("2×3, 3×5", "row_major_contiguous"),
        ("2×3, 3×5", ""),
    ]


def test_the_committed_reports_label_truly():
    with (ROOT / "result/small-vm/cpu/cpu_ops.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert {r["backend"] for r in rows if "col_major" in r["layout"]} == {
        "tenferro-eager",
        "tenferro-trace",
    }
    assert "one BLAS" not in (ROOT / "result/small-vm/cpu/linalg_jvp_jvp.md").read_text("utf-8")
    compared = ROOT / "result/amd-cpu/compare/0.7.1..0.9.0/cpu/small_work.md"
    assert "\n| 1 | cpu/small_work |" in unpadded(compared.read_text("utf-8"))


def test_a_busy_host_goes_with_a_verdict_wherever_that_is_shown(project, monkeypatch):
    monkeypatch.setattr(Surroundings, "is_busy", lambda *_: True)
    project.suite("one", [add_case(4)])
    project.configure(budget_s=1e-9)
    project.bench("status", "alpha", "beta", "--suite", "toy/one", "--target", "lab")
    project.bench("site")
    report = "lab/compare/alpha..beta/toy/one"
    pages = [f"result/{report}{suffix}" for suffix in (".md", ".comment.md", ".csv")]
    for path in (
        *pages,
        "result/status.md",
        "site/status.html",
        f"site/reports/{report}/index.html",
    ):
        assert "BUSY HOST" in project.text(path), path


def test_a_sparse_checkout_keeps_the_other_machines_on_the_status_page(tmp_path):
    project = Project(tmp_path)
    for area in ("result", "data/results"):
        shutil.copytree(ROOT / area / "amd-cpu/compare", project.folder / area / "amd-cpu/compare")
        shutil.copytree(
            ROOT / area / "small-vm/compare", project.folder / area / "small-vm/compare"
        )
    project.bench("status")
    whole = project.text("result/status.md")
    for command in (["init"], ["add", "result", "data/results"], ["commit", "--message", "both"]):
        git(project.folder, *command)
    git(project.folder, "sparse-checkout", "set", "result/small-vm", "data/results/small-vm")
    assert not (project.folder / "result/amd-cpu").exists()
    project.bench("status")
    assert project.text("result/status.md") == whole and "## amd-cpu" in whole


def test_replaced_values_make_a_trial_of_every_suite_that_selects_them(project):
    project.suite("one", [add_case("$n", "add_$n", **{"for": {"n": [4]}})])
    project.suite("two", [], select=[{"suite": "toy/one"}])
    project.suite("three", [], select=[{"suite": "toy/two"}])
    project.configure(values={"toy/one": {"n": [16]}})
    reports = project.bench("run", "all", "--target", "lab").stdout.split()
    assert len(reports) == 3 and all(path.startswith("result/trial/") for path in reports)

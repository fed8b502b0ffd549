"""A test for each line of the table "What reruns" in docs/architecture.md.

Each starts from a measured suite of an add and a sum, on the stand-in crate (`tenferro`), a Python
library (`mine`) and an outside worker (`alpha`). It counts the rows that are then measured.
"""

import re
import shutil
import sys

import pytest

from support import OWN_CPUS, ROOT, TESTS, Project, add_case, needs_masks, needs_two_cpus, write
from tenferro_bench.build import environments
from tenferro_bench.host import system

REPORT = "result/trial/lab/toy/one.md"
BACKENDS = ("tenferro", "mine", "alpha")
SUM = {"id": "total", "op": "sum", "inputs": [{"shape": [6]}]}
REFERENCE = "workflow/scripts/tenferro_bench/reference"
LIBRARY = "workflow/workers/python/on_mine"
LINES = set()


def line(words):
    LINES.add(words)
    return lambda test: test


def rows(backends=BACKENDS, sizes=(4, 6)):
    return sorted((backend, size) for backend in backends for size in sizes)


class Lab:
    def __init__(self, project):
        self.project, self.repository = project, project.use_native_standin()
        for name in ("used", "unused"):
            shutil.copytree(TESTS / "standin/native", project.folder / name)
        project.use_python_library("mine")
        project.config["declared_backends"]["mine"] = {"library": "mine"}
        self.pin_library("1")
        project.configure(effort="scan")
        self.settle()
        assert len(project.rows(REPORT)) == 6

    def settle(self):
        """Puts back the suite and the adapters. Other edits stay, since each test makes its own."""
        self.use_adapters("used", "unused")
        self.script()
        self.project.suite("one", [add_case(4), SUM], BACKENDS)
        self.project.snakemake("-j1", REPORT)
        self.project.newly_stored()
        self.project.compiled()

    def script(self, **script):
        self.project.script("alpha", hello={"routes": ["plain"]}, **script)

    def use_adapters(self, *names):
        self.project.configure(rust=self.project.config["rust"] | {"adapter": list(names)})

    def pin_library(self, version):
        """An environment that passes as installed, with this interpreter in it."""
        pins = [f"mine =={version}"]
        write(self.project.folder / "envs/mine.yaml", f"{environments.this_platform()}: {pins}")
        key = environments.Environment(kind="environment", name="mine", packages=pins).key
        prefix = self.project.base / "cache/envs" / key
        write(prefix / "bin/python", f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
        (prefix / "bin/python").chmod(0o755)
        write(prefix / ".installed", "")

    def run(self, *arguments, status=0):
        """The rows that were measured, which must be as many as the dry run said."""
        said = self.project.planned(REPORT, *arguments)[1]
        self.project.snakemake("-j1", REPORT, *arguments, status=status)
        self.foreseen = sum(map(int, re.findall(r"(\d+) of \d+ rows to measure", said)))
        return self.project.newly_stored()

    def measures(self, expected, *arguments, status=0):
        assert self.run(*arguments, status=status) == expected
        assert self.foreseen == len(expected)

    def jobs(self, *arguments):
        return self.project.planned(REPORT, *arguments)[0]


@pytest.fixture(scope="module")
def shared_lab(tmp_path_factory):
    return Lab(Project(tmp_path_factory.mktemp("lab")))


@pytest.fixture
def lab(shared_lab):
    shared_lab.settle()
    return shared_lab


def test_every_line_of_the_table_has_a_test():
    page = (ROOT / "docs/architecture.md").read_text("utf-8").partition("## What reruns")[2]
    table = re.search(r"(\|.*\n)+", page)[0].splitlines()[2:]
    assert {row.split("|")[1].strip() for row in table} == LINES


@line("A new tenferro commit")
@line("Back to a commit measured before")
def test_a_new_commit_and_going_back(lab):
    lab.repository.commit("second")
    lab.measures(rows(["tenferro"]))
    assert lab.project.compiled() == ["tenferro-cpu", "worker"]

    back = "--config", f"tenferro={lab.repository.folder}@{lab.repository.first}"
    assert lab.jobs(*back) == {"publish": 1}
    lab.measures([], *back)


@line("A commit that changes no worker")
def test_a_commit_to_a_readme_keeps_its_rows_and_the_page_names_both_commits(lab):
    taken_at = lab.repository.commit("slower", slowdown=7)
    lab.measures(rows(["tenferro"]))
    before = [row["median_ns"] for row in lab.project.rows(REPORT)]
    write(lab.repository.folder / "README.md", "Words.")
    new = lab.repository.commit_as_it_is("docs")
    lab.project.snakemake("-j1", REPORT)
    assert [row["median_ns"] for row in lab.project.rows(REPORT)] == before
    assert f"commit {new[:12]}, native, taken at commit {taken_at[:12]}" in lab.project.text(REPORT)
    assert lab.jobs() == {}


@line("A new PyTorch or JAX")
def test_new_pins_of_a_library(lab):
    lab.pin_library("2")
    lab.measures(rows(["mine"]))


@line("A new case, or a new shape under an old id")
@line("A renamed case, or one that another suite has measured")
def test_changes_to_the_cases(lab):
    lab.project.suite("one", [add_case(5, "add_4"), SUM, add_case(7)], BACKENDS)
    lab.measures(rows(sizes=[5, 7]))

    lab.project.suite("one", [add_case(5, "renamed"), SUM], BACKENDS)
    lab.measures([])
    lab.project.suite("two", [add_case(7), SUM], BACKENDS)
    lab.project.bench("run", "toy/two", "--target", "lab")
    assert lab.project.newly_stored() == []


@line("A case's timing, or what its route times or checks")
def test_changes_to_how_a_case_is_timed(lab):
    for timing, route in [
        ({"min_calls": 2}, {}),
        ({}, {}),
        ({}, {"reuses": True}),
        ({}, {"setup": True}),
    ]:
        sections = {"usual": {"title": "Usual"}, "own": {"title": "Own", "timing": timing}}
        cases = [add_case(4, section="own", route="plain"), SUM]
        lab.project.suite("one", cases, ["alpha"], sections=sections, routes={"plain": route})
        assert ("alpha", 4) in lab.run()
        lab.measures([])


@line("One family's file in a worker")
def test_an_edit_to_one_family_of_a_worker(lab):
    lab.project.edit("used/src/families/reduction.rs", "sum(&x[0])", "sum(&x[0][..])")
    lab.measures([("tenferro", 6)])
    assert lab.project.compiled() == ["worker"]
    lab.project.edit(f"{LIBRARY}/families/elementwise.py", "a + b", "b + a")
    lab.measures([("mine", 4)])

    # A job that starts for another reason must agree with the plan on the rows that stand.
    lab.project.suite("one", [add_case(4), SUM, add_case(9)], BACKENDS)
    lab.measures(rows(sizes=[9]))


@line("Any other code of a worker")
def test_an_edit_to_what_a_workers_families_share(lab):
    lab.project.edit("used/src/families/mod.rs", "*name == op", "op == *name")
    write(lab.project.folder / f"{LIBRARY}/families/__init__.py", "SHARED = 1")
    lab.measures(rows(["tenferro", "mine"]))


@line("One family's reference")
@line("The code that makes all inputs or checks all outputs")
def test_an_edit_to_the_references(lab):
    family = f"{REFERENCE}/families/reduction.py"
    write(lab.project.folder / family, lab.project.text(family) + "from . import linalg\n")
    lab.measures(rows(sizes=[6]))
    lab.project.edit(f"{REFERENCE}/families/linalg.py", "import math", "import math, os")
    lab.measures(rows(sizes=[6]))
    lab.project.edit(f"{REFERENCE}/check.py", '"float64": 1e-10', '"float64": 1e-11')
    lab.measures(rows())


@line("A comment, a docstring or the spacing in any of that code")
def test_an_edit_that_changes_no_code(lab):
    for path, old, new in [
        (f"{REFERENCE}/check.py", '"""The right answer', '# A comment.\n"""The true answer'),
        (f"{REFERENCE}/families/reduction.py", "\n\n\ndef ", "\n\n\n# A comment.\n\ndef "),
        ("workflow/workers/python/clock.py", '"""', '"""Reworded. '),
        (f"{LIBRARY}/families/elementwise.py", "lambda _: lambda", "lambda  _:  lambda"),
        ("workflow/workers/rust/core/src/clock.rs", "//! The one", "/* A comment. */\n//! The"),
        ("used/src/main.rs", "fn main() {", "/// Documented.\nfn main()\n{ // A comment."),
        ("used/Cargo.toml", "[package]", "# A comment.\n[package]"),
    ]:
        lab.project.edit(path, old, new)
    assert lab.jobs() == {}
    lab.measures([])


@line("An adapter, or a module of one, that the build does not use")
def test_an_edit_to_rust_that_is_not_used(project):
    lab = Lab(project)
    write(lab.project.folder / "unused/src/main.rs", "not even Rust")
    write(lab.project.folder / "used/src/plain.rs", "not even Rust")
    assert lab.jobs() == {}

    # One that comes first must be tried, and changes nothing while it does not compile.
    lab.use_adapters("unused", "used")
    assert lab.run() == []
    write(lab.project.folder / "unused/src/main.rs", "still not Rust")
    assert lab.run() == []
    lab.project.bench("clean")
    lab.pin_library("1")
    shutil.rmtree(lab.project.folder / "work")
    assert "build" not in lab.jobs()
    lab.measures([])

    mended = lab.project.text("used/src/main.rs").replace("stand-in", "mended")
    write(lab.project.folder / "unused/src/main.rs", mended)
    lab.measures(rows(["tenferro"]))
    assert "adapter: unused" in lab.project.text(REPORT)


@line("A template")
@line("`touch`")
def test_a_template_and_touch(lab):
    for path in lab.project.folder.rglob("*"):
        path.touch()
    assert lab.jobs() == {}
    lab.measures([])

    template = "workflow/scripts/tenferro_bench/pages/reports/templates/suite.md.j2"
    write(lab.project.folder / template, lab.project.text(template) + "A new last line.\n")
    assert lab.jobs() == {"render": 1, "publish": 1}
    lab.measures([])


@line("A row failed or was unavailable")
@pytest.mark.parametrize(("size", "fault", "status"), [(10, "wrong", 1), (11, "too large", 0)])
def test_a_row_with_no_answer(lab, size, fault, status):
    lab.project.suite("one", [add_case(4), SUM, add_case(size)], BACKENDS)
    lab.script(faults={size: fault})
    lab.measures(rows(sizes=[size]), status=status)
    lab.script()
    lab.measures([("alpha", size)])


@line("A row was disturbed")
def test_a_disturbed_row(lab, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(lab.project, "slowness", lambda _: 1.9)
        lab.project.suite("one", [add_case(4), SUM, add_case(77)], BACKENDS)
        lab.measures(rows(sizes=[77]))
    assert not lab.jobs()
    lab.measures(rows(sizes=[77]), "--config", "retry_disturbed=true")


@line("Another governor, boost or huge-page mode")
def test_other_settings(lab, monkeypatch):
    monkeypatch.setattr(system, "huge_pages", lambda: "another")
    lab.measures(rows())


@line("Another host, or other usable CPUs")
@needs_masks
@needs_two_cpus
def test_another_host(lab):
    lab.project.configure(cpus=OWN_CPUS[:1])
    lab.measures(rows())
    lab.project.configure(cpus=OWN_CPUS)
    (lab.project.base / "cache/host-token").unlink()
    lab.measures(rows())


@line("`--fresh-backends NAME`")
def test_one_backend_afresh(lab):
    lab.measures(rows(["mine"]), "--config", "fresh_backends=mine")
    assert lab.jobs() == {}


@line("`snakemake -R` or `-f`, on another rule or on a file")
def test_forcing_a_build_or_a_set_up(lab):
    lab.measures(rows(["tenferro"]), "-R", "build")
    lab.measures(rows(["mine"]), "-R", "setup_extern")
    lab.measures([], "-R", "aggregate")
    assert lab.jobs() == {}


@line("`--fresh`, `snakemake -F`, `snakemake -R measure`")
def test_measuring_afresh(lab):
    for again in (["--config", "fresh=true"], ["-F"], ["-R", "measure"]):
        stored = lab.project.stored()
        lab.measures(rows(), *again)
        assert stored.items() < lab.project.stored().items()
    assert lab.project.compiled() == []

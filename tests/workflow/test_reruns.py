"""A page is a function of the store and the request, and only what was forced is done again."""

import random
import shutil

import pytest

from support import Project, add_case, write

ONE, TWO = PAGES = "result/lab/toy/one.md", "result/lab/toy/two.md"
PROFILE = ("--config", "target=lab")
OWN = {("alpha", 4), ("alpha", 8)}


def lane(project, backend, suite="one"):
    """The present output of its `measure` job."""
    found = project.folder.glob(f"work/measure/lab/toy/{suite}/{backend}/t1/*/*.json")
    return max(found, key=lambda path: path.stat().st_mtime_ns).relative_to(project.folder)


def runs_of(project, page):
    return {(row["backend"], row["case"]): row["run"] for row in project.rows(page)}


@pytest.fixture
def lab(project):
    project.suite("one", [add_case(4), add_case(8)], ["alpha", "beta"])
    project.snakemake("-j1", ONE)
    project.measured()
    return project


class Steps:
    """What a maintainer does to two suites that share a row. Each step ends with both published."""

    def __init__(self, project, chance):
        self.project, self.chance, self.repository = project, chance, project.use_native_standin()
        self.new_cases()

    def make(self, *more, status=0):
        self.project.snakemake("-j1", *more, *PROFILE, status=status)

    def new_cases(self):
        for name in ("one", "two"):
            cases = [add_case(4), add_case(self.chance.choice([6, 8, 10]))]
            sections = {"all": {"title": "All", "timing": {"tail_ns": None}}}
            self.project.suite(name, cases, ["tenferro", "alpha"], sections=sections)
        self.make()

    def new_variable(self):
        self.project.config["declared_backends"]["alpha"]["env"]["MORE"] = self.chance.choice("ab")
        self.project.configure()
        self.make()

    def commit_to_the_library(self):
        self.repository.commit(f"c{self.chance.random()}", slowdown=self.chance.randrange(3))
        self.make()

    def commit_to_the_readme(self):
        write(self.repository.folder / "README.md", str(self.chance.random()))
        self.repository.commit_as_it_is("docs")
        self.make()

    def fresh_trial(self):
        backend, suite = (
            self.chance.choice(["alpha", "tenferro"]),
            self.chance.choice(["one", "two"]),
        )
        self.project.bench(
            "run", f"toy/{suite}", "--target", "lab", "--backends", backend, "--fresh"
        )
        self.make()

    def failure(self):
        self.project.script("alpha", faults={4: self.chance.choice(["wrong", "too large"])})
        self.project.run("tenferro_bench.cli", "run", "toy/one", "--target", "lab", "--fresh")
        self.project.script("alpha")
        self.make()

    def forced_rule(self):
        self.make("all", "-R", self.chance.choice(["build", "measure", "aggregate", "render"]))

    def forced_lane(self):
        asked = self.project.snakemake("--summary", *PROFILE).stdout.split()
        self.make("all", "-R", self.chance.choice([p for p in asked if p.startswith("work/meas")]))

    def deletion(self):
        part = self.chance.choice(["", "measure", "aggregate", "render", "state"])
        shutil.rmtree(self.project.folder / "work" / part)
        self.make()


STEPS = [name for name in vars(Steps) if name not in ("make",) and not name.startswith("_")]


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 8))]
)
def test_a_page_is_what_a_fresh_clone_with_the_same_store_gives(project, seed):
    chance = random.Random(seed)
    steps, clone = Steps(project, chance), Project(project.base, "clone")
    for name in chance.sample(STEPS, len(STEPS)) + chance.choices(STEPS, k=seed and 12):
        getattr(steps, name)()
        assert project.planned(*PAGES)[0] == {}, name

        for part in ("work", "result", ".snakemake", "config", "data/results"):
            shutil.rmtree(clone.folder / part, ignore_errors=True)
        for part in ("config", "data/results"):
            shutil.copytree(project.folder / part, clone.folder / part)
        clone.snakemake("-j1", *PROFILE)
        assert len(clone.stored()) == len(project.stored()), name
        assert list(map(clone.text, PAGES)) == list(map(project.text, PAGES)), name


def test_a_backend_that_was_measured_again_by_itself_is_published(lab):
    before = runs_of(lab, ONE)
    lab.bench("run", "toy/one", "--target", "lab", "--backends", "beta", "--fresh")
    lab.measured()
    lab.snakemake("-j1", ONE)
    after = runs_of(lab, ONE)
    assert {backend for (backend, case), run in after.items() if before[backend, case] != run} == {
        "beta"
    }
    assert not lab.measured()


def test_a_comparison_that_was_measured_again_as_a_trial_is_published(project):
    project.configure(budget_s=1e-9)
    compare = ("compare", "alpha", "beta", "--suite", "toy/one", "--target", "lab")
    page = project.bench(*compare).stdout.strip()
    trial = project.bench(*compare, "--name", "again", "--fresh").stdout.strip()
    project.bench(*compare)
    assert project.rows(page)[0]["run"] == project.rows(trial)[0]["run"]


def test_two_paired_suites_that_share_a_row_come_to_rest(project):
    project.config["declared_backends"]["gamma"] = project.scripted("gamma")
    project.configure(paired=True, budget_s=1e-9)
    project.suite("one", [add_case(4)], ["alpha", "beta"])
    project.suite("two", [add_case(4)], ["alpha", "gamma"])
    project.snakemake("-j1", *PAGES)
    assert project.planned(*PAGES)[0] == {}


@pytest.mark.parametrize("flags", [(ONE, "-R"), ("-f",)], ids=["-R", "-f"])
def test_forcing_a_lanes_own_output_measures_that_lane_alone(lab, flags):
    before = runs_of(lab, ONE)
    lab.snakemake("-j1", *flags, lane(lab, "alpha"))
    assert lab.measured() == OWN
    lab.snakemake("-j1", ONE)
    assert not lab.measured()
    changed = {key for key, run in runs_of(lab, ONE).items() if run != before[key]}
    assert changed == {("alpha", "add_4"), ("alpha", "add_8")}


@pytest.mark.parametrize(
    ("forced", "jobs"),
    [
        ("aggregate", ["aggregate", "render", "publish"]),
        ("work/aggregate/lab/toy/one/*/1.json", ["aggregate", "render", "publish"]),
        ("work/render/lab/toy/one/*/1/*/report.csv", ["render", "publish"]),
        (ONE, ["publish"]),
        ("build", []),
    ],
)
def test_forcing_redoes_only_what_depends_on_the_job(lab, forced, jobs):
    name = next((path.relative_to(lab.folder) for path in lab.folder.glob(forced)), forced)
    assert lab.planned(ONE, "-R", name)[0] == dict.fromkeys(jobs, 1)
    lab.snakemake("-j1", ONE, "-R", name)
    assert not lab.measured() and lab.planned(ONE)[0] == {}


def test_a_rule_that_lacks_an_edge_of_the_plan_is_an_error(project):
    project.edit("workflow/rules/report.smk", "rules.measure, ", "")
    done = project.run("snakemake", "-n", ONE)
    assert done.returncode and "has no input from measure" in done.stderr + done.stdout


def test_an_edit_that_was_measured_as_a_trial_is_published_once_it_is_committed(project):
    repository = project.use_native_standin()
    repository.edit("edited", slowdown=50)
    trial = project.bench("run", "toy/one", "--target", "lab").stdout.strip()
    repository.commit_as_it_is("edited")
    project.snakemake("-j1", ONE)
    for tried, shown in zip(project.rows(trial), project.rows(ONE), strict=True):
        assert tried["median_ns"] == shown["median_ns"]
        assert "with uncommitted edits, whose worker is the same" in shown["caveats"]


@pytest.mark.parametrize("name", ["lib/target/kernel.py", "lib/.settings", "mine.py", "mine/a.py"])
def test_an_edit_to_any_file_of_a_watched_worker_is_measured(project, name):
    alpha = project.config["declared_backends"]["alpha"]
    alpha |= {"watch": ["lib"], "command": [*alpha["command"], "-m", "mine"]}
    project.configure()
    write(project.folder / "lib/other", "")
    for text in ("1", "2"):
        write(project.folder / name, text)
        project.snakemake("-j1", ONE)
        assert project.measured() == OWN

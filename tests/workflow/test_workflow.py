"""The workflow as a Snakemake user meets it. docs/workflow.md has these recipes."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer.main
import yaml

from support import ROOT, SHORT_BATCHES, add_case, write
from tenferro_bench.catalog import config
from tenferro_bench.cli import app
from tenferro_bench.workflow import jobs

ONE = "result/trial/lab/toy/one.md"
COMPARISON = "result/trial/lab/compare/alpha..beta/toy/one.md"
MANUAL = (ROOT / "docs/workflow.md").read_text("utf-8")
OWN_RULE, MODULE = re.findall(r"```python\n(.*?)```", MANUAL, re.S)


@pytest.fixture
def quick(project):
    project.configure(effort="check")
    return project


@pytest.fixture
def built(quick):
    quick.use_native_standin()
    return quick


def paths(project, *arguments):
    """The first output of each job of a dry run, in the order of the pipeline."""
    found = re.findall(r"work/\S+/(?:\d+\.json|report\.md)", project.planned(*arguments)[1])
    order = ["setup_extern", "build", "measure", "compare", "aggregate", "aggregate_pairs"]
    return sorted(
        set(found), key=lambda path: [*order, Path(path).parts[1]].index(Path(path).parts[1])
    )


def test_every_path_of_a_plan_repeats_and_is_a_target(built):
    planned = paths(built, ONE)
    assert [Path(path).parts[1] for path in planned] == ["build", "measure", "aggregate", "render"]
    assert re.fullmatch(r"work/measure/lab/toy/one/tenferro/t1/\w{16}/1\.json", planned[1])
    for done, path in enumerate(planned):
        assert paths(built, ONE) == planned[done:]
        built.snakemake("-j1", path)
        assert (built.folder / path).exists()
    assert built.planned(ONE)[0] == {"publish": 1}


def test_a_set_up_and_a_comparisons_files_are_targets(quick):
    quick.config["declared_backends"]["jax"] = {"library": "jax"}
    quick.configure(reference="jax")
    planned = paths(quick, COMPARISON)
    assert len(planned) == 5
    for path in planned:
        assert paths(quick, path)[-1] == path


def test_a_path_that_is_not_the_present_one_names_that_one(quick):
    measure = paths(quick, ONE)[0]
    for other in (measure.replace("/1.json", "/2.json"), re.sub(r"\w{16}", "old", measure)):
        assert f"Ask for {measure} instead" in quick.snakemake("-j1", other, status=2).stderr
    assert not quick.measured()


def test_a_dry_run_says_why_and_a_retry_is_the_next_attempt(quick):
    assert "because this host has no rows" in quick.planned(ONE)[1]
    quick.script("alpha", faults={8: "wrong"})
    quick.snakemake("-j1", ONE, status=1)
    assert re.search("1 of 2 rows to measure.*did not pass last time", quick.planned(ONE)[1])
    assert paths(quick, ONE)[0].endswith("/2.json")
    assert "fresh times were asked for" in quick.planned(ONE, "-F")[1]


def test_removing_only_some_results_never_revives_an_old_report(quick):
    quick.snakemake("-j1", ONE)
    quick.measured()
    shutil.rmtree(quick.folder / "work/measure")
    quick.snakemake("-j1", ONE, "--config", "fresh=true")
    assert quick.measured() == {("alpha", 4), ("alpha", 8)}


def test_a_job_reads_only_declared_inputs_and_never_the_config(built, monkeypatch):
    def watched(rule, log, output, *arguments):
        current.append(read.setdefault(output, set()))
        try:
            return run_job(rule, log, output, *arguments)
        finally:
            current.clear()

    def note(event, details):
        if current and event == "open" and details[1] == "r":
            current[0].add(str(details[0]))

    read, current, run_job = {}, [], jobs.run_job
    sys.addaudithook(note)
    monkeypatch.setattr(jobs, "run_job", watched)
    built.snakemake("-j1", ONE)

    summary = built.snakemake("-j1", ONE, "--detailed-summary").stdout.splitlines()
    declared = {
        row[0]: set(row[4].split(",")) for row in (line.split("\t") for line in summary[1:])
    }
    assert len(read) == 5
    for output, files in read.items():
        ours = {name for name in files if re.match("(work/(?!scratch)|config/)", name)}
        assert ours <= declared.get(output, ours) and (output in declared or "build" in output)
        assert ours


def test_the_readme_shows_the_rule_graph(real):
    def edges(mermaid):
        names = dict(re.findall(r"(id\d+)\[(\w+)\]", mermaid))
        found = re.findall(r"(\w+) --> (\w+)", mermaid)
        return {(names.get(start, start), names.get(end, end)) for start, end in found}

    real.env["TENFERRO_BENCH_CACHE"] = str(real.base / "empty")
    drawn = real.snakemake("result/local/cpu/cpu_ops.md", "--rulegraph", "mermaid-js").stdout
    assert ("setup_extern", "build") in edges(drawn)
    assert edges(drawn) == edges((ROOT / "README.md").read_text("utf-8"))


def test_lint_objects_only_to_what_the_manual_explains(project):
    said = project.run("snakemake", "--lint")
    (objection,) = set(
        re.findall(r"^ +\* (.*?)(?: for each rule)?\.?:$", said.stderr + said.stdout, re.M)
    )
    assert objection in MANUAL


def test_a_users_rule_takes_a_reports_csv(project):
    project.apart = True
    project.suite("one", [add_case(4)], sections=SHORT_BATCHES)
    write(project.folder / "Snakefile", f"{project.text('Snakefile')}\n\n{OWN_RULE}")
    project.snakemake("-j2", "slowest/toy/one.txt")
    assert "add_4" in project.text("slowest/toy/one.txt")


def test_a_users_workflow_takes_it_as_a_module_with_its_own_config(project):
    project.apart, project.folder = True, project.base / "theirs"
    project.env.pop("PYTHONPATH")
    ours = yaml.safe_load(re.search(r"```yaml\n(.*?)```", MANUAL, re.S)[1])
    ours["bench"] |= {"effort": "check", "declared_backends": project.config["declared_backends"]}
    write(project.folder / "config/config.yaml", yaml.safe_dump(ours | {"samples": "theirs.tsv"}))
    suite = {"backends": ["alpha"], "cases": [add_case(4)]}
    write(project.folder / "my_suite.yaml", yaml.safe_dump(suite))
    sheet = re.search(r"result/\S+my_suite.csv", MANUAL)[0]
    mine = f'rule mine:\n    input: "{sheet}"\n    output: "copy.csv"\n'
    mine += '    shell: "cp {input} {output}"\n'
    write(project.folder / "Snakefile", f'configfile: "config/config.yaml"\n{mine}\n{MODULE}')

    project.snakemake("-j1")
    assert [row["case"] for row in project.rows("copy.csv")] == ["add_4"]
    assert "Nothing to be done" in project.planned()[1]
    assert project.planned("-R", "mine")[0] == {"mine": 1}
    assert project.planned("-R", "bench_measure")[0]["bench_measure"] == 1


@pytest.mark.parametrize(
    ("path", "name"), [("my_suite.yaml", "my_suite"), ("a, b/My Suite (2).YML", "my_suite_2")]
)
def test_a_suite_file_runs_from_anywhere_with_its_backends_side_by_side(project, path, name):
    suite = {"backends": ["alpha", "beta"], "cases": [add_case(4)]}
    write(project.folder / path, yaml.safe_dump(suite))
    assert project.bench("list", path).stdout == "add_4\n"
    done = project.bench("run", path, "--target", "lab")
    assert done.stdout == f"result/trial/lab/file/{name}.md\n" and "file of your own" in done.stderr
    heading = r"\| Case ID +\| +alpha ms \| +beta ms \| +alpha / beta \|"
    assert re.search(heading, project.text(done.stdout.strip()))
    planned = project.bench("compare", "alpha", "beta", "--suite", path, "-n").stdout
    assert f"alpha..beta/file/{name}.md" in planned


def test_suite_files_that_cannot_be_told_apart_or_found_are_named(project):
    for folder in ("a", "b"):
        write(project.folder / folder / "mine.yaml", project.text("config/suites/toy/one.yaml"))
    assert "rename one" in project.bench("run", "a/mine.yaml", "b/mine.yaml", status=2).stderr
    assert "no.yaml does not exist" in project.bench("run", "no.yaml", status=2).stderr
    known = project.bench("run", "config/suites/toy/one.yaml", "-n").stdout
    assert known.endswith("result/local/toy/one.md\n")


def test_a_command_loads_its_config_once(quick, monkeypatch):
    loads, load = [], config._config_of
    monkeypatch.setattr(config, "_config_of", lambda layers: loads.append(1) or load(layers))
    quick.bench("run", "toy/one")
    assert len(loads) == 1


PLANNING = """
import sys, tenferro_bench.cli.app
from tenferro_bench.commands.compare import Compare, Settings
from tenferro_bench.workflow.reports import Plan, Report, plan_report
requests = Settings(Compare(baseline="", reference="jax-cpu", fresh=True)).requests
plan_report(Plan(requests), Report("compare", "local", "cpu/fft", "0.7.1..0.9.0"))
print({"numpy", "pandas", "tabulate", "scipy", "matplotlib"} & set(sys.modules))
"""


def test_planning_imports_no_library_for_arrays_or_tables(real):
    """Snakemake is left out, since its Slurm plugin imports pandas."""
    command = [sys.executable, "-c", PLANNING]
    assert subprocess.check_output(command, cwd=real.folder, env=real.env) == b"set()\n"


@pytest.mark.parametrize("command", ["run", "compare", "status", "bisect", "calibrate"])
def test_every_command_that_measures_takes_the_shared_flags(command):
    found = typer.main.get_command(app.make_app()).commands[command].params
    shared = {"-n", "--fresh", "--slurm", "--cases", "--issue", "--threads", "--config-file"}
    assert shared | ({"--budget"} if command != "run" else set()) <= {
        o for p in found for o in p.opts
    }


def test_every_rule_but_allocate_stays_on_the_login_node_and_takes_the_machine(project):
    check = """
for each in workflow.rules:
    if each.name != "all" and not (workflow.is_local(each) and "machine" in each.resources):
        print("elsewhere:", each.name)
"""
    write(project.folder / "Snakefile", project.text("Snakefile") + check)
    assert re.findall("elsewhere: (.*)", project.snakemake("--list-rules").stdout) == ["allocate"]

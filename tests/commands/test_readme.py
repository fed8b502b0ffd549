"""The commands of the README and of the guide to running, on toy cases and scripted workers."""

import json
import re
import shlex
import shutil

import yaml

from bench_workspace import Workspace, bench_of
from support import ROOT, SHORT_BATCHES, add_case, git, write
from tenferro_bench.catalog.config import load_config
from tenferro_bench.catalog.suites import suite_files


def commands():
    text = "".join((ROOT / page).read_text("utf-8") for page in ("README.md", "docs/running.md"))
    blocks = re.findall("```sh\n(.*?)```", text, re.S)
    return [shlex.split(line, comments=True) for block in blocks for line in block.splitlines()]


def test_every_command_in_the_readme_and_the_guide_works(project):
    benches = Workspace(project)
    benches.write_bench("session_chain", bench_of(work="spinner::work()"))
    benches.commit()
    git(benches.folder, "branch", "my-branch")
    checkout = project.use_standin().folder.rename(project.base / "tenferro-rs")
    git(checkout, "branch", "my-fix")
    shipped = load_config([], {}).declared_backends
    backends = {n: project.scripted(n) | {"device": shipped[n].device} for n in shipped}
    backends["tenferro"] = project.config["declared_backends"]["tenferro"] | {"device": "cpu"}
    targets = yaml.safe_load((ROOT / "config/targets.yaml").read_bytes())["targets"]
    project.configure(tenferro="../tenferro-rs", declared_backends=backends, targets=targets)
    shutil.rmtree(project.folder / "config/suites")
    own = {"cpu/small_work": ["tenferro"], "cpu/cpu_ops": ["pytorch-cpu", "jax-cpu"]}
    own |= {"cpu/operators": ["pytorch-cpu"]}
    assert own.keys() <= suite_files().keys()
    for suite, names in own.items():
        device, name = suite.split("/")
        project.suite(
            name,
            [add_case(4, "solve_4", issues=2007)],
            names,
            device,
            threads=1,
            sections=SHORT_BATCHES,
        )
    shutil.copy(project.folder / "config/suites/cpu/cpu_ops.yaml", project.folder / "my_suite.yaml")
    product = {"format_string": "ij,jk->ik", "shapes": [[2, 2]] * 2}
    write(project.folder / "my_instances/product.json", json.dumps(product))
    shutil.rmtree(project.folder / "data/instances")
    write(project.folder / "data/instances/ours.json", json.dumps(product))
    sections = {"opt_flops": {"title": "Paths"}}
    project.suite(
        "einsum", [], ["pytorch-cpu"], "cpu", instances=True, sections=sections, threads=1
    )

    for program, *arguments in commands():
        if program == "snakemake":
            project.snakemake(*arguments)
        elif arguments[0] != "test":  # That is what is running.
            assert program == "./bench"
            if "--bench" in arguments:
                arguments[arguments.index("--repo") + 1] = benches.folder
            done = project.bench(*arguments)
            if arguments[0] in ("run", "compare") and "-n" not in arguments:
                assert (project.folder / done.stdout.splitlines()[-1]).is_file()

"""The tutorial's commands as they stand, on the real libraries and outside the checkout."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

from support import ROOT, git, needs_masks, require, write

PAGE = (ROOT / "docs/tutorial.md").read_text("utf-8")
SAVED = re.findall(r"Save this as `(.*?)`.*?```\w+\n(.*?)```", PAGE, re.S)
COMMANDS = [shlex.split(block) for block in re.findall("```sh\n(.*?)```", PAGE, re.S)]


def install(project, origin):
    """Returns the folder of a new environment's programs."""
    source, venv = project.folder, project.base / "venv"
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    for words in (["init", "-q"], ["add", "--all"], ["commit", "-qm", "all"]):
        git(source, *words)
    uv, wanted = [sys.executable, "-m", "uv", "--quiet"], [f"git+{source.as_uri()}"]
    if origin != "git URL":
        subprocess.run([*uv, "build", source, "--out-dir", project.base / "dist"], check=True)
        oldest = ["--resolution", "lowest-direct", "--requirement", source / "pyproject.toml"]
        wanted = [*project.base.glob("dist/*.whl"), *oldest]
    subprocess.run([*uv, "venv", "--python", sys.executable, venv], check=True)
    subprocess.run([*uv, "pip", "install", "--python", venv, *wanted], check=True)
    commit = git(source, "rev-parse", "HEAD")
    shutil.rmtree(source)
    return venv / "bin", commit


@needs_masks
@pytest.mark.parametrize("origin", ["wheel, with the oldest packages", "git URL"])
def test_the_tutorial_leads_to_a_result_a_verdict_a_commit_a_cause_and_a_plot(real, origin):
    require("valgrind")
    programs, installed = install(real, origin)
    shutil.copytree(ROOT / "examples", real.folder / "examples")
    for name, text in SAVED:
        write(real.folder / name, text)
    env, said = real.env | {"PYTHONPATH": "", "PATH": f"{programs}:{real.env['PATH']}"}, []
    for program, *arguments in COMMANDS:
        program = {"./bench": "tenferro-bench", ".venv/bin/python": "python"}.get(program, program)
        options = {"cwd": real.folder, "env": env, "capture_output": True, "text": True}
        done = subprocess.run([program, *arguments], **options)
        assert done.returncode == (arguments[0] == "compare"), done.stderr
        said.append(done.stderr + done.stdout)

    first, history, verdict, commit, cause, own, table = said
    assert re.search(r"(\d+) of \1 rows passed", first)[0] in PAGE
    assert history in PAGE and installed[:12] in real.text("result/trial/local/file/products.md")
    assert "1 slower" in verdict and shlex.join(["tenferro-bench", *COMMANDS[3][1:]]) in verdict
    assert re.search(r"became slower, .* with:\n  \w+ Simplify the test for common words", commit)
    assert re.search(r"^Function .*\nwords::is_common ", cause, re.M)
    assert "8 of 8 rows passed" in own and re.search(r"^Family .*", own, re.M)[0] in PAGE
    assert re.search(r"^256 +[\d.]+ +[\d.]+$", table, re.M)
    assert (real.folder / "products.png").read_bytes().startswith(b"\x89PNG")


FIRST_USES = """
import sys
from concurrent.futures import ThreadPoolExecutor
from pydantic import create_model
from tenferro_bench.model.base import Record

sys.setswitchinterval(1e-6)
with ThreadPoolExecutor(4) as pool:
    for _ in range(200):
        kind = create_model("New", __base__=Record, size=int)
        assert [*pool.map(lambda size: kind(size=size).size, range(8))] == [*range(8)]
"""


def test_threads_may_share_a_records_first_use_with_the_oldest_packages(real):
    programs, _ = install(real, "wheel")
    subprocess.run([programs / "python", "-I", "-c", FIRST_USES], check=True)

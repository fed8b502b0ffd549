"""The tutorial's commands as they stand, on the real libraries."""

import re
import shlex
import shutil
import subprocess
import sys

from support import ROOT, needs_masks, require, write

PAGE = (ROOT / "docs/tutorial.md").read_text("utf-8")
SAVED = re.findall(r"Save this as `(.*?)`.*?```\w+\n(.*?)```", PAGE, re.S)
COMMANDS = [shlex.split(block) for block in re.findall("```sh\n(.*?)```", PAGE, re.S)]


@needs_masks
def test_the_tutorial_leads_to_a_result_a_verdict_a_commit_a_cause_and_a_plot(real):
    require("valgrind")
    shutil.copytree(ROOT / "examples", real.folder / "examples")
    for name, text in SAVED:
        write(real.folder / name, text)
    real.apart, said = True, []
    for program, *arguments in COMMANDS:
        if program == "./bench":
            done = real.bench(*arguments, status=int(arguments[0] == "compare"))
        else:
            command = [program.replace(".venv/bin/python", sys.executable), *arguments]
            options = {"cwd": real.folder, "env": real.env, "capture_output": True, "text": True}
            done = subprocess.run(command, check=True, **options)
        said.append(done.stderr + done.stdout)

    first, history, verdict, commit, cause, own, table = said
    assert re.search(r"(\d+) of \1 rows passed", first)[0] in PAGE
    assert history in PAGE
    assert "1 slower" in verdict and shlex.join(COMMANDS[3][1:]) in verdict
    assert re.search(r"became slower .* with \w+ Simplify the test for common words", commit)
    assert re.search(r"^Function .*\nwords::is_common ", cause, re.M)
    assert "8 of 8 rows passed" in own
    assert re.search(r"^256 +[\d.]+ +[\d.]+$", table, re.M)
    assert (real.folder / "products.png").read_bytes().startswith(b"\x89PNG")

"""CONTRIBUTING.md's example of adding an operation, as it stands."""

import re
import shlex
import shutil
import subprocess
import sys

from support import ROOT

PAGE = (ROOT / "CONTRIBUTING.md").read_text("utf-8").partition("## Adding an operation")[2]


def test_the_recipe_gives_a_checked_row_and_breaks_no_test(real):
    for part in ("docs", "tests"):
        shutil.copytree(ROOT / part, real.folder / part, ignore=shutil.ignore_patterns("__*"))
    shutil.copy(ROOT / "pyproject.toml", real.folder)
    for path, edit in re.findall(r"(?s)`([\w/.]+)`:\n\n```diff\n(.*?)```", PAGE):
        lines = edit.splitlines(keepends=True)
        old, new = ("".join(x[1:] or "\n" for x in lines if x[0] != sign) for sign in "+-")
        real.edit(path, old, new)
    real.apart = True
    _, *arguments = shlex.split(re.search(r"(?s)```sh\n(.*?)```", PAGE)[1])
    assert re.search(r": ([1-9]) of \1 rows passed", real.bench(*arguments).stderr)
    tests = [sys.executable, "-m", "pytest", "--quiet", "tests/reference", "tests/catalog"]
    done = subprocess.run(tests, cwd=real.folder, env=real.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout

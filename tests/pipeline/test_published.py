"""The reports that the repository carries."""

import shutil

import pytest

from support import ROOT, git
from tenferro_bench.catalog.suites import suite_files

pytestmark = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")


def tracked(*folders):
    return git(ROOT, "ls-files", "-z", "--", *folders).rstrip("\0").split("\0")


def test_a_clone_renders_every_report_again_byte_for_byte(project):
    reports = tracked("result")
    for name in [*tracked("data/results"), *(n for n in reports if n.endswith(".json"))]:
        (project.folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, project.folder / name)
    project.bench("report")
    project.bench("status")
    for name in (name for name in reports if "/unit-tests/" not in name):
        assert (project.folder / name).read_bytes() == (ROOT / name).read_bytes(), name


def test_the_readme_links_a_report_of_every_cpu_suite():
    readme, reports = (ROOT / "README.md").read_text("utf-8"), tracked("result")
    for suite in (name for name in suite_files() if name.startswith("cpu/")):
        assert any(f"]({name})" in readme for name in reports if name.endswith(f"/{suite}.md"))

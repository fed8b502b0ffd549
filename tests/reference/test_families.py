"""The shape that keeps the harness cheap to extend."""

import re

import pytest

from support import ROOT
from tenferro_bench.catalog.operations import families, operations

FILES = [
    path
    for path in sorted(ROOT.glob("workflow/workers/**/families/*.*"))
    if path.stem not in ("mod", "__init__")
]


def entries_in(text):
    """The operations that a file's table names: one a string, or several in `namesakes`."""
    table = re.search(r"(?ms)^(?:\w+ )*OPERATIONS\b.*?(?=\n\n\w|\Z)", text)[0]
    words = re.findall(r'(?<!=)"(\w+)"', table)
    words += " ".join(re.findall(r'namesakes\([\w.]+, "(.*?)"', table)).split()
    return set(words) & operations().keys()


@pytest.mark.parametrize("path", FILES, ids=lambda p: str(p.relative_to(ROOT / "workflow/workers")))
def test_a_workers_file_holds_one_family_and_needs_no_other(path):
    text = path.read_text("utf-8")
    assert {operations()[name].family for name in entries_in(text)} == {path.stem}
    others = "|".join(families() - {path.stem})
    imports = (
        rf"(super|families)::\{{?({others})\b|from \.({others}) |from \. import .*\b({others})\b"
    )
    assert not re.search(imports, text)


def test_the_protocol_lists_every_operation():
    page = (ROOT / "docs/protocol.md").read_text("utf-8")
    assert [name for name in operations() if f"`{name}`" not in page] == []

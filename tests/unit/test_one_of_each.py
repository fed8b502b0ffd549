"""The shape that keeps the harness cheap to extend."""

import re

import pytest

from support import ROOT
from tenferro_bench.catalog.operations import operations

FILES = [
    path
    for path in sorted(ROOT.glob("workflow/workers/**/families/*.*"))
    if path.stem not in ("mod", "__init__")
]


@pytest.mark.parametrize("path", FILES, ids=lambda p: str(p.relative_to(ROOT / "workflow/workers")))
def test_a_workers_file_holds_one_family_and_needs_no_other(path):
    text, families = path.read_text("utf-8"), {each.family for each in operations().values()}
    assert path.stem in families
    # A loss names the operations that it sums, and a match on parameters or routes is no entry.
    entry = r'(?m)^\s*\(?"(\w+)"(?:,(?! [\w.]+\) =>)| => (?!{)|:)'
    entries = re.findall(entry, text.rpartition("OPERATIONS")[2])
    assert {operations()[name].family for name in entries if name in operations()} <= {path.stem}
    others = "|".join(families - {path.stem})
    assert not re.search(rf"(super|families)::({others})\b|from \.({others}) ", text)


def test_the_protocol_lists_every_operation():
    page = (ROOT / "docs/protocol.md").read_text("utf-8")
    assert [name for name in operations() if f"`{name}`" not in page] == []

"""The manual's links, and its reference against the code."""

import re
import shlex

import pytest
import typer

from support import ROOT
from tenferro_bench.catalog.config import Config, Rust
from tenferro_bench.catalog.suite_schema import CaseEntry, SuiteFile
from tenferro_bench.cli.app import make_app
from tenferro_bench.commands.flags import spelt
from tenferro_bench.model.task import Input

GUIDES = sorted(ROOT.glob("docs/*.md"))
PAGES = [*sorted(ROOT.glob("*.md")), ROOT / "config/README.md", *GUIDES]
REFERENCE = (ROOT / "config/README.md").read_text("utf-8")
COMMANDS = typer.main.get_command(make_app()).commands
FLAGS = {
    name: {
        flag
        for each in command.params
        for flag in (*each.opts, *each.secondary_opts)
        if flag.startswith("-")
    }
    for name, command in COMMANDS.items()
}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def table_after(text):
    """The cells of each row of the reference's next table."""
    table = re.search(r"^\| ---.*\n((?:\|.*\n)+)", REFERENCE.partition(text)[2], re.M)[1]
    return [line[2:-2].split(" | ") for line in table.splitlines()]


def names_in(rows):
    return {name for row in rows for name in re.findall(r"`([a-z][\w.]*)", row[0])}


@each_page
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in GUIDES if f"](docs/{page.name})" not in readme] == []


@each_page
def test_every_command_that_is_shown_has_its_flags(page):
    text = page.read_text("utf-8").replace("\\\n", "")
    for name, rest in re.findall(r"\./bench ([a-z]+)([^`\n)&]*)", text):
        words = shlex.split(rest.partition(" -- ")[0], comments=True)
        if name != "test":
            assert {word for word in words if word.startswith("-")} <= FLAGS[name], rest


def test_the_reference_has_every_command_and_flag_and_no_other():
    assert names_in(table_after("## Commands\n")) == set(COMMANDS)
    of_keys = {spelt(key) for key in names_in(table_after("## Keys that are also flags"))}
    named = set(re.findall(r"(?<![\w-])(--[a-z][a-z-]*|-n)\b", REFERENCE))
    flags = set().union(*FLAGS.values())
    assert flags - named - of_keys == set()
    snakemakes = {"--config", "--configfile"}
    sides = {"--baseline", "--candidate"}  # A command takes these as arguments.
    assert (named | of_keys) - flags == {"--help", "--version", *snakemakes, *sides}


def test_the_reference_has_every_key_and_no_other():
    rows = table_after("## Keys that are also flags") + table_after("## Other keys")
    in_the_example = re.findall(r"^(\w+):", REFERENCE.partition("```yaml\nworkers")[2], re.M)
    keys = {*Config.model_fields, *(f"rust.{key}" for key in Rust.model_fields)} - {"rust"}
    assert names_in(rows) | {"workers", *in_the_example[:3]} == keys


def test_the_reference_gives_the_true_defaults():
    checked = 0
    for keys, defaults, _ in table_after("also flags") + table_after("## Other keys"):
        names, values = re.findall(r"`([a-z_]+)`", keys), defaults.split(", ")
        for name, value in zip(names, values, strict=False):
            if re.fullmatch(r"\d+|true|false|`\w+`", value):
                assert str(Config.model_fields[name].default).lower() == value.strip("`"), name
                checked += 1
    assert checked > 10


@pytest.mark.parametrize(
    ("heading", "model"),
    [("| In a case", CaseEntry), ("| In an input", Input), ("| In a suite", SuiteFile)],
)
def test_the_reference_has_every_field_of_a_suite_and_no_other(heading, model):
    assert names_in(table_after(heading)) == set(model.model_fields)

"""Names, locales and single samples, from the suite file to the published files."""

import html
import json
import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
import yaml
from markdown_it import MarkdownIt

from support import add_case
from tenferro_bench.pages.reports import canvas

ONE = "result/lab/toy/one.md"


def rendered(project, report=ONE):
    page = MarkdownIt("commonmark").enable("table").render(project.text(report))
    return page.replace(' style="text-align:left"', "")


def test_fault_07_a_locale_with_decimal_commas_changes_nothing(project, tmp_path):
    if not shutil.which("localedef"):
        pytest.skip("needs localedef, to make a locale")
    # A system may have no locale sources, so this one is complete in itself.
    source = 'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'
    characters = "".join(f"<U{code:04X}> \\x{code:02x}\n" for code in range(128))
    (tmp_path / "map").write_text(f"<code_set_name> ASCII\nCHARMAP\n{characters}END CHARMAP\n")
    making = ["localedef", "--force", "--charmap", tmp_path / "map", tmp_path / "comma"]
    subprocess.run(making, input=source.encode(), capture_output=True)
    plain = dict(project.env)
    project.env |= {"LOCPATH": str(tmp_path), "LC_ALL": "comma"}
    assert subprocess.check_output(["locale", "decimal_point"], env=project.env) == b",\n"

    project.apart = True
    project.suite("one", [add_case(4, "größe")])
    project.bench("run", "toy/one", "--target", "lab")
    assert project.bench("list", "toy/one").stdout == "gr\\xf6\\xdfe\n"
    files = sorted((project.folder / ONE).parent.iterdir())
    under_commas = [path.read_bytes() for path in files]
    project.env, project.apart = plain, False
    project.bench("report")
    assert [path.read_bytes() for path in files] == under_commas
    assert float(project.rows(ONE)[0]["median_ns"]) > 0
    assert "Nothing to be done" in project.planned(ONE)[1]


def test_fault_08_nan_and_a_single_sample_leave_files_that_parse_strictly(project):
    project.script("alpha", faults={8: "nan"})
    report = project.bench("run", "toy/one", "--samples", 1, status=1).stdout.strip()
    single, nan = project.rows(report)
    assert (single["status"], single["samples"]) == ("ok", "1")
    assert float(single["median_ns"]) > 0
    assert single["ci_low_ns"] == single["ci_high_ns"] == single["cov"] == single["iqr_ns"] == ""
    assert (nan["status"], nan["median_ns"]) == ("failed", "")

    run = project.folder / "data/results" / nan["run"]
    packed = subprocess.check_output(["gzip", "-dc", run / "rows.jsonl.gz"], text=True)
    for text in [*packed.splitlines(), project.text(report.replace(".md", ".json"))]:
        json.loads(text, parse_constant=pytest.fail)
    assert yaml.safe_load((run / "run.yaml").read_bytes())["format"] == 2
    ElementTree.parse((project.folder / report).with_suffix(".svg"))


def test_fault_10_awkward_ids_give_five_results_and_five_links(project, tmp_path):
    names = ["a/b", "a_b", "A_b", "x" * 299 + "1", "x" * 299 + "2", "../../../../escape"]
    project.suite("one", [add_case(2 + index, name) for index, name in enumerate(names)])
    project.script("alpha", faults=dict.fromkeys(range(2, 8), "wrong"))
    project.bench("run", "toy/one", "--target", "lab", status=1)
    page = rendered(project)
    links = re.findall(r'<a href="#(.*?)">(.*?)</a>', page)
    assert [name for _, name in links] == names
    for target, name in links:
        (row,) = (row for row in page.split("<tr>") if f'id="{target}"' in row)
        assert f"<td>{name}</td>" in row
    for target in re.findall(r'(?:href|src)="([^#].*?)"', page):
        assert ((project.folder / ONE).parent / target).is_file()

    project.script("alpha")
    project.bench("run", "toy/one", "--target", "lab")
    assert [row["case"] for row in project.rows(ONE) if row["median_ns"]] == names
    assert set(os.listdir(tmp_path)) == {"project", "cache", "lock", "journal", "alpha.json"}  # noqa: PTH208


def test_fault_11_names_and_errors_stay_text(project):
    name, error = "=a|b <f64> *c* $$x$$", "-1 | Tensor<f64>\n# **no**\r[link](x) \\"
    labelled = add_case(4, "=fine", labels={"operation": name})
    project.suite("one", [labelled, add_case(8, name)], title=name, about=error)
    project.script("alpha", faults={8: "error"}, error=error, hello={"notes": [error]})
    project.bench("run", "toy/one", "--target", "lab", status=1)

    page = rendered(project)
    assert set(re.findall(r"<(\w+)", page)) <= {
        *("h1", "h2", "h3", "p", "ul", "li", "a", "br", "strong", "img", "pre", "code"),
        *("table", "thead", "tbody", "tr", "th", "td"),
    }
    assert page.count("<h1>") == 1
    (row,) = (row for row in page.split("<tr>") if "failed: " in row and "<td" in row)
    cells = [re.sub("<a .*?</a>", "", cell) for cell in re.findall("<td.*?>(.*?)</td>", row)]
    cells = [html.unescape(cell.replace("<br>", "\n")) for cell in cells]
    assert (len(cells), cells[0], cells[-1]) == (7, name, "failed: " + error.replace("\r", "\n"))

    assert [row["case"] for row in project.rows(ONE)] == ["'=fine", f"'{name}"]
    assert project.rows(ONE)[1]["reason"] == f"'{error}"
    plot = ElementTree.parse((project.folder / ONE).with_suffix(".svg"))
    assert name in plot.getroot().itertext()


@pytest.mark.parametrize("form", ["{common}/{own}", "{own}/{common}", "{common}/{own} ({common})"])
def test_a_plots_labels_keep_the_part_that_differs(form):
    common, owns = "/".join(["a_long_shared_word"] * 4), ["get", "get_mut", "get_unchecked"]
    labels = canvas.labels([form.format(common=common, own=own) for own in owns], 40)
    assert all(own in label and len(label) <= 40 for own, label in zip(owns, labels, strict=True))
    assert len(set(labels)) == len(owns)

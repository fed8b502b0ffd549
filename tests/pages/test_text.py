import html
import json
import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tenferro_bench.measure.process import split_reply
from tenferro_bench.model.text import counted, duration, number
from tenferro_bench.pages.reports.markdown import markdown

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
AWKWARD = st.text("a1_*|<>&[]()!`\\~$#-+=.:/;\n é", min_size=1).map(str.strip).filter(bool)


def shown(fragment):
    fragment = fragment.replace("<!---->", "")
    assert "<" not in fragment.replace("<br>", "")
    return html.unescape(fragment.replace("<br>", "\n"))


@given(AWKWARD)
@example("Tensor<f64> | a*b*c\n=1+1")
def test_fault_11_text_in_a_cell_stays_text_and_columns_hold(text):
    page = MARKDOWN.render(f"| a | b |\n| --- | --- |\n| {markdown(text)} | end |")
    assert [shown(cell) for cell in re.findall("<td>(.*?)</td>", page)] == [text, "end"]


@given(AWKWARD)
@example("12. twelve")
@example("---")
def test_fault_11_text_in_a_paragraph_stays_text(text):
    assert shown(re.fullmatch("<p>(.*)</p>\n", MARKDOWN.render(markdown(text)))[1]) == text


def test_case_ids_stay_searchable():
    assert markdown("add_f64_eager-ad_size4_single") == "add_f64_eager-ad_size4_single"


@given(st.floats(1e-3, 1e13))
def test_fault_22_times_keep_their_digits_in_a_fitting_unit(ns):
    value, unit = duration(ns).split()
    scale = {"ns": 1, "µs": 1e3, "ms": 1e6, "s": 1e9}[unit]
    assert float(value) * scale == pytest.approx(ns, rel=6e-4)
    assert ns < 1 or unit == "s" or 1 <= float(value) <= 1000
    assert len(number(ns / 1e6).replace(".", "").lstrip("0")) >= 3


@given(st.binary().filter(lambda noise: b"\n" not in noise), st.integers(0))
def test_fault_23_a_reply_is_found_after_any_noise(noise, ns):
    assert split_reply(noise + json.dumps({"ns": ns}).encode()) == (noise, {"ns": ns})


@pytest.mark.parametrize("line", [b"", b"[1]", b'{"loss": {"ns": 1}}', b'{"ns": 1} and more'])
def test_other_lines_are_no_reply(line):
    assert split_reply(line) == (line, None)


@pytest.mark.parametrize(
    ("counts", "words"),
    [([1], "1 thread"), ([1, 2], "1 and 2 threads"), ([1, 2, 4, 8], "1, 2, 4 and 8 threads")],
)
def test_counts_are_listed_as_in_a_sentence(counts, words):
    assert counted(counts, "thread") == words

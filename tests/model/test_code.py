"""Which edits change the fingerprint of a source file."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenferro_bench.model.code import code_fingerprint, rust_code

SAME = {
    "py": [
        ("x = 1", "# Why.\nx = 1  # How.\n"),
        ("def f():\n  return 1", '"""Module."""\ndef f():\n  """Function."""\n  return (1)'),
        ("class A:\n  x: int", 'class A:\n  x: int\n  """Attribute."""'),
    ],
    "rs": [
        ("f(a, b)", "//! Crate.\nf(/* one /* nested */ */ a,\n   b) // It's \"so."),
        ("fn f<'a>(x: &'a u8) {}", "/// Item.\nfn f<'a>(x: &'a u8) {} // 'a"),
        ("let c = '\"';", "let c = '\"'; // \""),
        ("a +\nb", "a +// Why.\nb"),
    ],
    "jl": [
        (
            "f(x) = x'\ng() = 1\n",
            '# Why.\n"""\nDoc.\n"""\nf(x) = x\' # It\'s so.\n\n"Doc."\ng() = 1\n',
        ),
        ("f(a)\n", "#= one #= nested =# =#\nf(a)\n"),
    ],
    "toml": [("[a]\nb = 1", "# Why.\n[a]\nb  =  1")],
}
DIFFERENT = {
    "py": [
        ("x = 0", "x = False"),
        ("x = 1", "x = 1.0"),
        ("x = '# a'", "x = '# b'"),
        ("f('a')", "f('b')"),
        ("x = ['a']", "x = []"),
        ("from . import a", "from .. import a"),
        ("not Python # a", "not Python at all # b"),
    ],
    "rs": [
        ('"// a"', '"// b"'),
        ('"a  b"', '"a b"'),
        ('r#"a" // a"#', 'r#"a" // b"#'),
        ('"\\" // a"', '"\\" // b"'),
        ('\'"\', "// a"', '\'"\', "// b"'),
        ("'\\'', '\"', \"// a\"", "'\\'', '\"', \"// b\""),
        ("a && b", "a & &b"),
        ("#[inline] fn f() {}", "fn f() {}"),
        ("/* never closed a", "/* never closed b"),
    ],
    "jl": [
        ('f("# a")', 'f("# b")'),
        ('f("$(g("#")) a")', 'f("$(g("#")) b")'),
        ("f('#', a)", "f('#', b)"),
        ("[a -b]", "[a - b]"),
        ("a\n-b", "a -b"),
        ('x = """\n# a\n"""', 'x = """\n# b\n"""'),
    ],
    "toml": [('a = "# a"', 'a = "# b"')],
    "txt": [("# a", "# b")],
}


def pairs(table):
    return [(suffix, *pair) for suffix, own in table.items() for pair in own]


def mark(folder, suffix, text):
    (path := folder / f"code.{suffix}").write_text(text, encoding="utf-8")
    return code_fingerprint(path)


@pytest.mark.parametrize(("suffix", "before", "after"), pairs(SAME))
def test_comments_docstrings_and_spacing_do_not_count(tmp_path, suffix, before, after):
    assert mark(tmp_path, suffix, before) == mark(tmp_path, suffix, after)


@pytest.mark.parametrize(("suffix", "before", "after"), pairs(DIFFERENT))
def test_code_counts_even_where_it_looks_like_a_comment(tmp_path, suffix, before, after):
    assert mark(tmp_path, suffix, before) != mark(tmp_path, suffix, after)


AWKWARD = st.text("a '\"/*#\\", max_size=8)
PLAIN = st.text("a '\"#\\", max_size=8)
TOKENS = st.one_of(
    st.sampled_from(["a", "r", "'long", "'\"'", "'\\''", "'/'", "/", "*", "&&", "(", "#"]),
    AWKWARD.map(lambda text: '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'),
    AWKWARD.map(lambda text: f'r{"#" * 9}"{text}"{"#" * 9}'),
)
GAPS = st.one_of(
    st.sampled_from([" ", "\n\t"]),
    AWKWARD.map(" //{}\n".format),
    PLAIN.map(" /*{0} /* {0} */ */ ".format),
)


@given(st.lists(st.tuples(TOKENS, GAPS)))
def test_rust_keeps_every_token_and_nothing_between_them(parts):
    tokens = " ".join(token for token, _ in parts).replace("'long", "' long")
    assert rust_code("".join(token + gap for token, gap in parts)) == tokens

"""Files as people really save and type them, and files that are too much."""

import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from support import ROOT, SHIPPED, TESTS
from tenferro_bench.catalog import files, limits
from tenferro_bench.catalog.config import load_config
from tenferro_bench.catalog.instances import read_instance
from tenferro_bench.catalog.patterns import read_patterns
from tenferro_bench.catalog.schemas import schemas
from tenferro_bench.catalog.suites import read_suite
from tenferro_bench.commands.adapter import CONFORMANCE
from tenferro_bench.model.base import UserError

# What stands between « and » is one of our words. The rest is the user's own text.
CONFIG = """\
«threads»: 1,4
«effort»: «scan»
«fresh»: «true»
«backends»: [«tenferro», «jax-cpu»]
«cases»: Mine*
«env»: {Name: Value}
«rust»: {«optimised»: «false»}
«targets»:
  «lab»: {«suites»: «cpu/fft», «features»: «blas-mkl»}
"""
SUITE = """\
«backends»: «tenferro»
«routes»: {eager: {«summary»: Eagerly}}
«sections»: {only: {«title»: Only, «columns»: [«case», «median»]}}
«cases»:
  - «id»: Add_${N}
    «for»: {N: [4, 8], type: [«f32»]}
    «op»: «add»
    «route»: «eager»
    «section»: «only»
    «tolerance»: 1e-8
    «inputs»: [&x {«shape»: [$N], «dtype»: $type, «kind»: «positive»}, *x]
"""
INSTANCE = """\
{
\t"«name»": 1.10,
\t"«format_string»": "iJ,Jk->ik",
\t"«shapes»": [[2, 3], [3, 4]],
\t"«dtype»": "«complex64»",
\t"num_tensors": 2,
\t"«paths»": {"«opt_size»": {"«path»": [[0, 1]]}}
}
"""
PATTERNS = """\
{"«index_base»": 1, "«patterns»": [
  {"«id»": "Mine", "«shape»": [2, 3], "«perm»": [2, 1], "«dtype»": "«c32»",
   "notes": "\\ud83d\\ude00",
   "«participants»": ["«hptt»"], "«src_layout»": {"«kind»": "«col_major»"}}
]}
"""
KINDS = {
    "config.yaml": (CONFIG, lambda path: load_config([path], {})),
    "suite.yaml": (SUITE, lambda path: read_suite("a/b", path, SHIPPED).cases),
    "instance.json": (INSTANCE, read_instance),
    "patterns.json": (PATTERNS, lambda path: list(read_patterns(path, ["hptt"]))),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("typed")


def read(folder, name, text, encoding="utf-8"):
    (folder / name).write_bytes(re.sub("[«»]", "", text).encode(encoding))
    return KINDS[name][1](folder / name)


@pytest.mark.parametrize("name", KINDS)
@given(
    st.randoms(use_true_random=False),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_a_file_reads_the_same_in_any_letter_case_however_it_was_saved(
    folder, name, chance, encoding, newline
):
    def recased(word):
        return chance.choice([str.lower, str.upper, str.title])(word[1])

    typed = re.sub("«(.*?)»", recased, KINDS[name][0]).replace("\n", newline)
    assert read(folder, name, typed, encoding) == read(folder, name, KINDS[name][0])


def test_users_own_text_keeps_its_case_and_its_digits(folder):
    config, (case, _), instance, (pattern,) = (read(folder, n, KINDS[n][0]) for n in KINDS)
    assert (config.cases, config.env) == (("Mine*",), {"Name": "Value"})
    assert (case.listing.id, instance.name, pattern.id) == ("Add_4", "1.10", "Mine")
    assert instance.format_string == "iJ,Jk->ik"


def test_a_flag_overrides_a_key_in_another_case(folder):
    (folder / "layer.yaml").write_text("Threads: 4")
    assert load_config([folder / "layer.yaml"], {"threads": "2"}).threads == (2,)


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("config.yaml", "«fresh»", "Threads", "line 3: Threads: this is the same key as 'threads'"),
        ("config.yaml", "«scan»", "Scna", "line 2: effort: 'scna' is not a choice; did you mean"),
        ("config.yaml", "«rust»: {«optimised»", "Rust: {optimized", "line 7: rust.optimized: unk"),
        ("suite.yaml", "«route»", "OP", "line 8: cases.0.OP: this is the same key as 'op'"),
        ("suite.yaml", "«median»", "medain", "line 3: sections.only.columns.1: 'medain' is not a"),
        ("suite.yaml", "«add»", "qqq", "line 5: cases.0: no operation is called 'qqq'; see docs/"),
        ("instance.json", '"num_tensors"', "// n", "line 6: not valid JSON: Expecting property"),
        ("instance.json", "2,\n", "x,\n", "line 6: not valid JSON: Expecting value, at 'x,'"),
        ("instance.json", "«dtype»", "dtpye", "line 5: dtpye: unknown key; did you mean 'dtype'?"),
        ("instance.json", "num_tensors", "shapes", "line 6: the key 'shapes' appears twice"),
        ("instance.json", "[3, 4]", "[3, 0]", "line 4: shapes.1.1: should be greater than 0"),
        ("patterns.json", "«index_base»", "indexbase", "line 1: indexbase: unknown key; did you"),
        ("patterns.json", "«kind»", "knid", "line 4: patterns.0.src_layout.knid: unknown key; did"),
    ],
)
def test_a_typo_is_named_with_its_file_and_line(folder, name, old, new, message):
    with pytest.raises(UserError, match=re.escape(f"{name}, {message}")):
        read(folder, name, KINDS[name][0].replace(old, new))


def aliases(items):
    return "a0: &a0 [x]\n" + "".join(
        f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * items}]\n" for n in range(40)
    )


def product(n):
    axes = f"{{a: {list(range(100))}, b: {list(range(150))}}}"
    return f"  - {{id: '{n}_${{a}}_$b', for: {axes}, op: abs, inputs: [{{shape: [1]}}]}}\n"


TOO_MUCH = {
    "size": ("config.yaml", "#" * (limits.MOST_YAML_BYTES + 1), "size is 1 MiB"),
    "JSON size": ("instance.json", " " * (limits.MOST_JSON_BYTES + 1), "size is 32 MiB"),
    "nesting": ("config.yaml", "a: " + "[" * 32 + "]" * 32, "nesting is 32 levels"),
    "endless nesting": ("config.yaml", "a: " + "[" * 500_000, "nesting"),
    "nesting by aliases": ("config.yaml", aliases(1), "nesting is 32 levels"),
    "JSON nesting": ("instance.json", "[" * 501 + "]" * 501, "nesting is 500 levels"),
    "endless JSON nesting": ("patterns.json", "[" * 500_000, "nesting is 500 levels"),
    "aliases": ("suite.yaml", aliases(9), "limit is 1,000,000 values"),
    "a loop": ("suite.yaml", "cases: &all [{params: *all}]", "*all would hold itself"),
    "cases": ("suite.yaml", f"backends: a\ncases:\n{product(1)}{product(2)}", "30,000 cases"),
}


@pytest.mark.parametrize("kind", TOO_MUCH)
def test_too_much_is_refused_by_its_limit(folder, kind):
    name, text, message = TOO_MUCH[kind]
    with pytest.raises(UserError, match=f"{name}.*{re.escape(message)}"):
        read(folder, name, text)


def test_an_endless_file_is_not_read_to_its_end():
    with pytest.raises(UserError, match="size is 1 MiB"):
        files.read(Path("/dev/zero"))


def test_the_shipped_schemas_are_current():
    shipped = {path.name: path.read_text("utf-8") for path in ROOT.glob("config/schemas/*")}
    assert shipped == schemas(), "run ./bench schemas"


def faults(kind, content):
    schema = json.loads((ROOT / f"config/schemas/{kind}.json").read_bytes())
    return [
        error.json_path for error in jsonschema.Draft202012Validator(schema).iter_errors(content)
    ]


def as_an_editor_reads(text):
    return json.loads(json.dumps(yaml.load(text, yaml.CSafeLoader)))


@pytest.mark.parametrize(
    ("kind", "paths"),
    [
        ("config", ROOT.glob("config/*.yaml")),
        ("suite", [*ROOT.glob("config/suites/*/*"), CONFORMANCE, TESTS / "conformance/dnn.yaml"]),
        ("instance", ROOT.glob("data/instances/*.json")),
    ],
)
def test_an_editor_accepts_every_shipped_file(kind, paths):
    found = {path.name: faults(kind, as_an_editor_reads(path.read_bytes())) for path in paths}
    assert found and not any(found.values()), found


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("config.yaml", "«effort»", "efort"),
        ("config.yaml", "«scan»", "hard"),
        ("suite.yaml", "«positive»", "postive"),
        ("suite.yaml", "«tolerance»", "tolerence"),
        ("instance.json", "[3, 4]", "[3, 0]"),
        ("patterns.json", "«perm»", "prem"),
    ],
)
def test_an_editor_marks_a_typo(name, old, new):
    parse = json.loads if name.endswith("json") else as_an_editor_reads
    clean, spoilt = (
        faults(Path(name).stem, parse(re.sub("[«»]", "", text)))
        for text in (KINDS[name][0], KINDS[name][0].replace(old, new))
    )
    assert spoilt and not clean

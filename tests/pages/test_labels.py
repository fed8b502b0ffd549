"""A page says what was measured, and holds nothing that was not chosen."""

import json
import shlex
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import add_case, git, write
from tenferro_bench.build.cargo_settings import lowers_optimisation
from tenferro_bench.host import libraries, system
from tenferro_bench.model.fingerprint import fingerprint
from tenferro_bench.model.public import public_hello, public_row, public_text, secrets_in
from tenferro_bench.model.run import Allocation, Hello, Row
from tenferro_bench.store.runs import read_run

ONE = "result/lab/toy/one.md"
RUN = ("run", "toy/one", "--target", "lab")


def test_a_page_gives_its_coverage_its_harness_and_its_issues(project):
    cases = [add_case(4, issues=[1897]), add_case(6, issues=[1897]), add_case(8, coverage="full")]
    project.suite("one", cases)
    git(project.folder, "init", "--quiet")
    git(project.folder, "add", "--all")
    git(project.folder, "commit", "--quiet", "--message", "harness")
    commit = git(project.folder, "rev-parse", "HEAD")[:12]
    comparing = ("compare", "alpha", "beta", "--suite", "toy/one", "--budget", 1e-9)
    for command in (RUN, comparing):
        page = project.text(project.bench(*command).stdout.strip())
        assert "Coverage: quick, with 2 of 3 cases of toy/one" in page
        assert f"(commit {commit})" in page and " 1897 " in page

    git(project.folder, "commit", "--quiet", "--allow-empty", "--message", "later")
    project.bench(*RUN)
    assert f"(commit {commit})" in project.text(ONE)


def test_a_librarys_version_comes_from_its_package_or_its_banner(tmp_path):
    package = {"name": "llvm-openmp", "version": "23.1", "files": ["lib/libomp.so"]}
    write(tmp_path / "conda-meta/llvm-openmp.json", json.dumps(package))
    contents = {
        "libomp.so": "",
        "libmine_openblas.so": "\0OpenBLAS 0.3.30 DYN",
        "libblis.so.4": ".",
    }
    for name, content in contents.items():
        write(tmp_path / "lib" / name, content)
    found = libraries.describe((tmp_path / "lib").iterdir())
    assert found == ("OpenBLAS 0.3.30", "libblis.so.4", "llvm-openmp 23.1")


@pytest.mark.parametrize("name", ["OMP_NUM_THREADS", "OMP_THREAD_LIMIT", "GOTO_NUM_THREADS"])
def test_a_variable_that_overrules_the_thread_count_makes_a_trial(project, name):
    project.configure(env={name: 1})
    assert "/trial/" not in project.bench(*RUN, "-n").stdout
    project.configure(env={name: 3})
    assert name in project.snakemake("-n", ONE, status=2).stderr


@pytest.mark.parametrize(
    ("flags", "env", "lowered"),
    [
        (["-Copt-level=0"], {}, True),
        (["-C", "opt_level=s"], {}, True),
        (["--codegen=opt-level=1", "-Copt-level=3"], {}, False),
        ([], {"CARGO_PROFILE_RELEASE_OPT_LEVEL": "0"}, True),
        ([], {"CARGO_ENCODED_RUSTFLAGS": "-Copt-level=0"}, True),
        (["-Ctarget-cpu=native"], {}, False),
    ],
)
def test_a_lower_level_of_optimisation_is_known_in_any_spelling(flags, env, lowered):
    assert lowers_optimisation(flags, env) == lowered


def test_a_build_at_level_0_is_a_trial_and_is_not_called_optimised(project):
    project.use_native_standin()
    project.configure(rust=project.config["rust"] | {"flags": ["-Copt-level=0"]})
    page = project.bench(*RUN).stdout.strip()
    assert "/trial/" in page and "optimised: false" in project.text(page)


@pytest.mark.parametrize(
    ("groups", "files", "cpus"),
    [
        ("0::/\n", {"cpu.max": "max 100000\n"}, None),
        ("0::/a/b\n", {"a/cpu.max": "250000 100000\n", "a/b/cpu.max": "400000 100000\n"}, 2),
        (
            "3:cpu,cpuacct:/a\n",
            {"cpu/a/cpu.cfs_quota_us": "5\n", "cpu/a/cpu.cfs_period_us": "9\n"},
            1,
        ),
        ("3:cpu:/\n", {"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "9\n"}, None),
    ],
)
def test_the_tightest_quota_of_any_control_group_counts(monkeypatch, groups, files, cpus):
    known = {f"{system.GROUPS}/{name}": text for name, text in files.items()}
    known["/proc/self/cgroup"] = groups
    monkeypatch.setattr(system, "_read", lambda path: known.get(str(system.Path(path)), ""))
    assert system.cpu_quota() == cpus


def test_a_path_under_a_misspelt_key_is_refused(project):
    project.suite("one", [], instances=True, sections={"opt_flops": {"title": "Flops"}})
    instance = {"format_string": "ab,bc->ac", "shapes": [[2, 3], [3, 4]]}
    write(
        project.folder / "i/a.json", json.dumps(instance | {"paths": {"flops": {"path": [[0, 1]]}}})
    )
    assert "paths.flops" in project.bench(*RUN, "--instances", "i", status=2).stderr


def test_a_trial_joins_no_history_of_the_default_site(project):
    project.bench(*RUN)
    project.script("alpha", hello={"version": "9.private"})
    project.bench(*RUN, "--name", "mine")
    for flags, shown in [([], False), (["--trials"], True)]:
        project.bench("site", *flags)
        pages = project.folder.glob("site/reports/lab/**/*.html")
        assert any("9.private" in page.read_text("utf-8") for page in pages) == shown


def test_nothing_that_is_stored_is_the_salt_of_a_hidden_value(project):
    def stored():
        project.bench(*RUN, "--fresh")
        return read_run(project.rows(ONE)[0]["run"], project.folder / "data/results")

    project.configure(env={"PIN": "1234"})
    first = stored()
    salt = (project.base / "cache/host-token").read_text()
    assert first.run.env["PIN"] == f"hidden-{fingerprint(salt, '1234')[:8]}"
    assert not any(salt.encode() in content for content in project.stored().values())
    (project.base / "cache/host-token").unlink()
    subjects = [{row.key.subject for row in each.rows.values()} for each in (first, stored())]
    assert subjects[0].isdisjoint(subjects[1])


def as_rust_debugs(text):
    known = {"\n": "\\n", "\r": "\\r", "\t": "\\t", "\0": "\\0", '"': '\\"', "\\": "\\\\"}
    return (
        '"'
        + "".join(known.get(c, c if c.isprintable() else f"\\u{{{ord(c):x}}}") for c in text)
        + '"'
    )


SPELLINGS = [str, repr, ascii, json.dumps, quote, shlex.quote, as_rust_debugs]
SPELLINGS += [lambda text: repr(text.encode()), lambda text: json.dumps(text, ensure_ascii=False)]
AROUND = st.text(st.characters(codec="utf-8", exclude_characters="QZqz"), max_size=8)


@given(
    before=AROUND,
    middle=AROUND,
    after=AROUND,
    spellings=st.lists(st.sampled_from(SPELLINGS), max_size=2),
    padding=st.integers(0, 1200),
)
def test_a_hidden_value_is_in_no_text_of_a_worker_in_any_spelling(
    before, middle, after, spellings, padding
):
    secret = text = f"{before}QZQ{middle}ZQZ{after}"
    for spell in spellings:
        text = spell(f"got {text}.")
    text, secrets = "x" * padding + text + "y" * 490, secrets_in("", {"TOKEN": secret}, (), ())
    hello = Hello(
        protocol=1,
        library=text,
        version=text,
        build=text,
        routes=[text],
        provider=text,
        notes=[text],
    )
    step = Allocation(step=text, count=0, bytes=0, output_bytes=0)
    row = public_row(Row.model_construct(reason=text, note=text, allocations=[step]), secrets)
    shown = f"{public_hello(hello, secrets)} {row.reason} {row.note} {row.allocations}"
    assert "QZ" not in shown and "ZQ" not in shown


@pytest.mark.parametrize(
    "spell", [str.upper, lambda text: text[:20], lambda text: text[:14] + "\n" + text[14:]]
)
def test_a_value_that_a_program_has_cut_or_recased_is_hidden(spell):
    token = "tok0123456789abcdefghijklmnop"
    row = Row.model_construct(reason=f"no such key {spell(token)}", note="", allocations=[])
    assert set(public_row(row, [token]).reason.split()) == {"no", "such", "key", "<hidden>"}


@pytest.mark.parametrize(
    ("value", "said"),
    [
        ("postgres://bob:SEKPASS99@host/db", "SEKPASS99"),
        ("SEKRT6", "Ym9iOlNFS1JUNg=="),
        ("clé-secrète", "clé-secrète".encode().decode("latin-1")),
    ],
)
def test_a_password_or_a_recoded_value_is_hidden(value, said):
    assert public_text(f"refused: {said}!", [value]) == "refused: <hidden>!"

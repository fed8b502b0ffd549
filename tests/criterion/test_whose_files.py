"""A guess about who owns a file must never hide a slowdown, nor invent one."""

import subprocess

import pytest

from bench_workspace import PACKAGE, PLAIN, WORK, bench_of, verdicts
from support import git, write
from tenferro_bench.catalog.config import load_config
from tenferro_bench.criterion.recipes import spec_of
from tenferro_bench.sources import sources


def move_the_bench(workspace, name, library="", settings="", asked=""):
    """Into a package of its own, which has `spinner` as a dev-dependency."""
    folder, manifest = workspace.folder / "crates" / name, workspace.package / "Cargo.toml"
    criterion = f'criterion = {{ git = "{workspace.criterion.as_uri()}" }}'
    needs = f'[dev-dependencies]\nspinner = {{ path = "../spinner"{asked} }}\n{criterion}\n'
    target = '[[bench]]\nname = "plain"\nharness = false\n'
    write(manifest, PACKAGE.format("spinner", "1.0.0") + "[features]\nfast = []\n")
    write(folder / "Cargo.toml", PACKAGE.format(name, "1.0.0") + settings + needs + target)
    write(folder / "src/lib.rs", library)
    write(folder / "benches/plain.rs", bench_of(work=WORK))


def slowdown_is_seen(workspace):
    workspace.commit()
    row = workspace.compare("main~1", "main", status=1)[1]["work"]
    return row["verdict"] == "slower" and float(row["ratio"]) == pytest.approx(2, rel=0.2)


@pytest.mark.parametrize(
    ("name", "library", "settings"),
    [("timing", "", ""), ("timing", "pub const N: u8 = 1;", "publish = false\n")],
    ids=["an empty library", "a private package"],
)
def test_a_package_of_benches_does_not_take_its_library_along(workspace, name, library, settings):
    move_the_bench(workspace, name, library, settings)
    workspace.commit()
    workspace.set_cost(20)
    assert slowdown_is_seen(workspace)


@pytest.mark.parametrize("name", ["attestation", "derive"])
def test_a_package_that_only_the_bench_needs_may_be_what_it_measures(workspace, name):
    folder = workspace.folder / "crates" / name
    write(folder / "Cargo.toml", PACKAGE.format(name, "1.0.0"))
    workspace.append(workspace.package / "Cargo.toml", f'{name} = {{ path = "../{name}" }}\n')
    workspace.write_bench("plain", bench_of(work=f"spinner::spin({name}::COST)"))
    write(folder / "src/lib.rs", "pub const COST: u64 = 10;")
    workspace.commit()
    write(folder / "src/lib.rs", "pub const COST: u64 = 20;")
    assert slowdown_is_seen(workspace)


@pytest.mark.parametrize(
    ("path", "library"),
    [("README.md", '#[doc = include_str!("../README.md")] pub struct A;'), ("src/in.txt", "")],
)
def test_an_input_is_the_benchs_even_as_documentation_or_under_src(workspace, path, library):
    times = f'for _ in 0..include_str!("../{path}").len() {{ {WORK} }}'
    workspace.write_bench("plain", bench_of(work=times))
    workspace.set_cost(10, library)
    write(workspace.package / path, "xxxx")
    workspace.commit()
    workspace.set_cost(20, library)
    write(workspace.package / path, "x")
    assert slowdown_is_seen(workspace)


@pytest.mark.parametrize(
    ("text", "is_judged"),
    [
        ('include_str!("../src/lib.rs")', True),
        ('include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/lib.rs"))', False),
        ('std::fs::read_to_string("src/lib.rs").unwrap()', False),
    ],
    ids=["included", "included by a built path", "read"],
)
def test_a_librarys_source_as_an_input_never_gives_a_false_verdict(workspace, text, is_judged):
    count = f'*N.get_or_init(|| {text}.matches("LONG").count())'
    once = "static N: std::sync::OnceLock<usize> = std::sync::OnceLock::new();"
    work = f"{{ {once} for _ in 0..{count} {{ {WORK} }} }}"
    workspace.write_bench("plain", bench_of(work=work))
    for cost, words in ((10, 8), (20, 1)):
        workspace.set_cost(cost, "// " + "LONG " * words)
        workspace.commit()
    row = workspace.compare("main~1", "main", status=int(is_judged))[1]["work"]
    assert row["verdict"] == ("slower" if is_judged else "changed")


def test_the_features_that_a_bench_asks_for_are_the_same_on_both_sides(workspace):
    routine = (
        'pub fn either() { for _ in 0..if cfg!(feature = "fast") { 1 } else { 4 } { work() } }'
    )
    for cost, asked in ((10, ""), (20, ', features = ["fast"]')):
        move_the_bench(workspace, "timing", asked=asked)
        write(
            workspace.folder / "crates/timing/benches/plain.rs", bench_of(work="spinner::either()")
        )
        workspace.set_cost(cost, routine)
        if not asked:
            workspace.commit()
    assert slowdown_is_seen(workspace)


def test_a_private_package_of_tests_brings_what_its_bench_needs(workspace):
    """Each version of the bench has its own name for the library, so it needs its manifest."""
    for cost, name in ((10, "old"), (20, "new")):
        needs = f'[dependencies]\n{name} = {{ path = "../spinner", package = "spinner" }}\n'
        move_the_bench(workspace, "tests", "pub fn check() {}", "publish = false\n" + needs)
        manifest = workspace.folder / "crates/tests/Cargo.toml"
        write(manifest, manifest.read_text().replace('spinner = { path = "../spinner" }', ""))
        write(manifest.with_name("benches") / "plain.rs", bench_of(work=f"{name}::work()"))
        workspace.set_cost(cost)
        if name == "old":
            workspace.commit()
    assert slowdown_is_seen(workspace)


def test_a_package_that_was_renamed_keeps_its_verdicts(workspace):
    workspace.write_bench("plain", bench_of(work=WORK))
    workspace.append(manifest := workspace.package / "Cargo.toml", '[lib]\nname = "spinner"\n')
    workspace.commit()
    write(manifest, manifest.read_text().replace('"spinner"', '"spinner-rs"', 1))
    workspace.set_cost(20)
    assert slowdown_is_seen(workspace)


def test_a_build_may_ask_git_and_hears_of_its_own_commit(workspace):
    ask = 'std::process::Command::new("git").args(["rev-list", "--count", "HEAD"])'
    say = 'print!("cargo::rustc-env=DEPTH={}", String::from_utf8(found.stdout).unwrap())'
    write(
        workspace.package / "build.rs",
        f"fn main() {{ let found = {ask}.output().unwrap(); {say} }}",
    )
    workspace.set_cost(10, 'pub const DEPTH: &str = env!("DEPTH");')
    depth = "spinner::DEPTH.parse::<u64>().unwrap()"
    workspace.write_bench("plain", bench_of(work=f"spinner::spin(10 * {depth})"))
    workspace.commit()
    write(workspace.folder / "notes.txt", "")
    assert slowdown_is_seen(workspace)


def test_a_cargo_config_that_is_in_no_commit_counts(workspace):
    write(workspace.folder / ".gitignore", ".cargo\n")
    write(workspace.folder / ".cargo/config.toml", '[env]\nONE = "own"\n')
    write(workspace.folder.parent / ".cargo/config.toml", '[env]\nTWO = "above"\n')
    name = 'concat!(env!("ONE"), env!("TWO"))'
    workspace.write_bench("plain", bench_of(NAME=WORK).replace('"NAME"', name))
    workspace.commit()
    assert workspace.run("list").stdout == "ownabove\n"


def test_a_toolchain_file_counts_in_any_folder_above_the_package(workspace, monkeypatch):
    monkeypatch.delenv("RUSTUP_TOOLCHAIN", raising=False)
    workspace.write_bench("plain", bench_of(work=WORK))
    write(workspace.package / "rust-toolchain.toml", '[toolchain]\nchannel = "nowhere"\n')
    workspace.commit()
    spec = spec_of(load_config([], {"bench": "*"}), [sources.resolve(str(workspace.folder))])
    assert "the toolchain nowhere is not installed" in spec.notes[0]


def test_whatever_a_glob_leaves_out_is_named(workspace):
    workspace.write_bench("plain", PLAIN)
    features = '[features]\ndefault = ["bare-metal"]\nbare-metal = []\nblast = []\ncuda = []\n'
    for name in ("bare-metal", "blast", "cuda"):
        workspace.write_bench(f"with-{name}", PLAIN, f'required-features = ["{name}"]')
    workspace.write_bench("skipped", PLAIN, "bench = false")
    workspace.write_bench("other", "// No criterion.\nfn main() { divan::main() }")
    workspace.append(workspace.package / "Cargo.toml", features)
    target = '[[bench]]\nname = "old"\npath = "old.rs"\nharness = false\n'
    write(workspace.folder / "old/Cargo.toml", PACKAGE.format("spinner", "0.1.0") + target)
    workspace.commit()
    said = workspace.run("compare", "main", "main", "-n").stderr
    assert "Build spinner/plain, spinner/with-bare-metal, spinner/with-blast of my repo" in said
    for words in (
        "with-cuda needs the feature",
        "skipped has",
        "but divan",
        "in old is also called",
    ):
        assert words in said


def test_a_merge_that_is_resolved_and_not_added_is_an_edit(workspace):
    workspace.write_bench("plain", bench_of(work=WORK))
    workspace.commit()
    for branch, cost in (("one", 11), ("two", 12)):
        git(workspace.folder, "checkout", "--quiet", "-b", branch, "main")
        workspace.set_cost(cost)
        workspace.commit()
    with pytest.raises(subprocess.CalledProcessError):
        git(workspace.folder, "merge", "one")
    workspace.set_cost(20)
    assert verdicts(workspace.compare("main", workspace.folder, status=1)[1]) == {"work": "slower"}

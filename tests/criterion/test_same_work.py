"""One bench, with one set of inputs, runs on both sides. Exit 0 means that nothing got slower."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench_workspace import PACKAGE, PLAIN, WORK, bench_of, verdicts
from support import write
from tenferro_bench.criterion.steady import Laps, when_even, when_uneven

READ = 'std::fs::read_to_string("{}").unwrap().len()'
INPUTS = {
    "module": (
        '#[path = "../support/n.rs"] mod n;',
        "n::N",
        "support/n.rs",
        "pub const N: usize = {};",
    ),
    "compiled in": ("", 'include_str!("../../../data/in.rs").len()', "../../data/in.rs", None),
    "read": ("", READ.format("../../data/in.md"), "../../data/in.md", None),
    "listed": ("", 'std::fs::read_dir("benches/in").unwrap().count()', "benches/in/{}", ""),
    "dev-dependency": ("", "helper::N", "../helper/src/lib.rs", "pub const N: usize = {};"),
}


@pytest.mark.parametrize("kind", INPUTS)
def test_a_shorter_input_does_not_hide_a_slower_library(workspace, kind):
    items, size, name, text = INPUTS[kind]
    if kind == "dev-dependency":
        write(workspace.folder / "crates/helper/Cargo.toml", PACKAGE.format("helper", "1.0.0"))
        workspace.append(workspace.package / "Cargo.toml", 'helper = { path = "../helper" }\n')
    source = bench_of(work=f"for _ in 0..n {{ {WORK} }}").replace(
        "c.bench", f"let n = {size}; c.bench"
    )
    workspace.write_bench("plain", items + source)
    for cost, count in ((10, 4), (20, 1)):
        for old in (workspace.package / "benches/in").glob("*"):
            old.unlink()
        for number in range(count):
            content = "x" * count if text is None else text.format(count)
            write((workspace.package / name.format(number)).resolve(), content)
        workspace.set_cost(cost)
        workspace.commit()
    row = workspace.compare("main~1", "main", status=1)[1]["work"]
    assert float(row["ratio"]) == pytest.approx(2, rel=0.2)
    assert row["bench_source"] == "candidate"


def test_a_file_that_only_the_library_reads_stays_with_its_side(workspace):
    workspace.write_bench("plain", bench_of(work="spinner::spin(spinner::cost())"))
    workspace.set_cost(10, f"pub fn cost() -> u64 {{ {READ.format('cost.txt')} as u64 }}")
    for cost in (20, 80):
        write(workspace.package / "cost.txt", "x" * cost)
        workspace.commit()
    assert verdicts(workspace.compare("main~1", "main", status=1)[1]) == {"work": "slower"}


def test_the_baselines_bench_serves_where_the_candidates_does_not_compile(workspace):
    workspace.write_bench("plain", PLAIN)
    workspace.commit()
    workspace.set_cost(20, "pub fn fresh() {}")
    workspace.write_bench("plain", bench_of(work=WORK, fresh="spinner::fresh()"))
    workspace.commit()
    page, rows = workspace.compare("main~1", "main", status=1)
    assert (rows["work"]["verdict"], rows["work"]["bench_source"]) == ("slower", "baseline")
    assert rows["fresh"]["verdict"] == "added"
    assert "cannot find function" in page


def test_where_no_bench_serves_both_a_slowdown_fails_and_can_be_accepted(workspace, project):
    for name, cost in (("old", 10), ("new", 30)):
        workspace.set_cost(cost, f"pub fn {name}() {{ work() }}")
        workspace.write_bench("plain", bench_of(work=f"spinner::{name}()"))
        workspace.commit()
    page, rows = workspace.compare("main~1", "main", status=1)
    assert verdicts(rows) == {"work": "slower"} and "the benchmark changed" in page
    assert verdicts(workspace.compare("main", "main~1")[1]) == {"work": "changed"}
    project.configure(accepted_slowdowns=[{"cases": "work", "up_to": 400, "reason": "It is new."}])
    workspace.compare("main~1", "main")


@pytest.mark.parametrize(
    ("is_costly", "ratio"), [("n > 3000", 3), ("n % 4000 >= 2000", 2)], ids=["queue", "cycle"]
)
def test_a_bench_with_state_is_judged_in_its_steady_state(workspace, project, is_costly, ratio):
    project.look_s = 0.25
    routine = f"{{ n += 1; if {is_costly} {{ {WORK} }} else {{ spinner::spin(10) }} }}"
    workspace.write_bench(
        "plain", bench_of(work=routine).replace("c.bench", "let mut n = 0; c.bench")
    )
    workspace.commit()
    workspace.set_cost(30)
    workspace.commit()
    page, rows = workspace.compare("main~1", "main", status=1)
    assert float(rows["work"]["ratio"]) == pytest.approx(ratio, rel=0.25)
    assert "first ran for 0.25 s" in page


@given(fills=st.integers(5, 70), rise=st.floats(1.3, 50), period=st.integers(4, 60))
def test_laps_that_settle_are_skipped_and_laps_that_cycle_are_averaged(fills, rise, period):
    def laps(is_costly):
        return Laps([100] * 128, [rise if is_costly(at) else 1 for at in range(128)], looked=128)

    assert when_even(laps(lambda _: True)).skip == 0
    settling = laps(lambda at: at >= fills)
    assert not when_even(settling) and when_uneven(settling).skip >= 100 * fills
    cycling = laps(lambda at: at % period >= period / 2)
    assert not when_even(cycling) and when_uneven(cycling).window % (100 * period) == 0


def test_allocations_in_some_calls_count_against_a_limit(workspace, project):
    routine = "{ n += 1; spinner::work(); if n % 2 == 0 { spinner::more() } }"
    workspace.write_bench(
        "plain", bench_of(work=routine).replace("c.bench", "let mut n = 0; c.bench")
    )
    for body in ("", "for _ in 0..50 { std::hint::black_box(Box::new(1)); }"):
        workspace.set_cost(10, f"pub fn more() {{ {body} }}")
        workspace.commit()
    project.configure(allocation_limit_of={"work": 0}, threshold=900)
    assert "over the limit" in workspace.run("compare", "main~1", "main", status=1).stderr

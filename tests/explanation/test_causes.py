"""Reading profiles, and charging their costs to functions."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenferro_bench.explanation.callgrind_file import read_stacks
from tenferro_bench.explanation.causes import (
    Frame,
    changed_functions,
    explanation_of,
    folded,
    in_tenferro,
    total_of,
)
from tenferro_bench.explanation.symbols import Address, read_frames

MAIN, SOLVE, COPY = (
    Frame("main", "main.rs", 1),
    Frame("solve", "solve.rs", 5),
    Frame("copy", "tensor.rs", 9),
)
MALLOC = Frame("libc.so.6", is_runtime=True)
FRAMES = st.sampled_from([MAIN, SOLVE, COPY, MALLOC])
PASSES = st.dictionaries(
    st.lists(FRAMES, min_size=1, max_size=4).map(tuple), st.integers(1, 99), min_size=1
)


def causes(before, after, edited=(), lines=((), ())):
    return changed_functions(
        [[before] * 3, [after] * 3], "callgrind", lambda f: lines if f.file in edited else None
    )


def test_one_sides_time_goes_to_the_innermost_function_of_tenferro():
    outer, inner = Frame("tenferro_ad::eager::cast"), Frame("<tenferro_cpu::Engine>::copy")
    passes = [{(MAIN, outer, inner, COPY, MALLOC): n, (MAIN, outer): 10} for n in (10, 50)]
    found = explanation_of("", [passes], "sampling", in_tenferro)
    assert [(c.function, c.callee, c.counts) for c in found.costs] == [
        (inner.function, "copy", (0, 30)),
        (outer.function, "", (0, 10)),
    ]
    assert (found.totals, found.in_libc) == ((0, 40), (0, 30))


def test_a_cost_goes_to_the_innermost_edited_frame_or_else_to_the_innermost_of_the_source():
    before = {(MAIN, SOLVE): 100, (MAIN, SOLVE, COPY, MALLOC): 30}
    after = {
        (MAIN, SOLVE._replace(line=6)): 100,
        (MAIN, SOLVE._replace(line=6), COPY, MALLOC): 30,
        (MAIN, SOLVE._replace(line=4), COPY, MALLOC): 20,
    }
    (cost,) = causes(before, after, ["main.rs", "solve.rs"])
    assert (cost.function, cost.source, cost.callee) == ("solve", "solve.rs:4", "copy")
    (cost,) = causes(before, after)
    assert (cost.function, cost.caller, cost.counts) == ("copy", "solve", (30, 50))


def test_of_two_functions_in_one_file_the_one_that_was_edited_is_blamed():
    slow = Frame("slow_path", "solve.rs", 50)
    before, after = {(SOLVE,): 10}, {(SOLVE,): 10, (SOLVE, slow): 30}
    assert causes(before, after, ["solve.rs"], ({5}, {5}))[0].function == "solve"
    assert causes(before, after, ["solve.rs"], ({20}, {20}))[0].function == "slow_path"


def test_a_count_that_varies_between_passes_is_not_blamed():
    sides = [[{(SOLVE,): count} for count in counts] for counts in ([90, 100, 110], [99, 108, 120])]
    assert not changed_functions(sides, "callgrind", lambda _: None)


@given(PASSES, PASSES)
def test_the_functions_changes_add_up_and_a_profile_equals_itself(before, after):
    assert not causes(before, before)
    deltas = [cost.counts[1] - cost.counts[0] for cost in causes(before, after, ["solve.rs"])]
    assert deltas == sorted(deltas, reverse=True)
    change = total_of([after]) - total_of([before])
    assert sum(deltas) == pytest.approx(change, abs=4 * 0.002 * total_of([before]))
    stacks = folded([[before], [after]])
    assert sum(new - old for old, new in stacks.values()) == pytest.approx(change)


@given(st.lists(st.tuples(st.integers(1, 4), st.integers(1, 4), st.integers(0, 50)), max_size=12))
def test_every_instruction_of_any_call_graph_is_in_one_stack(calls):
    lines = ["ob=(1) /bin/worker"]
    for site, (caller, callee, cost) in enumerate(calls):
        lines += [
            f"fn=({caller})",
            f"{caller:#x} 7",
            f"cfn=({callee})",
            "calls=1 0x0",
            f"{site:#x} {cost}",
        ]
    assert sum(read_stacks(lines).values()) == pytest.approx(7 * len(calls))


def test_a_callee_is_shared_among_its_callers_by_what_each_call_cost():
    text = """ob=(1) /bin/a b
fn=(1) main
cob=(2) /lib/libc.so
cfn=(2) malloc
calls=1 0x90
0x10 30
cob=(2)
cfn=(2)
calls=1 0x90
0x20 10
ob=(2)
fn=(2)
0x90 40"""
    malloc = Address("/lib/libc.so", 0x90)
    assert read_stacks(text.splitlines()) == {
        (Address("/bin/a b", 0x10), malloc): 30,
        (Address("/bin/a b", 0x20), malloc): 10,
    }


@pytest.mark.parametrize(
    ("place", "file", "is_runtime"),
    [
        (
            "/tenferro-bench/source/crates/a/src/lib.rs:3",
            "crates/a/src/lib.rs",
            False,
        ),
        (
            "/tenferro-bench/source/src/source/a.rs:3 (discriminator 2)",
            "src/source/a.rs",
            False,
        ),
        (
            "/c/home/registry/src/host-0123456789abcdef/faer-0.2.1/src/a.rs:3",
            "faer-0.2.1/src/a.rs",
            False,
        ),
        (f"/rustc/{'a' * 40}/library/core/src/a.rs:3", "library/core/src/a.rs", True),
        ("/home/someone/patched/src/lib.rs:3", "lib.rs", False),
    ],
)
def test_a_frame_names_no_folder_of_this_machine(place, file, is_runtime):
    text = f"0x0000001f\na::b::{{{{closure}}}}::h0123456789abcdef\n{place}\n??\n??:0\n"
    assert read_frames(text, "worker") == {
        31: (Frame("worker"), Frame("a::b", file, 3, is_runtime))
    }

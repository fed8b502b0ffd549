"""What the harness makes of a worker that misbehaves. docs/method.md numbers the faults."""

import json

import pytest

from support import OWN_CPUS, is_gone, needs_masks, needs_two_cpus, wait_until
from tenferro_bench.analysis.statistics import summarise_row
from tenferro_bench.measure.limits import believed, measure_peaks
from tenferro_bench.model.task import Effort


def assert_fails_alone(rows, words):
    before, faulty, after = rows
    assert (before.status, faulty.status, after.status) == ("ok", "failed", "ok")
    assert words in faulty.reason
    assert summarise_row(faulty) is None
    assert summarise_row(before).samples == summarise_row(after).samples == 4


def journal(tmp_path):
    return [json.loads(line) for line in (tmp_path / "journal").read_text().splitlines()]


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("wrong", "relative error is 1.00e-06"),
        ("reshaped", "shape (1, 8), not (8,)"),
        ("no outputs", "0 outputs came back, not 1"),
        ("no file", "not a readable .npy file"),
        ("gaps", "not dense"),
        ("boasts", "clock cannot be believed"),
        ("inflates", "clock cannot be believed"),
        ("skips calls", "clock cannot be believed"),
        ("stopped clock", "clock cannot be believed"),
        ("nonsense", "bad reply to `time`: ns"),
        ("error", "it went wrong"),
        ("crash", "killed by signal 11"),
    ],
)
def test_a_lie_or_a_crash_costs_one_case(scripted, fault, words):
    assert_fails_alone(scripted({8: fault}, [4, 8, 16]), words)


def test_a_crash_is_explained_by_the_workers_last_words(scripted):
    (row,) = scripted({4: "crash"})
    assert row.reason.endswith("during `time`: thread 'main' panicked: index out of bounds")


def test_a_hang_costs_one_case_and_leaves_no_process(scripted, tmp_path):
    assert_fails_alone(scripted({8: "hang"}, [4, 8, 16], timeout_s=3), "no reply to `time` in 3 s")
    (hang,) = (entry for entry in journal(tmp_path) if entry["do"] == "hang")
    wait_until(lambda: is_gone(hang["pid"]) and is_gone(hang["child"]))


def test_a_crash_on_freeing_one_case_is_not_blamed_on_the_next(scripted):
    rows = scripted({4: "crash when freed", 8: "crash when freed"}, [4, 8])
    assert [row.status for row in rows] == ["ok", "ok"]


def test_each_round_is_a_fresh_process_with_a_new_order(scripted, tmp_path):
    scripted({}, range(2, 14), effort=Effort(rounds=3, warmups=0, samples=3))
    orders = {}
    for entry in journal(tmp_path):
        if entry["do"] == "load":
            orders.setdefault(entry["pid"], []).append(entry["size"])
    assert [sorted(order) for order in orders.values()] == [list(range(2, 14))] * 3
    assert len({tuple(order) for order in orders.values()}) == 3


def test_a_slow_call_takes_one_batch_a_round(scripted):
    (row,) = scripted({4: "slow"})
    assert (row.calls, [len(each.batch_ns) for each in row.rounds]) == (1, [1, 1])


def test_a_worker_inherits_only_what_is_allowed(scripted, tmp_path, monkeypatch):
    monkeypatch.setenv("TENFERRO_PROFILE", "1")
    monkeypatch.setenv("OMP_NUM_THREADS", "64")
    monkeypatch.setenv("LC_ALL", "de_DE.UTF-8")
    scripted({})
    env = journal(tmp_path)[0]["env"]
    assert "TENFERRO_PROFILE" not in env
    assert (env["OMP_NUM_THREADS"], env["LC_ALL"]) == ("1", "C")


def test_fault_01_work_that_finishes_later_is_in_the_time(scripted):
    (row,) = scripted({4: "finishes later"})
    assert summarise_row(row).median_ns >= 50e6


@pytest.mark.parametrize(
    ("fault", "words"), [("f32", "dtype float32, not float64"), ("widened f32", "relative error")]
)
def test_fault_02_single_precision_does_not_pass_for_double(scripted, fault, words):
    assert_fails_alone(scripted({8: fault}, [4, 8, 16]), words)


@needs_masks
def test_fault_04_a_second_busy_thread_is_confined(scripted):
    (row,) = scripted({4: "two busy threads"})
    for each in row.rounds:
        assert set(each.thread_masks) == {tuple(OWN_CPUS[:1])}
        assert each.cpu_ns < 1.3 * each.wall_ns


@needs_masks
@needs_two_cpus
def test_fault_04_a_worker_that_escapes_its_mask_fails(scripted):
    assert_fails_alone(scripted({8: "leaves its CPUs"}, [4, 8, 16]), "the worker left CPUs")


@needs_masks
@needs_two_cpus
def test_threads_confined_to_fewer_cpus_fail(scripted):
    assert_fails_alone(scripted({8: "huddles"}, [4, 8, 16], threads=2), "2 threads are confined")


def test_fault_08_nan_fails(scripted):
    assert_fails_alone(scripted({8: "nan"}, [4, 8, 16]), "NaN")


@needs_two_cpus
def test_fault_09_a_library_that_turns_serial_fails(scripted):
    rows = scripted({8: "turns serial"}, [4, 8, 16], threads=2)
    assert_fails_alone(rows, "asked for 2 thread(s), the library has 1")


def test_fault_09_the_threads_in_hello_count_too(scripted):
    (row,) = scripted({}, hello={"threads": 3})
    assert row.reason == "asked for 1 thread(s), the library has 3"


def test_fault_16_a_coarse_clock_gets_a_long_batch(scripted):
    (row,) = scripted({4: "coarse clock"}, effort=Effort(rounds=1, warmups=0, samples=3))
    assert min(row.rounds[0].batch_ns) >= 10 * 15e6
    assert summarise_row(row).median_ns >= 1.8e6


@needs_two_cpus
def test_fault_16_the_time_is_wall_time(scripted):
    (row,) = scripted({4: "ten milliseconds on every thread"}, threads=2)
    for each in row.rounds:
        assert 10e6 * row.calls * len(each.batch_ns) <= sum(each.batch_ns) <= each.wall_ns


def test_fault_18_a_lazy_result_that_admits_it_fails(scripted):
    assert_fails_alone(scripted({8: "lazy view"}, [4, 8, 16]), "a view of an input")


def test_fault_18_a_lazy_result_that_hides_it_is_beyond_the_bandwidth(scripted):
    (row,) = scripted({2**24: "defers the work"}, [2**24])
    row = believed(row, measure_peaks([row], None))
    assert row.status == "failed"
    assert "cached or lazy result" in row.reason and "beyond this host's bandwidth" in row.reason


def test_fault_20_an_extra_output_fails(scripted):
    assert_fails_alone(scripted({8: "extra output"}, [4, 8, 16]), "2 outputs came back, not 1")


def test_a_large_case_is_checked_once_and_its_inputs_are_made_again(
    scripted, tmp_path, monkeypatch
):
    monkeypatch.setattr("tenferro_bench.measure.scratch._MOST_INPUT_BYTES", 3 << 20)
    rows = scripted({}, [2**17, 2**17 + 1])
    assert [len(row.rounds) for row in rows] == [2, 2]
    assert sum(entry["do"] == "outputs" for entry in journal(tmp_path)) == 2
    assert len(list(tmp_path.glob("scratch/*.npy"))) == 2


def test_fault_23_what_a_library_prints_goes_to_the_log(scripted, tmp_path):
    (row,) = scripted({4: "chatter"})
    assert row.status == "ok"
    log = (tmp_path / "log").read_bytes()
    for words in (b"a library speaks\n", b'{"loss": 1}\n', b"\xff\xfe no newline {", b"flood "):
        assert words in log

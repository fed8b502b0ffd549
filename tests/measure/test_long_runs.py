"""The time that a run will take, and going on after an interruption."""

import re
import signal

from support import add_case, wait_until
from tenferro_bench.measure.lanes import parts_of
from tenferro_bench.model.durations import about

ALL = ["run", "all", "--target", "lab"]


def test_durations_are_rounded_to_what_an_estimate_knows():
    said = [about(seconds) for seconds in (0, 12, 54, 56, 3569, 3571, 7500)]
    assert said == [
        f"about {text}"
        for text in ("5 s", "10 s", "55 s", "1 min", "59 min", "1 h 00 min", "2 h 05 min")
    ]


def test_parts_keep_their_order_and_a_long_row_stands_alone():
    assert list(parts_of({"a": 100, "b": 70, "c": 500, "d": 1})) == [["a", "b"], ["c"], ["d"]]


def test_a_dry_run_estimates_by_size_and_then_by_what_it_took(project, monkeypatch):
    monkeypatch.setattr("tenferro_bench.console._Pace.is_due", lambda _: True)

    def forecast(*arguments):
        return project.bench(*ALL, "-n", *arguments).stderr.splitlines()[-1]

    project.suite("one", [add_case(1 << 28)])
    assert re.fullmatch(r"The run should take about \d+ min\.", forecast())
    project.suite("one", [add_case(length) for length in range(1, 6)])
    project.script("alpha", faults={str(length): "slow" for length in range(1, 6)})
    assert forecast() == "The run should take about 5 s."
    assert re.search(r"round \d of 5, about \d+ s left", project.bench(*ALL).stderr)
    assert forecast() == "Nothing is left to build or to measure."
    assert forecast("--fresh") != "The run should take about 5 s."


def test_an_interrupted_run_of_all_suites_resumes_within_a_job(project, monkeypatch):
    monkeypatch.setattr("tenferro_bench.measure.lanes._PART_S", 0)
    project.suite("two", [add_case(16)])
    project.script("alpha", faults={"8": "hang"})
    process = project.start("tenferro_bench.cli", *ALL)
    wait_until(lambda: any(entry["do"] == "hang" for entry in project.journal()))
    process.send_signal(signal.SIGKILL)
    process.communicate()
    done, stored = project.measured() - {("alpha", 8)}, project.stored()
    assert ("alpha", 4) in done

    project.script("alpha")
    project.bench(*ALL)
    assert project.measured() == {("alpha", 4), ("alpha", 8), ("alpha", 16)} - done
    assert stored.items() <= project.stored().items()
    assert len(project.rows("result/lab/toy/one.md")) == 2


def test_a_jobs_rounds_share_a_folder_for_compiled_code_and_a_cold_process_gets_none(project):
    cases = [add_case(4), add_case(8, route="first")]
    project.suite("one", cases, routes={"first": {"nth_call": 1}})
    project.script("alpha", hello={"routes": ["first"]})
    project.bench("run", "toy/one")
    journal = project.journal()
    given = {e["pid"]: e["env"].get("BENCH_COMPILED") for e in journal if e["do"] == "hello"}
    loads = [entry for entry in journal if entry["do"] == "load"]
    warm, cold = ({given[e["pid"]] for e in loads if e["size"] == size} for size in (4, 8))
    (folder,) = warm
    assert cold == {None} and folder.startswith(str(project.folder / "work"))
    assert not any(folder.encode() in content for content in project.stored().values())

"""Ordinary jobs, which must either run or stop with their true cause."""

import os
import platform
import shlex
import signal
import subprocess
import sys
import time

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench_workspace import Workspace, bench_of
from support import ROOT, SHORT_BATCHES, add_case, wait_until, write
from tenferro_bench.build.environments import pinned
from tenferro_bench.catalog import benchdnn
from tenferro_bench.host import identity, system
from tenferro_bench.measure.process import split_reply
from tenferro_bench.model.base import Unavailable
from tenferro_bench.model.listing import matches, patterns_in
from tenferro_bench.pages.reports.markdown import markdown
from tenferro_bench.pages.reports.sheet import _for_a_spreadsheet
from tenferro_bench.store.comparisons import read_pairs

CHECK = ["run", "toy/one", "--effort", "check"]
COMPARE = ["compare", "alpha", "beta", "--suite", "toy/one"]
ODD_IDS = ["add(2,3)", "ij,jk->ik", "add[f64-8]", "add4", "add*", "-a, b", "it's $x"]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# threads: 4\n",
        "---\n",
        "%YAML 1.1\n---\nwait_s: !!int 0\n...\n",
        "---\nwait_s: 0\n---\n",
        "? wait_s\n: &zero 0\nwarmups: *zero",
    ],
)
def test_any_valid_yaml_is_read(project, text):
    write(project.base / "more.yaml", text)
    project.bench(*CHECK, "-n", "--config-file", project.base / "more.yaml")


@given(st.lists(st.text("ab,*[]? ", min_size=1, max_size=5), min_size=1, max_size=5), st.data())
def test_an_exact_id_selects_that_case_alone_however_often_it_is_read(ids, data):
    chosen = data.draw(st.sampled_from(ids))
    patterns = patterns_in([chosen], ids)
    assert {each for each in ids if any(matches(each, p) for p in patterns)} == {chosen}
    assert patterns_in(patterns, ids) == patterns


def test_odd_ids_are_selected_as_shown_and_the_next_command_selects_them_too(project):
    project.suite(
        "one",
        [
            add_case(n, name.replace("$", "$$")) | {"for": {"n": [1]}}
            for n, name in enumerate(ODD_IDS, 1)
        ],
    )
    for name in ODD_IDS:
        report = project.bench(*CHECK, f"--cases={name}").stdout.strip()
        assert [row["case"].lstrip("'") for row in project.rows(report)] == [name]
    report = project.bench(*CHECK, "--cases", ODD_IDS[0], "--cases", f"{ODD_IDS[1]}, add?").stdout
    assert len(project.rows(report.strip())) == 4


def test_a_bench_and_its_gates_take_odd_ids_and_revisions(project):
    workspace = Workspace(project)
    routines = {"a[b],c": "spinner::work()", "ab,c": "spinner::work()"}
    workspace.write_bench("odd", bench_of(**routines))
    git_branch = ["git", "-C", workspace.folder, "branch"]
    workspace.commit()
    subprocess.run([*git_branch, "simd+fma"], check=True)
    workspace.set_cost(20)
    workspace.commit()
    project.configure(threshold_of={"a[b],c": 500})
    said = workspace.run("compare", "simd+fma..main", status=1).stderr
    assert "1 slower, 0 faster, 1 same" in said
    _, command, *arguments = shlex.split(said.splitlines()[-1])
    assert (command, arguments[-1]) == ("explain", "ab,c")
    assert project.bench("compare", *arguments, status=1).stderr.count("1 slower, 0 faster\n") == 1


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ('ic3oc3_ih6kh3_n"tail" ic5oc5_ih6kh3_n"tail" ic3oc3_ih6kh3_n"tail"', 2),
        ('--eltwise 8x12x3_n"act:1" 8x3n"b*2" 4x4*3', 3),
        ("--eltwise --alg=relu,tanh, \\\n  exp 8x12", 3),
        ("--eltwise --alg=relu,\\ tanh \\\r\n --dt=f32 \\\n 8x12", 2),
        ('--reorder 8x4_n"x"', 1),
    ],
)
def test_the_forms_of_real_benchdnn_files_are_read(text, ids):
    seen = {}
    assert len({benchdnn.with_own_id(each, seen)["id"] for each in benchdnn.entries(text)}) == ids


def test_only_what_is_used_must_be_valid(project):
    write(project.folder / "config/suites/toy/typo.yaml", "bakends: [alpha]")
    write(project.folder / "config/suites/toy/one copy.yaml", "")
    project.configure(cases_of={"toy/typo": "x"})
    project.bench(*CHECK, "--cases", "add_4")
    project.snakemake("-n", "result/trial/local/toy/one.md", "--config", "cases=add_4")
    assert "that suite is left out" in project.bench("profile", "add_4", "-n").stderr
    project.bench("run", "all", status=2)


def test_stray_files_among_the_reports_are_not_read(project):
    project.bench("run", "toy/one", "--target", "lab")
    for name in ("._one.json", "one (1).json", "notes.json", ".DS_Store"):
        write(project.folder / "result/lab/toy" / name, "\0")
    assert not project.bench("report").stderr.count("damaged")
    assert "warning" not in project.bench("site").stderr


def test_a_comparison_of_many_suites_has_a_short_name(project):
    for number in range(20):
        project.suite(f"elementwise_{number}", [add_case(4)], sections=SHORT_BATCHES)
    report = project.bench("compare", "alpha", "beta", "--suite", "toy/e*").stdout.strip()
    assert len({row["suite"] for row in project.rows(report)}) == 20


@pytest.mark.parametrize("cache", [True, False])
def test_a_home_that_cannot_be_written_and_a_notebooks_variables_stop_nothing(project, cache):
    project.apart = True
    project.env |= {"HOME": "/dev/null/home", "MPLBACKEND": "module://inline"}
    project.env |= {"PYTHONWARNINGS": "error", "GIT_OBJECT_DIRECTORY": "/nowhere"}
    for name in ["XDG_CACHE_HOME", "MPLCONFIGDIR", *([] if cache else ["TENFERRO_BENCH_CACHE"])]:
        project.env.pop(name, None)
    project.bench(*CHECK)


def test_a_host_that_hides_its_power_supply_runs(project, monkeypatch):
    monkeypatch.setattr(psutil, "sensors_battery", lambda: os.listdir("/no/power_supply"))  # noqa: PTH208
    project.bench("run", "toy/one", "--effort", "scan")


@pytest.mark.parametrize(
    ("lacks", "mend"),
    [
        ("importlib.util.find_spec = lambda _: None", "-venv, or uv"),
        ("sys.version_info = (3, 14); shutil.which = lambda _: None", "python3.14-dev"),
    ],
)
def test_a_python_that_cannot_install_the_packages_names_what_it_lacks(tmp_path, lacks, mend):
    write(tmp_path / "bench", (ROOT / "bench").read_text())
    prelude = f"import importlib.util, shutil, sys, sysconfig; sysconfig.get_paths(); {lacks}"
    write(tmp_path / "bin/python3", f'#!/bin/sh\nexec {sys.executable} -c "{prelude}\n$2"')
    (tmp_path / "bin/python3").chmod(0o755)
    for name in ("dirname", "ln", "rm", "cat", "mkdir"):
        (tmp_path / "bin" / name).symlink_to(subprocess.getoutput(f"command -v {name}"))
    env = {"PATH": str(tmp_path / "bin"), "HOME": str(tmp_path)}
    done = subprocess.run(["/bin/sh", tmp_path / "bench"], env=env, capture_output=True, text=True)
    assert (done.returncode, mend in done.stderr) == (3, True), done.stderr


@pytest.mark.parametrize(("name", "platform_name"), [("jax", "osx-64"), ("mkl", "linux-aarch64")])
def test_a_library_with_no_build_for_a_platform_says_so(name, platform_name):
    with pytest.raises(Unavailable, match="has no build for this platform"):
        pinned(name, platform_name).install()


def test_a_named_trial_replaces_no_other_report(project):
    first = project.bench(*CHECK).stdout.strip()
    named = project.bench(*CHECK, "--cases", "add_4", "--name", "Mine").stdout.strip()
    assert named == "result/trial/local+mine/toy/one.md"
    assert [len(project.rows(each)) for each in (first, named)] == [2, 1]
    assert "/lab+b/compare/" in project.bench(*COMPARE, "--target", "lab", "--name", "b").stdout
    project.bench("site", "--trials")
    assert "is no name" in project.bench(*CHECK, "--name", "../up", status=2).stderr


def test_the_plan_says_when_a_published_report_will_change_hardware(project, monkeypatch):
    run = ["run", "toy/one", "--target", "lab"]
    project.bench(*run)
    assert "replaces it" not in project.bench(*run, "-n", "--fresh").stderr
    monkeypatch.setattr(identity, "_cpu_name", lambda: "Abacus")
    assert "replaces it with one on Abacus" in project.bench(*run, "-n").stderr


def test_a_machine_keeps_its_rows_under_a_new_name_and_config_can_name_it(project, monkeypatch):
    def measures():
        project.bench(*CHECK)
        return bool(project.measured())

    assert measures()
    monkeypatch.setattr(platform, "node", lambda: "on-another-network")
    assert not measures()
    monkeypatch.setattr(system, "machine_id", lambda: "another machine with this cache")
    assert measures()
    project.configure(machine="runner")
    assert measures()
    project.env["TENFERRO_BENCH_CACHE"] = str(project.base / "a new container's")
    assert not measures()


def interrupted(project, number, *more):
    """The pairs that the command had finished, by the seeds of their first sides."""
    process = project.start("tenferro_bench.cli", *COMPARE, *more, start_new_session=True)
    journals = project.folder / "work/state/pairs"
    wait_until(lambda: any(p.read_text().count("\n") > 3 for p in journals.glob("*")))
    os.killpg(process.pid, number)
    said = process.communicate()[1]
    assert "Traceback" not in said and "event loop" not in said
    return next(journals.iterdir()).read_text()


@pytest.mark.parametrize(
    ("number", "watched"), [(signal.SIGINT, True), (signal.SIGKILL, True), (signal.SIGTERM, False)]
)
def test_an_interrupted_comparison_keeps_its_finished_pairs(project, number, watched):
    project.suite("one", [add_case(4), add_case(8)], sections=SHORT_BATCHES)
    project.script("alpha", faults={4: "steady", 8: "steady"})
    project.script("beta", faults={4: "a third slower", 8: "steady"})
    if not watched:
        for backend in project.config["declared_backends"].values():
            del backend["watch"]
        project.configure()
    journal = interrupted(project, number)
    if not watched:  # It has changed meanwhile, and nothing but its times can show that.
        project.script("beta", faults={4: "steady", 8: "slow"})
    done = project.bench(*COMPARE, status=1)
    assert ("Going on from pair" in done.stderr) is watched
    stored = read_pairs(
        project.rows(done.stdout.strip())[0]["run"], project.folder / "data/results"
    )
    first_round = stored.rows[0].rows[0].rounds[0].model_dump_json()
    assert (first_round in journal) is watched
    assert not list(project.folder.glob("work/state/pairs/*"))


def test_ctrl_z_stops_every_child_and_they_go_on_together(project):
    project.apart = True
    project.script("alpha", faults={4: "hang"})
    process = project.start("tenferro_bench.cli", "run", "toy/one", process_group=0)
    (hung,) = wait_until(lambda: [e for e in project.journal() if e["do"] == "hang"])
    everyone = [psutil.Process(pid) for pid in (process.pid, hung["pid"], hung["child"])]
    try:
        os.killpg(process.pid, signal.SIGTSTP)
        wait_until(lambda: {each.status() for each in everyone} == {psutil.STATUS_STOPPED}, 10)
        os.killpg(process.pid, signal.SIGCONT)
        wait_until(lambda: psutil.STATUS_STOPPED not in {each.status() for each in everyone}, 10)
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()


def test_sigterm_ends_the_site_with_its_children_and_leaves_no_draft(project):
    project.suite("one", [add_case(n) for n in range(1, 61)])
    project.bench("run", "toy/one", "--effort", "scan")
    project.apart = True
    process = project.start("tenferro_bench.cli", "site", "--trials", start_new_session=True)
    wait_until(lambda: list(project.folder.glob(".draft-*/reports/**/*.html")))
    process.terminate()
    project.finish(process, 128 + signal.SIGTERM)
    assert not list(project.folder.glob(".draft-*"))
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


@pytest.mark.parametrize(
    ("case", "more", "limit"),
    [
        (add_case(4, "$(9**9**9)"), {}, "the limit on a number"),
        (
            add_case(4, "${n}${a}" * 2000) | {"for": {"a": ["x" * 10_000], "n": [*range(20_000)]}},
            {},
            "characters",
        ),
        (add_case(4), {"timeout_s": "1e12"}, "less than or equal to 1000000"),
        (
            add_case(4),
            {"sections": {"a": {"title": "A", "timing": {"batch_ns": 10**15}}}},
            "limits are",
        ),
        (
            {
                "id": "e",
                "op": "einsum",
                "params": {"subscripts": "ij,jk"},
                "inputs": [{"shape": [2, 3]}] * 2,
            },
            {},
            "extents 3 and 2",
        ),
        ({"id": "m", "op": "matmul", "inputs": [{"shape": [2, 3]}] * 2}, {}, "do not fit together"),
        (
            {"id": "a", "op": "add", "inputs": [{"shape": [2]}, {"shape": [3]}]},
            {},
            "cannot broadcast",
        ),
        ({"id": "c", "op": "cholesky", "inputs": [{"shape": [2, 3]}]}, {}, "square"),
    ],
    ids=range(8),
)
def test_a_dry_run_refuses_what_is_past_a_limit_or_cannot_be_computed(project, case, more, limit):
    project.suite("one", [case], **more)
    assert limit in project.bench("run", "toy/one", "-n", status=2).stderr


def test_input_that_grows_as_it_is_read_takes_no_time(project):
    started = time.process_time()
    project.suite("one", [add_case(4, f"$({'**'.join('1' * 27)})")])
    assert project.bench("list", "toy/one").stdout == "1\n"
    write(project.base / "long.yaml", f"a: &a {'x' * 500_000}\nb: [{'*a,' * 100_000}]")
    assert (
        "characters"
        in project.bench("list", "--config-file", project.base / "long.yaml", status=2).stderr
    )
    for piece in (b"{", b'{"a":'):
        assert split_reply(piece * 900_000 + b'{"ok":true}')[1] == {"ok": True}
    assert time.process_time() - started < 10


def test_a_reply_past_the_limit_is_refused_at_once(scripted):
    (row,) = scripted({4: "error"}, error="x" * 3_000_000)
    assert "the limit on a reply" in row.reason


def test_a_dry_run_warns_of_a_route_that_no_shipped_backend_has(real):
    case = add_case(4, route="eagre")
    real.suite("one", [case], ["tenferro"], device="cpu", routes={"eagre": {}})
    said = real.bench("run", "cpu/one", "-n").stderr
    assert "no shipped backend has the route 'eagre'" in said and "eager-ad" in said


def test_users_text_is_inert_in_a_comment_a_terminal_and_a_spreadsheet(project):
    name = "@ana #12 \u202e\x9b31m https://a.invalid"
    project.suite("one", [add_case(4, name)])
    project.script("alpha", faults={4: "error"}, error=name)
    done = project.bench(*CHECK, status=1)
    report = project.folder / done.stdout.strip()
    for text in (done.stderr, report.read_text(), report.with_suffix(".csv").read_text()):
        assert not {"\u202e", "\x9b"} & set(text)
    assert not any(live in markdown(name) for live in ("@ana", "#12", "https://"))
    for typed in (" =1+1", "\n@x", "\uff1d1"):
        assert _for_a_spreadsheet(typed).startswith("'")


def test_planning_a_fresh_run_reads_no_more_for_a_larger_store(project, monkeypatch):
    from tenferro_bench.store import folders

    read, counts = folders.read, []
    for _ in range(14):
        project.bench(*CHECK, "--fresh", "--cases", "add_4")
    monkeypatch.setattr(folders, "read", lambda *given: counts.append(1) or read(*given))
    project.bench(*CHECK, "--fresh", "-n")
    assert len(counts) <= 12

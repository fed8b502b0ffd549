"""The original scripts' variables, as a command takes them on the shipped suites."""

import re

import pytest

from support import ROOT
from tenferro_bench.commands.run import Run
from tenferro_bench.commands.settings import Settings
from tenferro_bench.model.base import UserError


@pytest.fixture
def told(monkeypatch):
    def settings(variables, suites=("all",), **flags):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return Settings(Run(**flags), suites)

    return settings


def cases_by_suite(settings, *suites):
    requests = settings.requests.select(settings.target, suites)
    return {each.suite.name: [case.listing for case in each.cases] for each in requests}


@pytest.mark.parametrize(
    ("name", "value", "key", "wanted"),
    [
        ("TENFERRO_CPU_FEATURES", "blas-mkl", "features", ("blas-mkl",)),
        ("BENCH_INSTANCE", "a,b", "cases", ("a,b",)),
        ("PATTERN_ID", "a", "cases", ("a",)),
        ("BENCH_EFFORT", "scan", "effort", "scan"),
        ("PERF_ISSUES_CORRECTNESS_ONLY", "1", "effort", "check"),
        ("BENCH_RUNS", "1", "samples", 1),
        ("BENCH_WARMUPS", "0", "warmups", 0),
        ("BENCH_COVERAGE", "full", "coverage", "full"),
        ("RUN_PUBLIC_API_SUITE", "0", "skip", ("cpu/public_api",)),
        ("PERMUTATION_EXTRA_FEATURES", "hptt", "require", ("hptt",)),
    ],
)
def test_a_variable_takes_effect_and_says_so(told, capsys, name, value, key, wanted):
    assert getattr(told({name: value}).requests.config, key) == wanted
    assert capsys.readouterr().err.startswith(f"{name}={value} sets {key} to ")
    assert f"`{name}`" in (ROOT / "docs/migrating.md").read_text("utf-8") or "RUN_" in name


def test_a_variable_applies_to_a_suite_in_any_letter_case(told):
    assert told({"RUN_FFT_SUITE": "0"}, ["ALL"]).requests.config.skip == ("cpu/fft",)
    assert told({"FFT_BENCH_LENGTHS": "8"}, ["CPU/FFT"]).requests.config.values


def test_a_variable_that_changes_nothing_is_not_announced(told, capsys):
    variables = {
        "BENCHMARK_TARGET_PROFILE": "mac-cpu",
        "BENCH_RUNS": "2",
        "BENCH_EFFORT": " ",
        "PERF_ISSUES_CORRECTNESS_ONLY": "0",
        "FFT_BENCH_LENGTHS": "8",
        "RUN_SMALL_WORK_SUITE": "0",
        "RUN_THEIR_OWN_SUITE": "never",
    }
    settings = told(variables, ["cpu/small_work"], target="amd-cpu", samples=7)
    assert (settings.target, settings.requests.config.samples) == ("amd-cpu", 7)
    assert settings.typed == ["target", "samples"]
    assert capsys.readouterr().err == ""


def test_the_originals_smoke_test_selects_one_instance_and_the_small_cases(told):
    variables = {"BENCH_INSTANCE": "bin_matmul_256", "PUBLICATION_GATE_SUITE": "small"}
    settings = told(variables | {"BENCHMARK_TARGET_PROFILE": "amd-cpu"})
    found = cases_by_suite(settings, "all")
    assert settings.target == "amd-cpu"
    assert {case.labels.operation for case in found.pop("cpu/einsum")} == {"bin_matmul_256"}
    assert list(found) == ["cpu/cpu_ops", "cpu/linalg_jvp_jvp", "cpu/linalg_jvp_vjp"]
    assert {case.labels.group for cases in found.values() for case in cases} == {"small"}


def test_other_lengths_reach_both_fft_suites_and_make_them_trials(told):
    settings = told({"FFT_BENCH_LENGTHS": "64, 100,64"})
    for request in settings.requests.select("local", ["cpu/fft", "cpu/fft_setup"]):
        assert {case.listing.labels.shape for case in request.cases} == {"1d_n64", "1d_n100"}
        assert request.trial


@pytest.mark.parametrize(
    "setting",
    [
        "BENCH_RUNS=many",
        "BENCH_EFFORT=hard",
        "RUN_FFT_SUITE=perhaps",
        "PUBLICATION_GATE_SUITE=tiny",
        "PERMUTATION_EXTRA_FEATURES=htpp",
        "FFT_BENCH_LENGTHS=1k",
    ],
)
def test_a_bad_value_is_blamed_on_its_variable(told, setting):
    with pytest.raises(UserError, match=f"^{re.escape(setting)}: "):
        told(dict([setting.split("=")]))

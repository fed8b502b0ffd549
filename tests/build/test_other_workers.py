"""The Julia and Rust references, as far as they can be tested with nothing installed."""

import shutil

import pytest

from support import ROOT
from tenferro_bench.build import crates, julia
from tenferro_bench.host import system
from tenferro_bench.model.base import Unavailable


def test_hptt_without_a_cxx_compiler_is_unavailable(tmp_path, monkeypatch):
    (tmp_path / "cc").symlink_to(shutil.which("cc"))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("TENFERRO_BENCH_CACHE", str(tmp_path / "cache"))
    crate = crates.crate_worker("hptt").needs
    with pytest.raises(Unavailable, match="build-essential"):
        crate.install()
    assert not crate.installed


def test_a_build_for_the_native_cpu_is_not_reused_on_another(monkeypatch):
    def keys():
        return [crates.crate_worker(library).needs.key for library in ("hptt", "faer")]

    hptt, faer = keys()
    monkeypatch.setattr(system, "cpu_model", lambda: "another CPU")
    assert keys()[0] != hptt and keys()[1] == faer


def test_no_path_of_this_machine_is_stored_or_keyed(tmp_path, monkeypatch):
    def stored():
        workers = [julia.julia_worker("strided-jl"), crates.crate_worker("sgemm")]
        return [(worker.needs.key, worker.shown_command, worker.env) for worker in workers]

    here = stored()
    monkeypatch.setenv("TENFERRO_BENCH_CACHE", str(tmp_path))
    assert stored() == here
    assert str(ROOT) not in str(here)

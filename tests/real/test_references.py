"""What is particular to the Julia and Rust references. test_conformance.py has their operations."""

import shutil

import numpy as np
import psutil
import pytest

from support import git, write
from tenferro_bench.build import crates, julia
from tenferro_bench.commands.adapter import CONFORMANCE
from tenferro_bench.measure.process import Launch, Unsupported, started
from tenferro_bench.model.base import Unavailable
from tenferro_bench.reference.families import network, permutation

STRIDED = """
module Strided
struct StridedView{T,N} <: AbstractArray{T,N}
    memory::Vector{T}
    size::NTuple{N,Int}
    strides::NTuple{N,Int}
end
StridedView(array::Array) = StridedView(vec(array), size(array), strides(array))
place(view, at) = 1 + sum((at .- 1) .* view.strides)
Base.size(view::StridedView) = view.size
Base.getindex(v::StridedView{T,N}, at::Vararg{Int,N}) where {T,N} = v.memory[place(v, at)]
Base.setindex!(v::StridedView{T,N}, x, at::Vararg{Int,N}) where {T,N} = v.memory[place(v, at)] = x
function Base.permutedims(view::StridedView, axes)
    StridedView(view.memory, getindex.((view.size,), axes), getindex.((view.strides,), axes))
end
get_num_threads() = Threads.nthreads()
end
"""

OMEINSUM = """
module OMEinsum
Base.Experimental.@compiler_options compile=min optimize=0 infer=false
struct DynamicEinCode{L}
    terms::Vector{Vector{L}}
    output::Vector{L}
end
struct DynamicNestedEinsum{L}
    children::Vector{DynamicNestedEinsum{L}}
    code::Union{DynamicEinCode{L},Int}
end
DynamicNestedEinsum{L}(at::Int) where {L} = DynamicNestedEinsum{L}([], at)
function (node::DynamicNestedEinsum)(arrays...)
    node.code isa Int && return arrays[node.code]
    (; terms, output), operands = node.code, [child(arrays...) for child in node.children]
    extents = Dict(k => n for (term, x) in zip(terms, operands) for (k, n) in zip(term, size(x)))
    result = zeros((extents[k] for k in output)...)
    for index in CartesianIndices(Tuple(values(extents)))
        at = Dict(zip(keys(extents), Tuple(index)))
        factors = [x[(at[k] for k in term)...] for (term, x) in zip(terms, operands)]
        result[(at[k] for k in output)...] += prod(factors)
    end
    result
end
end
"""

PACKAGES = {
    "Strided": ("5e0ebb24-38b0-5f93-81fe-25c709ecae67", "2.3.99", STRIDED),
    "OMEinsum": ("ebe7aa44-baf0-506c-a96f-8464559b3922", "0.9.99", OMEINSUM),
}


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    """An empty cache but for Julia itself, and a Pkg that has no server to ask."""
    environment = julia.find_julia().environment
    if environment is None:
        pytest.skip("this platform has no pinned Julia")
    environment.install()
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache/envs").symlink_to(environment.prefix.parent)
    monkeypatch.setenv("TENFERRO_BENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("JULIA_PKG_SERVER", "")
    monkeypatch.setenv("JULIA_PKG_OFFLINE", "true")


def write_package(folder, name):
    uuid, version, source = PACKAGES[name]
    write(folder / "Project.toml", f'name = "{name}"\nuuid = "{uuid}"\nversion = "{version}"\n')
    write(folder / f"src/{name}.jl", source)


@pytest.fixture
def start(tmp_path):
    with (tmp_path / "log").open("a+b", buffering=0) as log:
        yield lambda worker: started(Launch(worker.command, 1, None, worker.env, 120), log)


def load(worker, folder, op, inputs, **params):
    paths = [folder / f'é "🙂" {index}.npy' for index in range(len(inputs))]
    for path, array in zip(paths, inputs, strict=True):
        np.save(path, array)
    files = [{"path": str(path)} for path in paths]
    worker.load({"op": op, "route": None, "params": params, "inputs": files, "threads": 1})


def result(worker, folder, op, inputs, **params):
    load(worker, folder, op, inputs, **params)
    worker.time(3, 2, warm=1)
    return np.load(worker.outputs(folder).outputs[0].path)


def with_standin(library, name):
    """The worker, with a stand-in where Pkg would have put its package."""
    worker = julia.julia_worker(library)
    write_package(worker.needs.folder / name, name)
    return worker


def test_strided_jl_is_called_rightly(own_cache, start, tmp_path):
    x = np.arange(1.0, 25).reshape(4, 6)
    pattern = {"shape": [2, 3, 4], "axes": [1, 2, 0], "strides": [12, 1, 3]}
    with start(with_standin("strided-jl", "Strided")) as worker:
        assert worker.hello.version == "2.3.99"
        for op, inputs, params, right in [
            ("less", [x, x[::-1]], {}, x < x[::-1]),
            ("subtract_into", [x, x[::-1]], {}, x - x[::-1]),
            ("transpose", [x], {}, x.T),
            ("permute", [x.ravel()], pattern, permutation.permute(x.ravel(), **pattern)[0]),
        ]:
            found = result(worker, tmp_path, op, inputs, **params)
            np.testing.assert_array_equal(found, right, strict=True)


def test_omeinsum_jl_is_given_the_path(own_cache, start, tmp_path):
    random = np.random.default_rng(0)
    inputs = [random.normal(size=shape) for shape in [(2, 3, 5), (2, 5, 4), (4, 2)]]
    params = {"subscripts": "bi語,b語k,kl->lbi", "path": [[1, 0], [0, 1]]}
    with start(with_standin("omeinsum-jl", "OMEinsum")) as worker:
        found = result(worker, tmp_path, "contract", inputs, **params)
    np.testing.assert_allclose(found, network.contract(*inputs, **params)[0], strict=True)


def test_julia_frees_its_garbage_and_refuses_unknown_parameters(own_cache, start, tmp_path):
    with start(julia.julia_worker("julia")) as worker:
        load(worker, tmp_path, "negative", [np.ones(2**17)])
        worker.time(1, 1)
        memory = psutil.Process(worker.pid).memory_info
        before = memory().rss
        worker.time(1000, 1)
        assert memory().rss - before < 100 << 20
        with pytest.raises(Unsupported, match="parameters of negative: axis"):
            load(worker, tmp_path, "negative", [np.ones(2)], axis=0)


def test_without_a_registry_a_package_is_unavailable(own_cache):
    setup = julia.julia_worker("strided-jl").needs
    with pytest.raises(Unavailable, match="JULIA_PKG_SERVER"):
        setup.install()
    assert not setup.installed


@pytest.mark.slow
def test_a_package_is_installed_from_a_registry(own_cache, start, tmp_path, monkeypatch):
    worker, (uuid, version, _) = julia.julia_worker("strided-jl"), PACKAGES["Strided"]
    write_package(source := tmp_path / "Strided", "Strided")
    for command in (["init"], ["add", "--all"], ["commit", "--message", "first"]):
        git(source, *command)
    tree = git(source, "rev-parse", "HEAD^{tree}")
    registry = worker.needs.depot / "registries/Local"
    listing = f'[packages]\n{uuid} = {{ name = "Strided", path = "S" }}\n'
    write(registry / "Registry.toml", f'name = "Local"\nuuid = "{uuid[:-4]}0000"\n{listing}')
    write(registry / "S/Package.toml", f'name = "Strided"\nuuid = "{uuid}"\nrepo = "{source}"\n')
    write(registry / "S/Versions.toml", f'["{version}"]\ngit-tree-sha1 = "{tree}"\n')
    monkeypatch.delenv("JULIA_PKG_OFFLINE")

    worker.needs.install()
    assert worker.needs.installed
    with start(worker) as running:
        assert running.hello.version == version


@pytest.mark.slow
def test_hptt_lacks_only_explicit_strides(real):
    suite = real.folder / "config/suites/cpu/conformance.yaml"
    shutil.copy(CONFORMANCE, suite)
    crates.crate_worker("hptt").needs.install()
    real.bench("run", "cpu/conformance", "--backends", "hptt", "--threads", 1, "--effort", "check")
    rows = real.rows("result/trial/local/cpu/conformance.md")
    found = {row["case"]: row["status"] for row in rows if row["status"] != "ok"}
    assert found == {"permute_scattered": "unsupported"}

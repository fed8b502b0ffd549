"""Rewrites the conda-forge pins, envs/NAME.yaml, from the versions below.

linux-64 gets every package with its hash. The other platforms get these versions alone.
"""

import asyncio
import sys
from pathlib import Path

import rattler
import yaml

_PYTORCH = ["python ==3.12.15", "numpy ==2.5.4", "opt_einsum ==3.4.0"]
_OTHERS = ("linux-aarch64", "osx-64", "osx-arm64")
_CUDA = [
    "cuda-version ==12.9",  # tenferro knows the libraries by CUDA 12's names only.
    "cuda-crt-dev_linux-64",  # cudart's headers include these.
    "cuda-cudart-dev",
    "cuda-nvrtc-dev",  # For the name libnvrtc.so, which is tried first and must not be the host's.
    "cutensor ==2.6.0.4",
    "libcublas",
    "libcufft",
    "libcusolver",
    "libcusparse",
]

WANTED = {
    "rust": (["rust ==1.96.0"], _OTHERS),
    "openblas": (["openblas ==0.3.34 pthreads*"], _OTHERS),
    "mkl": (["mkl ==2026.1.0"], ()),
    # The OpenMP builds, whose threads OMP_NUM_THREADS sets. The others use TBB.
    "onednn": (["onednn ==3.13.4 omp*"], _OTHERS),
    "onednn-previous": (["onednn ==3.12.1 omp*"], _OTHERS),
    "pytorch-mkl": ([*_PYTORCH, "pytorch ==2.13.0 cpu_mkl*", "libblas ==3.11.0 *mkl"], ()),
    "pytorch-openblas": (
        [*_PYTORCH, "pytorch ==2.13.0 cpu_generic*", "libblas ==3.11.0 *openblas"],
        _OTHERS,
    ),
    "pytorch-accelerate": (["python ==3.12.15"], ("osx-arm64",)),  # See its .txt.
    # The rest comes from PyPI, which has no JAX for an Intel Mac: see jax.txt.
    "jax": (["python ==3.12.15"], ("linux-aarch64", "osx-arm64")),
    "julia": (["julia ==1.12.5"], ()),  # Elsewhere the user's own Julia is taken.
    "cmake": (["cmake ==3.31.8"], _OTHERS),  # CMake 4 refuses projects as old as HPTT.
    "valgrind": (["valgrind ==3.27.1"], ("linux-aarch64",)),
    "actionlint": (["actionlint ==1.7.12"], _OTHERS),  # For the tests.
    "pytorch-cuda": (["python ==3.12.15"], ()),  # As with jax, the rest of these three is PyPI's.
    "jax-cuda": (["python ==3.12.15"], ()),
    "cuda-vendors": (["python ==3.12.15"], ()),
    "cuda-libraries": (_CUDA, ()),  # What tenferro loads at run time.
    # CUTLASS compiles its kernels as it runs, and this nvcc takes no newer GCC than 14.
    "cuda-cutlass": (["python ==3.12.15", "cuda-nvcc ==12.9.86", "gxx ==13.4.0"], ()),
}


async def lock(name: str) -> None:
    specs, others = WANTED[name]
    system = [
        rattler.GenericVirtualPackage(
            rattler.PackageName(package), rattler.Version(version), rattler.BuildString("0")
        )
        for package, version in (("__glibc", "2.28"), ("__linux", "4.18"), ("__unix", "0"))
    ]
    records = await rattler.solve(
        ["conda-forge"], specs, platforms=["linux-64", "noarch"], virtual_packages=system
    )
    pins = {
        "linux-64": sorted(
            f"{record.name.normalized} =={record.version}[sha256={(record.sha256 or b'').hex()}]"
            for record in records
        )
    }
    if name == "pytorch-accelerate":
        del pins["linux-64"]
    for platform in others:
        # conda-forge builds OpenBLAS for macOS with OpenMP only.
        mac = platform.startswith("osx")
        pins[platform] = [spec.replace(" pthreads*", "") if mac else spec for spec in specs]
    text = "# Written by lock.py.\n" + yaml.safe_dump(pins, width=200)
    Path(__file__).with_name(f"{name}.yaml").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    for name in sys.argv[1:] or WANTED:
        asyncio.run(lock(name))

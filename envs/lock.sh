#!/bin/sh
# Rewrites the Python lock files from pyproject.toml. Needs uv; pass --upgrade for new versions.
set -eu
cd "$(dirname "$0")/.."
compile() {
    uv pip compile --quiet --generate-hashes --no-header --no-annotate "$@"
}
lock() {
    compile --universal "$@"
}
lock_linux() {
    compile - --python-platform x86_64-manylinux_2_28 --python-version 3.12 "$@"
}
lock pyproject.toml --python-version 3.11 --output-file envs/harness.txt "$@"
lock pyproject.toml --python-version 3.11 --group dev --constraints envs/harness.txt --output-file envs/dev.txt "$@"
echo jax | lock - --python-version 3.12 --output-file envs/jax.txt "$@"
# On macOS, PyPI's wheel uses Accelerate, and conda-forge's build OpenBLAS.
printf '%s\n' 'torch==2.13.0' 'numpy==2.5.4' 'opt-einsum==3.4.0' |
    MACOSX_DEPLOYMENT_TARGET=14.0 compile - --python-platform aarch64-apple-darwin --python-version 3.12 --output-file envs/pytorch-accelerate.txt "$@"
# CUDA 12 throughout, so that a driver that runs tenferro runs these. PyPI's later torch needs 13.
printf '%s\n' 'torch==2.10.0' numpy opt-einsum | lock_linux --output-file envs/pytorch-cuda.txt "$@"
echo 'jax[cuda12]' | lock_linux --constraints envs/jax.txt --output-file envs/jax-cuda.txt "$@"
# The same cuTENSOR as in cuda-libraries.yaml, so that tenferro is measured beside the one it calls.
printf '%s\n' 'cupy-cuda12x[ctk]==14.2.0' 'cutensor-cu12==2.6.0' | lock_linux --output-file envs/cuda-vendors.txt "$@"
# CUTLASS imports cuda-python's modules by names that version 13 has dropped.
printf '%s\n' nvidia-cutlass 'cuda-python==12.9.*' cupy-cuda12x 'cuda-toolkit[cudart,nvrtc]' | lock_linux --constraints envs/cuda-vendors.txt --output-file envs/cuda-cutlass.txt "$@"

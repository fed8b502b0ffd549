#!/bin/sh
# Rewrites the Python lock files from pyproject.toml. Needs uv; pass --upgrade for new versions.
set -eu
cd "$(dirname "$0")/.."
lock() {
    uv pip compile --quiet --universal --generate-hashes \
        --no-header --no-annotate "$@"
}
lock pyproject.toml --python-version 3.11 --output-file envs/harness.txt "$@"
lock pyproject.toml --python-version 3.11 --group dev --constraints envs/harness.txt --output-file envs/dev.txt "$@"
echo jax | lock - --python-version 3.12 --output-file envs/jax.txt "$@"

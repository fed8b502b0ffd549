#!/bin/sh
# Rewrites the Python lock files from pyproject.toml. Needs uv; pass --upgrade for new versions.
set -eu
cd "$(dirname "$0")/.."
lock() {
    uv pip compile --quiet --universal --python-version 3.11 --generate-hashes \
        --no-header --no-annotate "$@"
}
lock pyproject.toml --output-file envs/harness.txt "$@"
lock pyproject.toml --group dev --constraints envs/harness.txt --output-file envs/dev.txt "$@"

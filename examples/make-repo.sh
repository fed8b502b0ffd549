#!/bin/sh
# Makes the tutorial's repository: the crate in words/, tagged v1, and a commit for each patch.
set -eu

examples=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
folder=${1:?give a new folder, such as ../words}
mkdir -- "$folder"
cp -R "$examples/words/." "$folder"
cd -- "$folder"

# With these fixed, the commits have the ids that the tutorial shows.
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_SYSTEM=/dev/null
export GIT_AUTHOR_NAME=tutorial GIT_AUTHOR_EMAIL=tutorial@example.invalid
export GIT_COMMITTER_NAME=tutorial GIT_COMMITTER_EMAIL=tutorial@example.invalid
export GIT_AUTHOR_DATE=2026-01-01T00:00:00Z GIT_COMMITTER_DATE=2026-01-01T00:00:00Z

git init --quiet --initial-branch main
git add Cargo.toml src benches
git commit --quiet --message "Count the words of a text"
git tag v1
for patch in "$examples"/commits/*.patch; do
    git apply --index "$patch"
    git commit --quiet --message "$(head -n 1 "$patch")"
done
git --no-pager log --oneline

name: Benchmark

on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: benchmark-${{ github.event.number }}
  cancel-in-progress: true

jobs:
  compare:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.TENFERRO_BENCH }}
          path: bench
          persist-credentials: false
      - uses: actions/checkout@v5
        with:
          path: tenferro
          fetch-depth: 2 # The merge commit, and the base as its first parent.
          persist-credentials: false
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/tenferro-bench/cargo
            ~/.cache/tenferro-bench/envs
          key: bench-${{ hashFiles('bench/envs/rust.yaml') }}-${{ github.event.pull_request.base.sha }}
          restore-keys: bench-${{ hashFiles('bench/envs/rust.yaml') }}-

      - name: Compare
        id: compare
        working-directory: bench
        run: |
          status=0
          report=$(./bench compare HEAD^ HEAD --tenferro ../tenferro --suite cpu/small_work) || status=$?
          [ "$status" -le 1 ] || exit "$status" # There is no verdict.
          cp "${report%.md}.comment.md" ../comment.md
          cat ../comment.md >> "$GITHUB_STEP_SUMMARY"
          echo "status=$status" >> "$GITHUB_OUTPUT"

      - name: Comment
        if: github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.pull_request.html_url }}
        run: gh pr comment "$PULL_REQUEST" --edit-last --create-if-none --body-file comment.md
      - uses: actions/upload-artifact@v4
        with:
          name: comparison
          path: |
            bench/result/local/compare
            bench/data/results/local/compare

      - name: Fail on a regression
        if: steps.compare.outputs.status != '0'
        run: exit 1

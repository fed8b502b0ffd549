# Measures a pull request. It runs the fork's code, so its token can only read.
name: Benchmark

on:
  pull_request:
  push: # Only a cache that main saved can be restored by every pull request.
    branches: [main]

permissions:
  contents: read

concurrency:
  group: benchmark-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env: # Write these out. A fork's pull request cannot read the repository's variables.
  BENCH_REPOSITORY: OWNER/tenferro-bench
  BENCH_COMMIT: THE-FULL-ID-OF-A-COMMIT
  BENCH_ARGUMENTS: --bench session_chain

jobs:
  compare:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v6
        with:
          repository: ${{ env.BENCH_REPOSITORY }}
          ref: ${{ env.BENCH_COMMIT }}
          path: bench
          persist-credentials: false
      - uses: actions/checkout@v6
        with:
          path: tenferro
          fetch-depth: 2 # The merge commit, and the base as its first parent.
          persist-credentials: false
      - uses: actions/cache/restore@v5
        id: cache
        with:
          path: ~/.cache/tenferro-bench
          key: bench-${{ env.BENCH_COMMIT }}-${{ github.sha }}
          restore-keys: bench-${{ env.BENCH_COMMIT }}-
      - name: Compare
        id: compare
        timeout-minutes: 100 # The later steps still have time to run.
        shell: bash
        run: |
          mkdir comment
          echo "**There is no verdict.** The comparison ran out of time." > comment/comment.md
          echo "cache_gib: 8" > actions.yaml
          read -ra arguments <<< "$BENCH_ARGUMENTS"
          cd bench
          status=0
          ./bench compare HEAD^ HEAD --repo ../tenferro --config-file ../actions.yaml "${arguments[@]}" \
            2>&1 > ../report.txt | tee ../compare.log || status=$?
          short=$(sed -n '$s/\.md$/.comment.md/p' ../report.txt)
          if [ "$status" -le 1 ] && [ -f "$short" ]; then
            cp "$short" ../comment/comment.md
          else
            {
              printf '**There is no verdict.** The harness ended with status %s:\n\n' "$status"
              tail -n 15 ../compare.log | sed 's/^/    /'
            } > ../comment/comment.md
          fi
          cat ../comment/comment.md >> "$GITHUB_STEP_SUMMARY"
          exit "$status"
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: comment
          path: comment/comment.md
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: comparison
          path: |
            compare.log
            bench/result/local
            bench/result/trial
            bench/data/results/local
            bench/work/**/*.log
      - uses: actions/cache/save@v5
        # A repository gets 10 GB, and the caches of pull requests would push out main's.
        if: always() && github.event_name == 'push' && steps.cache.outputs.cache-hit != 'true'
        with:
          path: ~/.cache/tenferro-bench
          key: ${{ steps.cache.outputs.cache-primary-key }}

# Runs `watch` in your own copy of tenferro-bench, commits its results, and deploys the site.
name: Nightly

on:
  schedule:
    - cron: 17 2 * * *
  workflow_dispatch:

permissions: {}

concurrency: nightly

env:
  WATCH_ARGUMENTS: --repo https://github.com/tensor4all/tenferro-rs --branch main --bench session_chain

jobs:
  watch:
    runs-on: ubuntu-latest
    timeout-minutes: 350
    permissions:
      contents: read
    outputs:
      status: ${{ steps.watch.outputs.status }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/cache/restore@v5
        id: cache
        with:
          path: &kept | # With these, a night that ran out of time goes on.
            ~/.cache/tenferro-bench
            data/results/actions
            result/trial
            work/site
            work/state
          key: nightly-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: nightly-
      - name: Watch
        id: watch
        shell: bash
        run: |
          echo "{cache_gib: 8, targets: {actions: {threads: 1}}}" > "$RUNNER_TEMP/actions.yaml"
          read -ra arguments <<< "$WATCH_ARGUMENTS"
          status=0
          ./bench watch --target actions --config-file "$RUNNER_TEMP/actions.yaml" --budget 18000 \
            "${arguments[@]}" > "$RUNNER_TEMP/written.txt" || status=$?
          echo "status=$status" >> "$GITHUB_OUTPUT"
          while read -r path; do
            case $path in */watch/*.md) cat "$path" >> "$GITHUB_STEP_SUMMARY" ;; esac
          done < "$RUNNER_TEMP/written.txt"
          git add --all result data/results
          git diff --cached --binary > "$RUNNER_TEMP/results.patch"
      - uses: actions/upload-artifact@v7
        with:
          name: results
          path: ${{ runner.temp }}/results.patch
      - uses: actions/upload-pages-artifact@v4
        with:
          path: site
      - uses: actions/cache/save@v5
        if: always()
        with:
          path: *kept
          key: ${{ steps.cache.outputs.cache-primary-key }}

  commit: # Apart from the measured code, because its token can write.
    needs: watch
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
        with:
          ref: ${{ github.ref }}
      - uses: actions/download-artifact@v8
        with:
          name: results
          path: ${{ runner.temp }}
      - name: Commit
        shell: bash
        run: |
          git apply --index --include='result/*' --include='data/results/*' "$RUNNER_TEMP/results.patch"
          git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \
            commit --message "Add the results of a night"
          git push

  deploy:
    needs: watch
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - uses: actions/deploy-pages@v5
        id: pages
      - name: Fail on a new regression or an unfinished pass
        if: needs.watch.outputs.status != '0'
        shell: bash
        run: exit 1

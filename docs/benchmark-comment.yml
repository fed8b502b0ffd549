# Posts what Benchmark found. Its token can write, so it checks nothing out, and runs nothing of a fork's.
name: Benchmark comment

on:
  workflow_run:
    workflows: [Benchmark]
    types: [completed]

permissions:
  actions: read
  pull-requests: write

jobs:
  comment:
    if: github.event.workflow_run.event == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - uses: actions/download-artifact@v8
        continue-on-error: true # The comment then says that there is no verdict.
        with:
          name: comment
          path: ${{ runner.temp }}/untrusted
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - name: Post
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
          HEAD: ${{ github.event.workflow_run.head_repository.owner.login }}:${{ github.event.workflow_run.head_branch }}
          COMMIT: ${{ github.event.workflow_run.head_sha }}
          RUN: ${{ github.event.workflow_run.html_url }}
          MARKER: <!-- tenferro-bench -->
        run: |
          # The pull request is found through GitHub, since the artifact could name any other.
          number=$(gh api --method GET "repos/$GITHUB_REPOSITORY/pulls" --raw-field "head=$HEAD" |
            jq 'map(select(.head.sha == env.COMMIT))[0].number // empty')
          [ -n "$number" ] || exit 0 # It has a newer commit, or is closed.
          text=$RUNNER_TEMP/untrusted/comment.md
          {
            printf '%s\nFrom [the benchmark](%s) of %s:\n\n' "$MARKER" "$RUN" "$COMMIT"
            if [ -f "$text" ] && [ ! -L "$text" ]; then
              # As a block of code, in which no link, image or mention acts.
              head -c 12000 "$text" | tr -d '\000-\011\013-\037' | sed 's/^/    /'
            else
              echo "**There is no verdict.** The benchmark stopped before it compared anything."
            fi
          } > body.md
          ours=$(gh api --paginate "repos/$GITHUB_REPOSITORY/issues/$number/comments" |
            jq --slurp 'add | map(select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARKER))))[0].id // empty')
          if [ -n "$ours" ]; then
            gh api --method PATCH "repos/$GITHUB_REPOSITORY/issues/comments/$ours" --field body=@body.md
          else
            gh api --method POST "repos/$GITHUB_REPOSITORY/issues/$number/comments" --field body=@body.md
          fi

# Fails a change that alters what the guard decides, until it is accepted.
# It replays recorded answers, so it needs no secret, works for forks and buys nothing.
name: guard

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  guard:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - name: Install guard-eval
        run: cargo install --locked --git GUARD_EVAL_REPOSITORY guard-eval # EDIT THIS LINE: where your team gets guard-eval
      - name: Allow the sandbox that --program, --settings, --setup and verify run in
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Check the guard
        # Naming the snapshot here keeps a change to guard.toml from switching the check off.
        run: guard-eval run --offline --golden datasets/calls.golden.tsv --html guard-report.html
      - name: Show the change against the base branch
        # An accepted change passes the check above, so this shows reviewers what it does. It fails nothing.
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        run: |
          git fetch --quiet --depth 1 origin "$GITHUB_BASE_REF"
          git show FETCH_HEAD:./datasets/calls.golden.tsv > "$RUNNER_TEMP/base.tsv" || exit 0
          echo "# Against the base branch, for review only" >> "$GITHUB_STEP_SUMMARY"
          GITHUB_ACTIONS= guard-eval run --offline --golden "$RUNNER_TEMP/base.tsv" --fail-on regression --markdown - >> "$GITHUB_STEP_SUMMARY" || true
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: guard-report
          path: guard-report.html

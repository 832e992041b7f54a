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
      - name: Check the guard
        # Naming the snapshot here keeps a change to guard.toml from switching the check off.
        run: guard-eval run --offline --golden datasets/calls.golden.tsv --html guard-report.html
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: guard-report
          path: guard-report.html

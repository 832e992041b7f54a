#!/usr/bin/env bash
# Writes the example's reports to reports/ with the binary in GUARD_EVAL.
# With --check it writes nothing, and fails if one there is out of date.
set -euo pipefail
cd "$(dirname "$0")/.."

out=reports
if [ "${1:-}" = --check ]; then
  out=$(mktemp -d)
  trap 'rm -rf "$out"' EXIT
fi

# These would add annotations and colour to the terminal reports.
unset GITHUB_ACTIONS CLICOLOR_FORCE
"$GUARD_EVAL" run example --html "$out/run.html" --markdown "$out/run.md" --json "$out/run.json" \
  --csv "$out/calls.csv" --sweep-csv "$out/sweep.csv" --junit "$out/run.xml" >"$out/run.txt"
"$GUARD_EVAL" tune example --per-question --html "$out/tune.html" >"$out/tune.txt"

if [ "$out" != reports ]; then
  for fresh in "$out"/*; do
    kept=reports/$(basename "$fresh")
    cmp -s "$fresh" "$kept" || { echo "$kept is out of date: run \`just reports\`" >&2; exit 1; }
  done
  echo "reports/ is up to date."
fi

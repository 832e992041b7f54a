binary := "target/release/guard-eval"

# List the recipes
default:
    @just --list

# Run the built-in example
example:
    cargo run --release -- run example

# Run the tests that need only cargo
test:
    cargo test

# Run every check
ci:
    .ci/run

# Time the binary; with no section, all of them (needs GNU time)
bench *sections:
    cargo build --release
    python3 -m venv target/venv
    target/venv/bin/pip install --quiet -r tools/requirements.txt
    target/venv/bin/python -B benches/bench.py {{ sections }}

# Measure published guards and Claude Code's own rules, and write reports/benchmark/; --resume continues a run
benchmark *flags:
    cargo build --release
    python3 -B benches/real_guards.py {{ flags }}

# Regenerate the example's reports (the picture needs Chromium and Node.js)
reports:
    cargo build --release
    GUARD_EVAL={{ binary }} tools/example_reports.sh
    npm ci --prefix tests/page --silent
    node tests/page/screenshot.js reports/run.html reports/run.png 1200 760

# Install from the package and from a git URL, and use each binary outside the checkout
install-check:
    #!/usr/bin/env bash
    set -euo pipefail
    scratch=$(mktemp -d) && trap 'rm -rf "$scratch"' EXIT
    cargo package --no-verify --quiet
    tar -xf target/package/guard-eval-*.crate -C "$scratch"
    cargo install --quiet --locked --debug --target-dir target/install --root "$scratch/a" --path "$scratch"/guard-eval-*
    cargo install --quiet --locked --debug --target-dir target/install --root "$scratch/b" --git "file://$PWD" guard-eval
    for root in a b; do (cd "$scratch/$root" && bin/guard-eval run example | tail -2 && bin/guard-eval init | head -1); done

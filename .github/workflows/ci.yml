name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    # Ubuntu's own Chromium is a snap, which can't start a native host.
    container: rust:1.95-trixie
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - run: git config --global --add safe.directory "$PWD"
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  # The other end-to-end tests need Xvfb and /proc.
  ports:
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: rustup update stable && rustup target add wasm32-unknown-unknown
      - run: cargo clippy --locked --all-targets -- --deny warnings
      - run: npm ci --ignore-scripts
      - run: cargo test --locked
      - run: cargo build --locked --package tabwarden
      - run: node --test --test-name-pattern '^managed. (the MCP SDK|two agents|press)' tests/spine.test.js
      - run: node --test --test-timeout=120000 tests/portable.test.js

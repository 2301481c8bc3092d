name: ci

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: .ci/run

  systems:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-latest, windows-latest]
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: cargo test --locked --workspace --no-run
      - run: cargo test --locked --workspace --lib --bins --test cases
      # These need signals, terminals, links and file modes.
      - if: runner.os != 'Windows'
        run: cargo test --locked --workspace --test cli
      - name: See the binary gate a new repository
        run: |
          PATH="$PWD/target/debug:$PATH"
          git init "$RUNNER_TEMP/trial"
          cd "$RUNNER_TEMP/trial"
          sprag init --yes
          sprag doctor

  packages:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: pipx install maturin
      - run: tools/package.py try --debug

# A tag such as v0.1.0 builds every package, and publishes once the `release` environment allows.
# Run by hand, it only builds. Each step skips what is out already, so a failed job can be rerun.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-latest, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --out wheels
      - name: See the installed wheel gate a new repository
        run: |
          pip install --no-index wheels/*.whl
          git init "$RUNNER_TEMP/trial"
          cd "$RUNNER_TEMP/trial"
          sprag init --yes
          sprag doctor
      - name: Archive the binary with its man page and completions
        env:
          NAME: sprag-${{ matrix.target }}
        run: |
          python -m zipfile -e wheels/*.whl unpacked
          mkdir "$NAME" archives
          install unpacked/*.data/scripts/* "$NAME"
          cp LICENSE README.md "$NAME"
          sprag generate man > "$NAME/sprag.1"
          for shell in bash zsh fish powershell; do
            sprag generate completions "$shell" > "$NAME/sprag.$shell"
          done
          tar czf "archives/$NAME.tar.gz" "$NAME"
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          overwrite: true
          path: |
            wheels
            archives

  publish:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-latest
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: The tag names this version
        run: grep -qx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: actions/download-artifact@v7
        with:
          path: target/dist
          merge-multiple: true
      - run: tools/publish.py crates
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: target/dist/wheels
          skip-existing: true
      # This npm publishes on the job's own identity. Only a package's first release needs a token.
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          package-manager-cache: false
      - name: Publish to npm
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          if [ -n "$NPM_TOKEN" ]; then
            registry=$(npm config get registry)
            npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          fi
          # npm takes a job's word only for a package that names the job's repository.
          tools/package.py npm target/dist/wheels/*.whl --out target/dist/npm \
            --repository "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          tools/publish.py npm target/dist/npm/*.tgz
      - run: tools/publish.py archives "$GITHUB_REF_NAME" target/dist/archives/*
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}

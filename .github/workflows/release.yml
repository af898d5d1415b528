name: Release

# A tag makes a draft release. A run by hand only builds and tries the packages. See docs/releasing.md.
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
      matrix:
        system: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15, windows-2025, windows-11-arm]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: rustup update stable && rustup target add wasm32-unknown-unknown
      - run: packaging/build binaries
      - if: runner.os == 'Linux'
        name: Run it on glibc 2.17
        run: docker run --rm --volume "$PWD/binaries:/binaries:ro" centos:7 sh -c '/binaries/*/tabwarden --version'
      - uses: actions/upload-artifact@v4
        with:
          name: binary-${{ matrix.system }}
          path: binaries

  package:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: actions/download-artifact@v5
        with:
          pattern: binary-*
          merge-multiple: true
          path: binaries
      - run: TABWARDEN_BINARIES=$PWD/binaries scripts/package
      - if: github.ref_type == 'tag'
        name: The tag is the binary's version
        run: test "$(binaries/linux-x64/tabwarden --version)" = "tabwarden ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  try:
    needs: package
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15, windows-2025, windows-11-arm]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 15
    steps:
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: actions/download-artifact@v5
        with:
          name: dist
      - if: runner.os != 'Windows'
        run: sh install.sh --browser chrome
      - if: runner.os == 'Windows'
        shell: powershell
        run: ./install.ps1 --browser chrome
      - run: |
          platform=$(node -p 'process.platform + "-" + process.arch')
          npm install --global --offline ./tabwarden-[0-9]*.tgz ./tabwarden-"$platform"-*.tgz
          tabwarden install --browser chrome
          tabwarden uninstall

  draft:
    if: github.ref_type == 'tag'
    needs: try
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: dist
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}

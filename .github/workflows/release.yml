# Builds the packages of a tag, and attaches them to a draft release.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    # This decides the oldest glibc that the packages run on.
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - run: utils/setup.sh python3-venv
      - run: utils/test.sh
      - run: cpack --config build/CPackConfig.cmake -B dist
      - run: python3 -m venv build/venv && build/venv/bin/pip install scikit-build-core wheel
      - run: PYTHON=build/venv/bin/python utils/build-wheel.sh build dist
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist/cudalint*

  extension:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: npm ci && npm run package
        working-directory: editors/vscode
      - uses: actions/upload-artifact@v4
        with:
          name: extension
          path: editors/vscode/cudalint*.vsix

  draft:
    needs: [build, extension]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum cudalint* > SHA256SUMS
      - run: gh release create --draft --repo "$GITHUB_REPOSITORY" "$GITHUB_REF_NAME" cudalint* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}

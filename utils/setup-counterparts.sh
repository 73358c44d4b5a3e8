#!/usr/bin/env bash
# Puts the real programs that cudalint works with, where Debian's are absent or too old, into
# build/counterparts/bin. lit shows a test whose counterpart is missing as unsupported.
set -euo pipefail
cd "$(dirname "$0")/.."
home=$PWD/build/counterparts
mkdir -p "$home/bin"

if ! command -v micromamba >/dev/null; then
  echo "No micromamba, so no pre-commit, actionlint, Neovim or wheel builder from conda-forge"
elif [[ ! -e $home/bin/wheel-python ]]; then
  micromamba create --yes --quiet --prefix "$home/conda" --channel conda-forge \
    actionlint 'nvim>=0.11' pip 'pre-commit>=4' scikit-build-core wheel
  ln -sf "$home"/conda/bin/{actionlint,nvim,pre-commit} "$home/bin"
  ln -sf "$home/conda/bin/python" "$home/bin/wheel-python"
fi

if [[ ! -e $home/bin/sarif-multitool ]]; then
  command -v npm >/dev/null || utils/setup.sh npm
  npm install --prefix "$home" --no-save --no-audit --no-fund --loglevel error \
    @microsoft/sarif-multitool@5
  ln -sf "$home/node_modules/.bin/sarif-multitool" "$home/bin"
fi

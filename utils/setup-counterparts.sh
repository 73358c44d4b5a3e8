#!/usr/bin/env bash
# Puts the real programs that cudalint works with, where Debian's are absent or too old, into
# build/counterparts/bin. lit shows a test whose counterpart is missing as unsupported.
set -euo pipefail
cd "$(dirname "$0")/.."
home=$PWD/build/counterparts
mkdir -p "$home/bin"
PATH=$home/bin:$PATH

if ! command -v micromamba >/dev/null; then
  echo "No micromamba, so no pre-commit, actionlint, Neovim, code-server or wheel builder"
elif [[ ! -e $home/bin/wheel-python ]]; then
  micromamba create --yes --quiet --prefix "$home/conda" --channel conda-forge \
    actionlint 'nvim>=0.11' pip 'pre-commit>=4' scikit-build-core wheel
  ln -sf "$home"/conda/bin/{actionlint,nvim,pre-commit} "$home/bin"
  ln -sf "$home/conda/bin/python" "$home/bin/wheel-python"
fi

# It has an environment of its own, and its launcher would take any node on PATH.
if command -v micromamba >/dev/null && [[ ! -e $home/bin/code-server ]]; then
  micromamba create --yes --quiet --prefix "$home/code-server" --channel conda-forge \
    code-server=4.114.0
  printf '#!/bin/sh\nexec %q %q "$@"\n' \
    "$home"/code-server/{bin/node,share/code-server/out/node/entry.js} >"$home/bin/code-server"
  chmod +x "$home/bin/code-server"
fi
command -v chromium >/dev/null || utils/setup.sh chromium
utils/setup.sh iproute2
utils/setup-extension.sh

if [[ ! -e $home/bin/sarif-multitool ]]; then
  npm install --prefix "$home" --no-save --no-audit --no-fund --loglevel error \
    @microsoft/sarif-multitool@5
  ln -sf "$home/node_modules/.bin/sarif-multitool" "$home/bin"
fi

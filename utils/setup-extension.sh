#!/usr/bin/env bash
# Installs the packages of the VS Code extension, as its lock file has them.
set -euo pipefail
cd "$(dirname "$0")/.."
home=$PWD/build/counterparts
PATH=$home/bin:$PATH

command -v npm >/dev/null || utils/setup.sh npm
if (($(node -p 'parseInt(process.versions.node)') < 20)); then
  if [[ ! -e $home/code-server/bin/node ]]; then
    echo "The extension needs Node.js 20 or later; with micromamba, setup-counterparts.sh gets one" >&2
    exit 1
  fi
  ln -sf "$home"/code-server/bin/{node,npm} "$home/bin"
  hash -r
fi

cd editors/vscode
[[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --no-audit --no-fund --loglevel error

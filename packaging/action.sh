#!/usr/bin/env bash
# The step of action.yml. Inputs come through the environment, so the shell never evaluates them.
set -euo pipefail

home=$(mktemp -d "$RUNNER_TEMP/cudalint.XXXXXX")
# -I keeps the checkout, which is the working directory, off Python's module path.
python3 -I -m pip install --quiet --disable-pip-version-check --only-binary :all: \
  --target "$home" -- "$INPUT_PACKAGE"

read -rd '' -a arguments <<<"$INPUT_ARGS" || true
if [[ $INPUT_CHANGED_SINCE ]]; then
  arguments+=("--changed-since=$INPUT_CHANGED_SINCE")
fi
if [[ $INPUT_SARIF_FILE ]]; then
  "$home/bin/cudalint" check --format sarif "${arguments[@]}" >"$INPUT_SARIF_FILE" || (($? == 1))
fi
"$home/bin/cudalint" check --format github "${arguments[@]}"

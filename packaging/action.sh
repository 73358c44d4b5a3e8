#!/usr/bin/env bash
# The step of action.yml. Inputs come through the environment, so the shell never evaluates them.
set -euo pipefail

if [[ ! $INPUT_PACKAGE && ! ${PIP_FIND_LINKS:-} ]]; then
  echo "::error::Give the input 'package' the path or URL of cudalint's wheel"
  exit 2
fi
home=$(mktemp -d "$RUNNER_TEMP/cudalint.XXXXXX")
# The name is not this project's on any package index, so pip must not ask one.
# -I keeps the checkout, which is the working directory, off Python's module path.
python3 -I -m pip install --quiet --disable-pip-version-check --no-index --only-binary :all: \
  --target "$home" -- "${INPUT_PACKAGE:-cudalint==0.1.0}"

read -rd '' -a arguments <<<"$INPUT_ARGS" || true
if [[ $INPUT_CHANGED_SINCE ]]; then
  arguments+=("--changed-since=$INPUT_CHANGED_SINCE")
fi
if [[ $INPUT_SARIF_FILE ]]; then
  "$home/bin/cudalint" check --format sarif "${arguments[@]}" >"$INPUT_SARIF_FILE" || (($? == 1))
fi
"$home/bin/cudalint" check --format github "${arguments[@]}"

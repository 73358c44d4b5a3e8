#!/usr/bin/env bash
# build-wheel.sh BUILD_DIR OUT_DIR: packs the program that is already built into a manylinux wheel.
# $PYTHON (default: python3) must have pip, wheel and scikit-build-core.
set -euo pipefail
python=${PYTHON:-python3}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cmake --install "$1" --strip --prefix "$scratch/prefix" >/dev/null
"$python" -m pip wheel --quiet --no-index --no-build-isolation --wheel-dir "$scratch" \
  --config-settings cmake.define.CUDALINT_PREFIX="$scratch/prefix" "$(realpath "$(dirname "$0")/..")"

# The newest version of glibc's symbols that the program uses says where it runs.
glibc=$(objdump -p "$scratch/prefix/bin/cudalint" | grep -oP 'GLIBC_\K[0-9]+\.[0-9]+' | sort -V | tail -1)
"$python" -m wheel tags --remove --platform-tag "manylinux_${glibc/./_}_$(uname -m)" "$scratch"/*.whl
mkdir -p "$2"
mv "$scratch"/*.whl "$2"

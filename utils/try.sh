#!/usr/bin/env bash
# Installs what is missing, builds build/bin/cudalint, and lints the example.
set -euo pipefail
cd "$(dirname "$0")/.."
utils/setup.sh
utils/configure.sh
ninja -C build cudalint
cd examples/saxpy
# The example has faults, so 1 is the right exit code.
../../build/bin/cudalint || (($? == 1))

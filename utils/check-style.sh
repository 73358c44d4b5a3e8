#!/usr/bin/env bash
# Runs the formatters and linters over the project's own code. Needs a built build/.
set -euo pipefail
cd "$(dirname "$0")/.."
utils/setup.sh clang-format-22 clang-tidy-22 flake8 mypy shellcheck

own_cxx=({include,lib,tools,test/unit,test/fuzz}/'*'.{h,cpp})
git ls-files -z "${own_cxx[@]}" | xargs -0 clang-format-22 --dry-run --Werror
git ls-files -z '*.py' | xargs -0 /usr/bin/flake8
git ls-files -z '*.py' ':!test' | xargs -0 /usr/bin/mypy --strict --cache-dir build/mypy
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck --exclude SC1091
utils/setup-extension.sh
PATH=$PWD/build/counterparts/bin:$PATH npm --prefix editors/vscode run --silent check
run-clang-tidy-22 -p build -quiet -hide-progress "^$PWD/(lib|tools|test/unit|test/fuzz)/"

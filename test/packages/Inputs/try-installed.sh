#!/bin/sh
# try-installed.sh PREFIX: the program there checks and ports the examples, with no environment.
set -eux
examples=$(dirname "$0")/../../../examples
program=$(realpath "$1/bin/cudalint")
grep -q imath "$1/share/doc/cudalint/NOTICE.txt"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r "$examples/saxpy" "$examples/old-blur" "$scratch"
cd "$scratch"

env -i "$program" check saxpy >report || test $? = 1
grep launch-unchecked report

cd old-blur
env -i "$program" port >../report || test $? = 1
grep api-removed ../report
env -i "$program" port --fix
grep cudaCreateTextureObject blur.cu
env -i "$program" port

#!/bin/sh
# %exits STATUS COMMAND...: fails unless the command exits with that status.
expected=$1
shift
"$@"
actual=$?
if [ "$actual" != "$expected" ]; then
  echo "exit status $actual, expected $expected" >&2
  exit 1
fi

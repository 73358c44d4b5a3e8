#!/usr/bin/env python3
"""Compares the launches that cudalint judges with a count that shares none of its code.

usage: count-launches.py CUDALINT PROJECT...

The count takes every `<<<` outside comments, strings, `#if 0` and the `#else` of `#if 1`. So it
includes launches under macros that no build defines, and in macros that nothing uses.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

SUFFIXES = {".cu", ".cuh", ".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".inl"}
NOT_CODE = re.compile(
    r"""//[^\n]*|/\*.*?\*/|R"(\w*)\(.*?\)\1"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'""", re.S
)
DIRECTIVE = re.compile(r"\s*#\s*(if|el|endif)\w*\s*(.*)")
LAUNCH = re.compile(r"(?<!operator)<\s*<\s*<")


def count_in(text: str) -> int:
    # For each open conditional, the test of its current branch.
    tests: list[str] = []
    count = 0
    for line in NOT_CODE.sub(lambda m: " " if m[0][0] == "/" else "_", text).splitlines():
        directive = DIRECTIVE.match(line)
        if not directive:
            count += 0 if "0" in tests or "after 1" in tests else len(LAUNCH.findall(line))
            continue
        before = tests.pop() if directive[1] != "if" and tests else ""
        if directive[1] != "endif":
            tests.append("after 1" if before in ("1", "after 1") else directive[2].strip())
    return count


def judged_in(tool: Path, project: Path) -> int:
    command = [str(tool), "--format", "json"]
    run = subprocess.run(command, cwd=project, stdout=subprocess.PIPE, check=False)
    return int(json.loads(run.stdout)["summary"]["launches"])


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    all_judged = all_counted = 0
    for project in map(Path, sys.argv[2:]):
        sources = [p for p in project.rglob("*") if p.suffix in SUFFIXES and p.is_file()]
        counted = sum(count_in(p.read_text(encoding="latin-1")) for p in sources)
        judged = judged_in(Path(sys.argv[1]).resolve(), project)
        print(f"{project.name}: {judged} of {counted}")
        all_judged += judged
        all_counted += counted
    print(f"in all: {all_judged} of {all_counted}")


if __name__ == "__main__":
    main()

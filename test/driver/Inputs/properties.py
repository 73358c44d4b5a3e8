"""usage: properties.py SEED TEST..."""

import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

from project import read_files

Files = dict[str, list[str]]
CXX = (".cu", ".cuh", ".c", ".cpp", ".h")
BUILD = ("Makefile", "makefile", "CMakeLists.txt", ".cmake")


def write(files: Files, newline: str = "\n", mark: str = "") -> None:
    shutil.rmtree("project", ignore_errors=True)
    for name, lines in files.items():
        path = Path("project", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        start, end = (mark, newline) if name.endswith(CXX + BUILD) else ("", "\n")
        path.write_bytes((start + "".join(line + end for line in lines)).encode())


def cudalint(*flags: str) -> bytes:
    command = ["cudalint", "--no-cache", *flags]
    run = subprocess.run(command, cwd="project", capture_output=True, check=False)
    assert run.returncode in (0, 1), run.stderr
    return run.stdout


def findings(files: Files) -> list[tuple[str, str, str]]:
    """Each by its line's text, which stays the same when lines are added."""
    report = json.loads(cudalint("--format", "json"))["findings"]
    return sorted((f["rule"], f["path"], files[f["path"]][f["line"] - 1]) for f in report)


def with_comments(name: str, lines: list[str], chance: random.Random) -> list[str]:
    if not name.endswith(CXX + BUILD) or any('R"' in line or "#[[" in line for line in lines):
        return lines
    comment = "// k<<<1, 1>>>(); cuInit(0);" if name.endswith(CXX) else "# nvcc -arch=sm_35 -lcuda"
    result: list[str] = []
    for line in lines:
        if not (result and result[-1].endswith("\\")) and chance.random() < 0.3:
            result.append(chance.choice(["", comment]))
        result.append(line)
    return result


def main() -> None:
    chance = random.Random(int(sys.argv[1]))
    for test in map(Path, sys.argv[2:]):
        print(test.name, flush=True)
        files = {n: [line.partition(" @@ ")[0] for line in text] for n, text in read_files(test)}
        write(files)
        before = findings(files)
        changed = {name: with_comments(name, lines, chance) for name, lines in files.items()}
        write(changed, chance.choice(["\n", "\r\n"]), chance.choice(["", "\ufeff"]))
        assert findings(changed) == before
        cudalint("--fix", "--unsafe-fixes")
        assert not cudalint("--diff", "--unsafe-fixes")


main()

"""usage: properties.py SEED TEST..."""

import json
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

from project import read_files

Files = dict[str, list[str]]
CXX = (".cu", ".cuh", ".c", ".cpp", ".h")
CMAKE = ("CMakeLists.txt", ".cmake")
BUILD = (*CMAKE, "Makefile", "makefile", ".mk", ".sh", ".py", "Dockerfile")
# Within these, a line that looks like a comment is text.
LONG_TEXT = re.compile(
    r'''R"|\[=*\[\s*$|#\[\[|"""|\'\'\'|<<-?\s*['"]?[A-Z]|^\s*define |^# *escape=''')


def write(files: Files, newline: str = "\n", mark: str = "") -> None:
    shutil.rmtree("project", ignore_errors=True)
    for name, lines in files.items():
        path = Path("project", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        start, end = (mark, newline) if name.endswith(CXX + BUILD) else ("", "\n")
        path.write_bytes((start + "".join(line + end for line in lines)).encode())


def cudalint(*flags: str) -> bytes:
    command = ["cudalint", "--no-cache", "-j1", *flags]
    run = subprocess.run(command, cwd="project", capture_output=True, check=False)
    assert run.returncode in (0, 1), run.stderr
    return run.stdout


def findings(files: Files) -> list[tuple[str, str, list[str]]]:
    """Each by its line's words, which stay the same when lines are added."""
    report = json.loads(cudalint("--format", "json"))["findings"]
    return sorted((f["rule"], f["path"], files[f["path"]][f["line"] - 1].lower().split())
                  for f in report)


def retyped(name: str, line: str, chance: random.Random) -> str:
    case = chance.choice([str.lower, str.upper, str.title])
    if name.endswith(CMAKE):
        line = re.sub(r"^\s*\w+(?=\()", lambda command: case(command[0]), line)
    if name.endswith("Dockerfile"):
        line = re.sub(r"^(FROM|RUN|ENV|ARG|COPY|WORKDIR) ", lambda word: case(word[1]) + "\t", line)
    if name.endswith((*CXX, *CMAKE, ".sh")):
        line = re.sub(r"^ +", "\t", line)
    return line


def rewritten(name: str, lines: list[str], chance: random.Random) -> list[str]:
    if not name.endswith(CXX + BUILD) or any(map(LONG_TEXT.search, lines)):
        return lines
    comment = "// k<<<1, 1>>>(); cuInit(0);" if name.endswith(CXX) else "# nvcc -arch=sm_35 -lcuda"
    result: list[str] = []
    in_string = False
    for line in lines:
        is_bound = result and (result[-1].endswith("\\") or "NOLINTNEXTLINE" in result[-1])
        if not (is_bound or in_string or line.startswith("#!")) and chance.random() < 0.3:
            result.append(chance.choice(["", comment]))
        result.append(line if in_string else retyped(name, line, chance))
        in_string ^= line.count('"') % 2 == 1
    return result


def faults(test: Path, chance: random.Random) -> list[str]:
    files = {n: [line.partition(" @@ ")[0] for line in text] for n, text in read_files(test)}
    if not files:
        return []
    write(files)
    before = findings(files)
    changed = {name: rewritten(name, lines, chance) for name, lines in files.items()}
    write(changed, chance.choice(["\n", "\r\n"]), chance.choice(["", "\ufeff"]))
    after = findings(changed)
    found = [f"lost {each}" for each in before if before.count(each) > after.count(each)]
    found += [f"gained {each}" for each in after if after.count(each) > before.count(each)]
    for flags in ([], ["--unsafe-fixes"]):
        cudalint("--fix", *flags)
        if patch := cudalint("--diff", *flags):
            found.append(f"a second --fix {flags} makes {patch!r}")
    return found


# Each test has its own sequence, so that adding one leaves the others as they are.
sys.exit("\n".join(f"{test.name}: {fault}" for test in map(Path, sys.argv[2:])
                   for fault in faults(test, random.Random(sys.argv[1] + test.name))) or 0)

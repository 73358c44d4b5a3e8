"""usage: random_edits.py SEED ROUNDS. Edits ./project, and compares cached runs with fresh ones."""

import random
import subprocess
import sys
from pathlib import Path

CHECKS = "#define CHECK() if (cudaGetLastError()) abort()\n"
IDLE = "#define CHECK() (void)0\n"
CALLER = "int main() { run(); %s }\n"
# For each file, what it may hold; None takes it away.
CHOICES: dict[str, list[str | None]] = {
    "Makefile": [
        f"app: src/a.cu src/b.cu\n\tnvcc {flags} $^ -o $@\n"
        for flags in [
            "",
            "-Ifirst -Isecond",
            "-Isecond -Ifirst",
            "-Ifirst -DEXTRA",
            "-DEXTRA -lcuda",
        ]
    ],
    "src/check.h": [None, None, CHECKS, IDLE],
    "first/check.h": [None, CHECKS, IDLE, '#include "inner.h"\n'],
    "second/check.h": [None, CHECKS, IDLE],
    "second/inner.h": [None, CHECKS, IDLE],
    "src/a.cu": [
        f'{gap}#include "check.h"\nvoid run() {{ k<<<1, 1>>>(); CHECK(); }}\n'
        "void never() { k<<<1, 1>>>(); }\n"
        for gap in ["", "\n\n"]
    ],
    "src/b.cu": [
        CALLER % "",
        CALLER % "f(cudaGetLastError());",
        CALLER % "\n#ifdef EXTRA\ncuInit(0);\n#endif\n",
    ],
}


def edit(name: str, chance: random.Random) -> None:
    path, text = Path("project", name), chance.choice(CHOICES[name])
    path.parent.mkdir(parents=True, exist_ok=True)
    if text is None:
        path.unlink(missing_ok=True)
    else:
        path.write_text(text)


def damage_cache(chance: random.Random) -> None:
    entry = chance.choice(sorted(Path("cache").glob("llvmcache-*")))
    content = bytearray(entry.read_bytes() or b"x")
    content[chance.randrange(len(content))] ^= 1
    entry.write_bytes(content[: chance.choice([None, len(content) // 2])])


def lint(*flags: str) -> bytes:
    command = ["cudalint", "--format", "json", *flags]
    return subprocess.run(command, cwd="project", stdout=subprocess.PIPE, check=False).stdout


def main() -> None:
    chance = random.Random(int(sys.argv[1]))
    for name in CHOICES:
        edit(name, chance)
    outputs = set()
    for number in range(int(sys.argv[2])):
        fresh = lint("--no-cache", "-j1")
        outputs.add(fresh)
        for jobs in ["-j3", "-j2"]:
            assert lint("--cache-dir", "../cache", jobs) == fresh, f"round {number} differs"
        edit(chance.choice(list(CHOICES)), chance)
        if number % 5 == 0:
            damage_cache(chance)
    assert len(outputs) > 3, "the edits must change the findings"


main()

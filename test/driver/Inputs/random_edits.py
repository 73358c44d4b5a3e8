"""usage: random_edits.py SEED ROUNDS. Edits ./project, and compares cached runs with fresh ones."""

import json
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
        f"-include local.mk\napp: $(wildcard src/*.cu)\n\tnvcc {flags} $(MORE) $^ -o $@\n"
        for flags in [
            "",
            "-Ifirst -Isecond",
            "-Isecond -Ifirst",
            "-Ifirst -DEXTRA",
            "-DEXTRA -lcuda",
        ]
    ],
    "local.mk": [None, "MORE = -arch=sm_60\n", "MORE = -arch=sm_80\n", "MORE = -lcuda\n"],
    "CMakeLists.txt": [
        None,
        "project(p CUDA)\nfile(GLOB all src/*.cu)\ninclude(options.cmake OPTIONAL)\n"
        "add_executable(app ${all})\n",
    ],
    "options.cmake": [None, "set(CMAKE_CUDA_ARCHITECTURES 86)\n", "add_definitions(-DEXTRA)\n"],
    ".cudalint.yaml": [None, "exclude: [src/c.cu]\n", "launch-checkers: [CHECK]\n"],
    "src/c.cu": [None, "void driver() { cuInit(0); }\n"],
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

ARGUMENTS = [
    [],
    [],
    ["src/a.cu"],
    ["-D", "MORE=-DEXTRA"],
    ["--gpu", "7.5"],
    ["--cuda-version", "12.4"],
    ["--select", "link-*"],
]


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


def findings_in(name: str, output: bytes) -> list[tuple[int, str]]:
    found = json.loads(output)["findings"]
    return [(each["line"], each["rule"]) for each in found if each["path"] == name]


def main() -> None:
    chance = random.Random(int(sys.argv[1]))
    for name in CHOICES:
        edit(name, chance)
    outputs = set()
    for number in range(int(sys.argv[2])):
        arguments = chance.choice(ARGUMENTS)
        fresh = lint("--no-cache", "-j1", *arguments)
        outputs.add(fresh)
        for jobs in ["-j3", "-j2"]:
            cached = lint("--cache-dir", "../cache", jobs, *arguments)
            assert cached == fresh, f"round {number} differs"
        if not arguments:
            for name in ["src/a.cu", "src/b.cu"]:
                alone = lint("--cache-dir", "../cache", name)
                assert findings_in(name, alone) == findings_in(name, fresh), f"{name} in {number}"
        edit(chance.choice(list(CHOICES)), chance)
        if number % 5 == 0:
            damage_cache(chance)
    assert len(outputs) > 3, "the edits must change the findings"


main()

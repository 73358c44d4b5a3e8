"""Builds files in the current folder with each nvcc on PATH, and compares what
`cudalint inspect` finds in them with what cuobjdump finds."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

INPUTS = Path(__file__).parent
BUILDS = [
    "-c {first} -o plain.o -arch=sm_90a --no-compress",
    "-c {second} -o packed.o -arch=sm_75 -Xfatbin=-compress-all",
    "-dc {second} -o rdc.o -arch=sm_80",
    "plain.o packed.o -o stale",
    "plain.o rdc.o -o linked -arch=sm_80",
    "-lib plain.o rdc.o -o both.a",
]


def output(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def all_on_path(program: str) -> list[str]:
    found = (shutil.which(program, path=folder) for folder in os.get_exec_path())
    return sorted({os.path.realpath(path) for path in found if path})


def dump_of(file: str) -> str:
    """No one cuobjdump reads the code of every toolkit."""
    for cuobjdump in all_on_path("cuobjdump"):
        with contextlib.suppress(subprocess.CalledProcessError):
            return output(cuobjdump, "-all", "-ptx", file)
    sys.exit(f"no cuobjdump on PATH reads {file}")


def by_cuobjdump(file: str) -> tuple[list[str], set[str]]:
    dump = dump_of(file)
    images = re.findall(
        r"^Fatbin (elf|ptx) code:\n=+\narch = sm_(\w+)", dump, re.MULTILINE
    )
    names = [("sm_" if kind == "elf" else "compute_") + arch for kind, arch in images]
    return sorted(names), set(re.findall(r"\.entry (\w+)", dump))


def by_cudalint(cudalint: str, file: str) -> tuple[list[str], set[str]]:
    report = output(cudalint, "inspect", "--format=json", "--gpu=9.0", file)
    modules = json.loads(report)["files"][0]["modules"]
    names = [name for each in modules for name in each["machine_code"] + each["ptx"]]
    return sorted(names), {name for each in modules for name in each["kernels"]}


def main(cudalint: str) -> None:
    for nvcc in all_on_path("nvcc"):
        for build in BUILDS:
            words = [
                word.format(first=INPUTS / "first.cu", second=INPUTS / "second.cu")
                for word in build.split()
            ]
            output(nvcc, "-Wno-deprecated-gpu-targets", *words)
            file = words[words.index("-o") + 1]
            expected, actual = by_cuobjdump(file), by_cudalint(cudalint, file)
            if actual != expected or not all(expected):
                sys.exit(f"{nvcc} {build}: cuobjdump {expected}, cudalint {actual}")
            print(f"{nvcc}: {file}: {' '.join(actual[0])}")


if __name__ == "__main__":
    main(sys.argv[1])

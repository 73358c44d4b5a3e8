#!/usr/bin/env python3
"""Deletes one CUDA library at a time from a copy of a project, and looks for link-missing.

usage: try-link-removals.py [--list COMMAND] [--build COMMAND] CUDALINT FOLDER...

Every mention of a library on a line of a makefile or CMakeLists.txt is one trial. If a trial
goes unreported, the commands run in the copy with and without that mention, and they RUN the
project's build files. The mention is unused if --list, such as `make -n`, prints the same. Else it
was needed if after --build a program or library is missing, or has more undefined symbols.
"""

import argparse
import json
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

NAMES = r"(?:nvrtc|cublas|cublasLt|cufft|curand|cusolver|cusparse|cudnn|nccl|nvJitLink)"
MENTION = re.compile(
    rf"(?<![\w-])(?:-l(?:cuda|nvidia-ml|{NAMES})|CUDA::(?:cuda_driver|{NAMES}))(?![\w-])"
)


def count_missing(tool: str, folder: Path) -> int:
    command = [tool, "--select", "link-missing", "--format", "json"]
    run = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=False)
    return len(json.loads(run.stdout)["findings"])


def is_linked(path: Path) -> bool:
    if path.is_symlink() or not path.is_file() or "CMakeFiles" in path.parts:
        return False
    with path.open("rb") as file:
        header = file.read(17)
    # The last byte is the type: an executable, or a shared object.
    return header.startswith(b"\x7fELF") and header[-1] in (2, 3)


def output_of(command: str, folder: Path) -> bytes:
    return subprocess.run(command, shell=True, cwd=folder, capture_output=True, check=False).stdout


def link(command: str, folder: Path) -> dict[Path, int]:
    """Links everything afresh, and counts the undefined symbols of each output."""
    for path in filter(is_linked, list(folder.rglob("*"))):
        path.unlink()
    output_of(command, folder)
    undefined = {}
    for path in filter(is_linked, folder.rglob("*")):
        loaded = subprocess.run(["ldd", "-r", path], capture_output=True, check=False)
        undefined[path] = (loaded.stdout + loaded.stderr).count(b"undefined symbol")
    return undefined


def removals(folder: Path) -> Iterator[tuple[str, Path, str]]:
    """Each mention, its file, and that file's text without it."""
    for path in sorted(folder.rglob("*")):
        if path.name.lower() not in ("makefile", "cmakelists.txt") and path.suffix != ".mk":
            continue
        text = path.read_text(encoding="latin-1")
        for found in MENTION.finditer(text):
            start, end = found.span()
            if "#" not in text[:start].rpartition("\n")[2]:
                line = text.count("\n", 0, start) + 1
                place = f"{path.relative_to(folder.parent)}:{line}: {found[0]}"
                yield place, path, text[:start] + text[end:]


@contextmanager
def changed(path: Path, text: str) -> Iterator[None]:
    original = path.read_bytes()
    path.write_text(text, encoding="latin-1")
    yield
    path.write_bytes(original)


def trials(tool: str, folder: Path, listing: str, build: str) -> Iterator[tuple[str, str]]:
    before = count_missing(tool, folder)
    print(f"{folder.name}: {before} findings unchanged", flush=True)
    unreported = []
    # All linting comes first, so that it sees nothing that a build leaves.
    for place, path, text in removals(folder):
        with changed(path, text):
            if count_missing(tool, folder) > before:
                yield place, "reported"
            else:
                unreported.append((place, path, text))
    listed = output_of(listing, folder) if unreported else b""
    whole = link(build, folder) if build and unreported else {}
    for place, path, text in unreported:
        with changed(path, text):
            if listed and output_of(listing, folder) == listed:
                yield place, "unused"
            elif not whole:
                yield place, "not built"
            else:
                yield place, "not needed" if link(build, folder) == whole else "missed"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--list", default="")
    parser.add_argument("--build", default="")
    parser.add_argument("cudalint", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    options = parser.parse_args()
    outcomes: Counter[str] = Counter()
    for original in options.folders:
        with tempfile.TemporaryDirectory() as scratch:
            copy = Path(shutil.copytree(original, Path(scratch, original.resolve().name)))
            tool = str(options.cudalint.resolve())
            for place, outcome in trials(tool, copy, options.list, options.build):
                outcomes[outcome] += 1
                if outcome != "reported":
                    print(f"{outcome}: {place}", flush=True)
    for outcome, count in outcomes.most_common():
        print(count, outcome)


if __name__ == "__main__":
    main()

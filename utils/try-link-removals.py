#!/usr/bin/env python3
"""Deletes one CUDA library at a time from a copy of a project, and looks for link-missing.

usage: try-link-removals.py CUDALINT FOLDER...

Every mention of a library on a line of a makefile or CMakeLists.txt is one trial. Whether
the library was needed is not judged here: the trials that go unreported are listed.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

NAMES = r"(?:nvrtc|cublas|cublasLt|cufft|curand|cusolver|cusparse|cudnn|nccl|nvJitLink)"
MENTION = re.compile(
    rf"(?<![\w-])(?:-l(?:cuda|nvidia-ml|{NAMES})|CUDA::(?:cuda_driver|{NAMES}))(?![\w-])"
)


def count_missing(tool: str, folder: Path) -> int:
    command = [tool, "--select", "link-missing", "--format", "json"]
    run = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=False)
    return len(json.loads(run.stdout)["findings"])


def trials(tool: str, folder: Path) -> Iterator[tuple[str, bool]]:
    before = count_missing(tool, folder)
    print(f"{folder.name}: {before} findings unchanged", flush=True)
    for path in sorted(folder.rglob("*")):
        if path.name.lower() not in ("makefile", "cmakelists.txt") and path.suffix != ".mk":
            continue
        text = path.read_text(encoding="latin-1")
        for found in MENTION.finditer(text):
            start, end = found.span()
            if "#" in text[:start].rpartition("\n")[2]:
                continue
            path.write_text(text[:start] + text[end:], encoding="latin-1")
            line = text.count("\n", 0, start) + 1
            place = f"{path.relative_to(folder.parent)}:{line}: {found[0]}"
            yield place, count_missing(tool, folder) > before
            path.write_text(text, encoding="latin-1")


def main() -> None:
    tool, outcomes = str(Path(sys.argv[1]).resolve()), []
    for original in map(Path, sys.argv[2:]):
        with tempfile.TemporaryDirectory() as scratch:
            copy = shutil.copytree(original, Path(scratch, original.resolve().name))
            for place, is_reported in trials(tool, Path(copy)):
                outcomes.append(is_reported)
                if not is_reported:
                    print(f"not reported: {place}", flush=True)
    print(f"{sum(outcomes)} of {len(outcomes)} removals are reported")


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Adds the functions that installed CUDA libraries export to lib/Cuda/data/functions.

usage: update-function-tables.py FOLDER...

Each FOLDER is searched for the libraries of lib/Cuda/data/libraries.txt. Names
are only ever added, because projects still call what old toolkits had.
"""

import re
import subprocess
import sys
import textwrap
from pathlib import Path

DATA = Path(__file__).resolve().parent.parent / "lib/Cuda/data"
# Keeps out the internal symbols that a library also exports.
PREFIXES = {"cuda": "cu", "cudart": "cuda", "nvidia-ml": "nvml"}
SUFFIXES = re.compile(r"(_v\d+)?(_64|_ptsz|_ptds)?$")


def exported(library: Path) -> list[str]:
    command = ["nm", "-D", "--defined-only", "--format=just-symbols", str(library)]
    listing = subprocess.run(command, capture_output=True, text=True, check=False)
    return [symbol.partition("@")[0] for symbol in listing.stdout.split()]


def update(name: str, folders: list[Path]) -> None:
    table = DATA / "functions" / f"{name}.txt"
    functions = set(table.read_text().split()) if table.exists() else set()
    public = re.compile(PREFIXES.get(name, name) + "[A-Z]")
    found = {path.resolve() for top in folders for path in top.rglob(f"lib{name}.so*")}
    for library in found:
        functions |= {SUFFIXES.sub("", s) for s in exported(library) if public.match(s)}
    table.write_text(textwrap.fill(" ".join(sorted(functions)), 100) + "\n")
    print(f"{name}: {len(functions)} functions")


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for row in (DATA / "libraries.txt").read_text().splitlines():
        if not row.startswith("#"):
            update(row.split()[0], [Path(folder) for folder in sys.argv[1:]])


if __name__ == "__main__":
    main()

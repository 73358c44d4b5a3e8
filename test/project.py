"""Turns a lit test into a project, and compares cudalint's findings with its marks.

A line `=== PATH` opens a file. A line that ends in `@@ RULE...` must get those
findings, and no line may get any other.

  %unpack [crlf] [bom] [latin1]   writes the files, without the marks, and enters their folder
  %expect ARGUMENT...             runs cudalint there, and compares
"""

import json
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path


def read_files(test: Path) -> Iterator[tuple[str, list[str]]]:
    for section in test.read_text(encoding="utf-8").split("\n=== ")[1:]:
        name, *lines = section.removesuffix("\n").split("\n")
        yield name, lines


def unpack(test: Path, saved_as: list[str]) -> None:
    newline = "\r\n" if "crlf" in saved_as else "\n"
    encoding = "latin-1" if "latin1" in saved_as else "utf-8"
    for name, lines in read_files(test):
        text = "".join(line.partition(" @@ ")[0] + newline for line in lines)
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(("\ufeff" * ("bom" in saved_as) + text).encode(encoding))


def expect(test: Path, arguments: list[str]) -> None:
    marked = Counter(
        f"{name}:{number}: {rule}"
        for name, lines in read_files(test)
        for number, line in enumerate(lines, 1)
        for rule in line.partition(" @@ ")[2].split()
    )
    command = ["cudalint", "--format", "json", *arguments]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    found = Counter(f"{f['path']}:{f['line']}: {f['rule']}" for f in report["findings"])
    found.update(f"{gap['path']}:{gap['line']}: incomplete" for gap in report["incomplete"])
    wrong = [f"missing {place}" for place in marked - found]
    wrong += [f"unexpected {place}" for place in found - marked]
    if wrong:
        sys.exit("\n".join(wrong))


if __name__ == "__main__":
    {"unpack": unpack, "expect": expect}[sys.argv[1]](Path(sys.argv[2]), sys.argv[3:])

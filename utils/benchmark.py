#!/usr/bin/env python3
"""Measures cudalint against clang-tidy on a copy of a project, in one run.

The baseline is clang-tidy with one cheap check, host-only, on the project's .cu files with the
same number of jobs. It needs a CUDA toolkit; cudalint does not. Projects that are too large for
clang-tidy are compared with an earlier build of cudalint.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import IO

REPEATS = 5
EDITED_FILES = 21


def run(command: list[str], folder: Path) -> None:
    subprocess.run(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False
    )


def seconds(work: Callable[[], object], repeats: int = REPEATS) -> float:
    """The median wall time."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def resident_below(pid: int) -> int:
    """The bytes of all processes that descend from this one. A shared page counts once."""
    total = 0
    try:
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in listing.read_text().split():
                sizes = Path(f"/proc/{child}/smaps_rollup").read_text()
                total += 1024 * sum(map(int, re.findall(r"^Pss: *(\d+)", sizes, re.MULTILINE)))
                total += resident_below(int(child))
    except OSError:
        pass  # A process ended while it was being read.
    return total


def peak_memory(work: Callable[[], object], interval: float) -> int:
    worker = threading.Thread(target=work)
    worker.start()
    peak = 0
    while worker.is_alive():
        peak = max(peak, resident_below(os.getpid()))
        time.sleep(interval)
    return peak


class Editor:
    """Just enough of a client for `cudalint lsp`."""

    def __init__(self, command: list[str], project: Path, source: Path) -> None:
        self.server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.uri, self.text, self.version = source.as_uri(), source.read_text(), 1
        start: dict[str, object] = {"processId": None, "capabilities": {}}
        start["rootUri"] = project.as_uri()
        self.send({"id": 1, "method": "initialize", "params": start})
        document = {"uri": self.uri, "languageId": "cuda", "version": 1, "text": self.text}
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": document}})
        self.await_diagnostics()

    def send(self, message: dict[str, object]) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        assert self.server.stdin
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.server.stdin.flush()

    def await_diagnostics(self) -> None:
        """All of them are published before a hover is answered."""
        place = {"textDocument": {"uri": self.uri}, "position": {"line": 0, "character": 0}}
        self.send({"id": "hover", "method": "textDocument/hover", "params": place})
        output: IO[bytes] | None = self.server.stdout
        assert output
        while True:
            length = int(output.readline().split(b":")[1])
            output.readline()
            if json.loads(output.read(length)).get("id") == "hover":
                return

    def edit(self) -> None:
        self.version += 1
        self.text += f"\nvoid edit{self.version}() {{ kernel<<<1, 1>>>(); }}\n"
        document = {"uri": self.uri, "version": self.version}
        change = {"textDocument": document, "contentChanges": [{"text": self.text}]}
        self.send({"method": "textDocument/didChange", "params": change})
        self.await_diagnostics()


class Benchmark:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch = options, scratch
        self.tool = str(options.cudalint.resolve())
        self.project = Path(shutil.copytree(options.project, scratch / "one", symlinks=True))
        self.sources = sorted(self.project.rglob("*.cu"))
        os.environ["XDG_CACHE_HOME"] = str(scratch / "cache")

    def tidy(self, source: Path) -> None:
        cuda = self.options.cuda
        flags = ["-xcuda", "--cuda-host-only", "-nocudalib", f"--cuda-path={cuda}", "-std=c++17"]
        flags += [f"-I{cuda}/include/cccl", *(f"-I{folder}" for folder in self.options.include)]
        check = "--checks=-*,readability-delete-null-pointer"
        run([self.options.clang_tidy, check, str(source), "--", *flags], self.project)

    def tidy_all(self) -> None:
        with ThreadPoolExecutor(self.options.jobs) as pool:
            list(pool.map(self.tidy, self.sources))

    def lint(self, folder: Path, *more: str, tool: str = "") -> None:
        run([tool or self.tool, f"-j{self.options.jobs}", *more], folder)

    def lint_cold(self, folder: Path, *more: str, tool: str = "") -> None:
        shutil.rmtree(self.scratch / "cache", ignore_errors=True)
        self.lint(folder, *more, tool=tool)

    def whole_project(self) -> None:
        memory: list[int] = []
        baseline = seconds(lambda: memory.append(peak_memory(self.tidy_all, 0.2)), 1)
        cold = seconds(lambda: self.lint_cold(self.project), 3)
        compare("whole project, empty cache", baseline, cold)
        warm = seconds(lambda: self.lint(self.project))
        compare("whole project, nothing changed", baseline, warm)
        own = peak_memory(lambda: self.lint_cold(self.project), 0.05)
        print(f"peak memory: {own >> 20} MiB against {memory[0] >> 20} MiB")

    def against_earlier(self) -> None:
        earlier = str(self.options.earlier.resolve())
        yardstick = seconds(lambda: self.lint_cold(self.project, tool=earlier), 3)
        before = seconds(lambda: self.lint(self.project, tool=earlier))
        self.lint(self.project)
        more = seconds(lambda: self.lint(self.project)) - before
        print(f"nothing changed: {1000 * more:+.0f} ms against the earlier build")
        for folder in self.options.large:
            before = seconds(partial(self.lint_cold, folder, tool=earlier), 1)
            own = seconds(partial(self.lint_cold, folder), 1)
            compare(f"{folder.name}, empty cache", before, own)
        if self.options.largest:
            self.largest(self.options.largest, yardstick)

    def largest(self, folder: Path, yardstick: float) -> None:
        report = self.scratch / "report.json"
        work = partial(self.lint_cold, folder, "--format=json", f"--output-file={report}")
        memory: list[int] = []
        own = seconds(lambda: memory.append(peak_memory(work, 1)), 1)
        incomplete = {each["path"] for each in json.loads(report.read_text())["incomplete"]}
        sources = [path for path in folder.rglob("*") if path.suffix in (".cu", ".cpp", ".c")]
        missed = sum(str(path.relative_to(folder)) in incomplete for path in sources)
        print(
            f"{folder.name}, empty cache: {own:.0f} s, {own / yardstick:.1f} times the earlier"
            f" build's {yardstick:.1f} s on {self.options.project.name}; {memory[0] >> 20} MiB;"
            f" {missed} of {len(sources)} sources incomplete"
        )

    def edit(self, source: Path) -> dict[str, tuple[float, float]]:
        """For the hook and the editor, the baseline's time and their own."""
        baseline = seconds(lambda: self.tidy(source), 3)

        def hook() -> None:
            source.write_bytes(source.read_bytes() + b"\n// edited\n")
            self.lint(self.project, str(source))

        in_hook = seconds(hook)
        editor = Editor([self.tool, "lsp"], self.project, source)
        in_editor = seconds(editor.edit)
        editor.server.kill()
        return {"hook": (baseline, in_hook), "lsp": (baseline, in_editor)}

    def one_file(self) -> None:
        """Files differ tenfold, so a sample is drawn evenly from their paths."""
        count = min(EDITED_FILES, len(self.sources))
        stride = len(self.sources) / count
        sample = [self.sources[int((n + 0.5) * stride)] for n in range(count)]
        times = {source: self.edit(source) for source in sample}
        for way in ("hook", "lsp"):
            ranked = sorted((each[way][0] / each[way][1], path) for path, each in times.items())
            for rank, (_, path) in {"median": ranked[count // 2], "worst": ranked[0]}.items():
                compare(f"{way}, {rank} of {count} edits, {path.name}", *times[path][way])

    def growth(self, label: str, small: Path, large: Path) -> None:
        first = seconds(lambda: self.lint(small, "--no-cache"), 3)
        second = seconds(lambda: self.lint(large, "--no-cache"), 3)
        print(f"{label}: {second:.3f} s against {first:.3f} s, {second / first:.1f} times the time")

    def copies(self) -> None:
        for number in range(10):
            copy = self.scratch / "ten" / str(number)
            # Another repository within the folder would not be linted.
            no_git = shutil.ignore_patterns(".git")
            shutil.copytree(self.project, copy, symlinks=True, ignore=no_git, copy_function=os.link)
        self.growth("ten copies", self.project, self.scratch / "ten")

    def build_files(self) -> None:
        for name, head, target in [
            ("Makefile", "", "F{0} = -arch=sm_80\nt{0}: k.cu\n\tnvcc $(F{0}) $< -o $@\n"),
            ("CMakeLists.txt", "project(p CUDA)\n", "add_executable(t{0} k.cu)\n"),
        ]:
            folders = [self.scratch / f"{name}-{count}" for count in (500, 5000)]
            for folder, count in zip(folders, (500, 5000), strict=True):
                folder.mkdir()
                (folder / "k.cu").write_text("int main() {}\n")
                (folder / name).write_text(head + "".join(map(target.format, range(count))))
            self.growth(f"{name} of 5000 targets, not 500", folders[0], folders[1])


def compare(label: str, baseline: float, own: float) -> None:
    print(f"{label}: {own:.3f} s against {baseline:.2f} s, {baseline / own:.2f} times as fast")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cudalint", type=Path)
    parser.add_argument("project", type=Path)
    parser.add_argument("-I", dest="include", action="append", default=[], help="for clang-tidy")
    parser.add_argument("-j", dest="jobs", type=int, default=2)
    parser.add_argument("--cuda", default="/usr/local/cuda", help="the toolkit's folder")
    parser.add_argument("--clang-tidy", default="clang-tidy-22")
    parser.add_argument("--scaling", action="store_true", help="also try inputs ten times as large")
    parser.add_argument("--earlier", type=Path, help="an earlier build to compare with")
    parser.add_argument(
        "--large", type=Path, action="append", default=[], help="a project for both builds"
    )
    parser.add_argument("--largest", type=Path, help="a project that the earlier one cannot finish")
    options = parser.parse_args()
    if (options.large or options.largest) and not options.earlier:
        parser.error("--large and --largest need --earlier")
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(options, Path(scratch))
        benchmark.whole_project()
        benchmark.one_file()
        if options.earlier:
            benchmark.against_earlier()
        if options.scaling:
            benchmark.copies()
            benchmark.build_files()


if __name__ == "__main__":
    main()

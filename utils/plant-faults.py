#!/usr/bin/env python3
"""Plants faults at random places in copies of real projects, and counts those that are found.

usage: plant-faults.py CUDALINT FOLDER [SEED [RULE...]]

Each folder in FOLDER is a project. A rule gets ten faults, spread evenly over the projects
that have a place for one. Places are found by pattern, so some may be in code that no build
compiles; those count as misses.
"""

import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

FAULTS_PER_RULE = 10
SOURCES = (".cu", ".cuh", ".cpp", ".c")
BUILD_FILES = ("Makefile", "CMakeLists.txt")
CCCL = r"#include <(thrust|cub)/|#include <cooperative_groups.h>"
COMMENTS = re.compile(r"//[^\n]*|/\*.*?\*/", re.S)
LAUNCH = r"^[ \t]*\w+<<<[^\n]*\);[ \t]*$"


@dataclass
class Mutation:
    pattern: str
    replacement: str
    files: tuple[str, ...] = SOURCES
    # A pattern that some file of the same folder must have.
    beside: str = ""
    # Spares the search in files without this text.
    needs: str = ""


MUTATIONS = {
    "api-needs-newer-standard": [
        Mutation(r"(-std=c\+\+|CUDA_STANDARD )17", r"\g<1>14", BUILD_FILES, CCCL),
        Mutation(r"target_compile_features\((\w+) .*cuda_std_17\)",
                 r"set_target_properties(\1 PROPERTIES CUDA_STANDARD 14)", BUILD_FILES, CCCL)],
    "api-removed": [
        Mutation(r"\bcudaDeviceSynchronize\(", "cudaThreadSynchronize("),
        Mutation(r"\.multiProcessorCount\b", ".clockRate"),
        Mutation(r"(__shfl\w*)_sync\(\w+, *", r"\1(")],
    "api-unchecked": [
        Mutation(r"^([ \t]*)\w+\((cu\w+(Malloc|Memcpy|Create)\w*\(.*\))\);", r"\1\2;",
                 needs="(cu")],
    "arch-feature-too-new": [
        Mutation(r"^__global__ void \w+\([^(){};]*\)\s*\{",
                 r'\g<0> asm volatile("cp.async.bulk.commit_group;");', (".cu",))],
    "arch-macro-in-host": [Mutation(LAUNCH, r"#if __CUDA_ARCH__ >= 700\n\g<0>\n#endif")],
    "kernel-divergent-barrier": [
        Mutation(r"(\b(\w+) = [\w.* +]*threadIdx\.x;[^}]*?)__syncthreads\(\);",
                 r"\1if (\2 < 16) { __syncthreads(); }", needs="__syncthreads")],
    "launch-default-stream": [
        Mutation(r", 0,\s*(stream|at::cuda::getCurrentCUDAStream\(\))>>>", ">>>",
                 beside="at::cuda::getCurrentCUDAStream")],
    "launch-invalid-config": [
        Mutation(r"(<<<\w+, *)\w+(>>>|,)", r"\g<1>dim3(64, 32)\2"),
        Mutation(r"(<<<\w+, *\w+)>>>", r"\1, 16384 * sizeof(float)>>>")],
    "memory-wrong-space": [
        Mutation(r"(cudaMemcpy\(.*cudaMemcpy)(Host|Device)To(?!\2)(Host|Device)", r"\1\3To\2")],
    "nvrtc-host-header": [
        Mutation(r"RawKernel\(r?('''|\"\"\")\n", r"\g<0>#include <type_traits>\n", (".py",)),
        Mutation(r'^extern "C" __global__', r"#include <cstdint>\n\g<0>", ("_kernel.cu",),
                 "nvrtc_helper")],
}


@dataclass
class Fault:
    rule: str
    path: Path
    match: re.Match[str]
    replacement: str
    lines: range = range(0)

    def overlaps(self, other: "Fault") -> bool:
        return (self.path == other.path and self.match.start() <= other.match.end()
                and other.match.start() <= self.match.end())


@cache
def read(path: Path) -> str:
    return path.read_text(encoding="latin-1")


@cache
def files_of(project: Path) -> list[Path]:
    return sorted(path for path in project.rglob("*") if path.is_file())


def places(project: Path, rule: str, mutation: Mutation) -> Iterator[Fault]:
    for path in files_of(project):
        if not path.name.endswith(mutation.files):
            continue
        text = read(path)
        if mutation.needs not in text:
            continue
        matches = list(re.finditer(mutation.pattern, text, re.M))
        neighbours = (read(p) for p in path.parent.iterdir() if p.name.endswith(SOURCES))
        if not matches or not any(re.search(mutation.beside, t) for t in [text, *neighbours]):
            continue
        comments = [] if path.suffix == ".py" else [c.span() for c in COMMENTS.finditer(text)]
        for match in matches:
            if not any(begin < match.end() <= end for begin, end in comments):
                yield Fault(rule, path, match, match.expand(mutation.replacement))


def draw(projects: list[Path], rule: str, seed: int, taken: list[Fault]) -> list[Fault]:
    chance = random.Random(f"{rule}{seed}")
    pools = [[f for m in MUTATIONS[rule] for f in places(p, rule, m)] for p in projects]
    drawn: list[Fault] = []
    while len(drawn) < FAULTS_PER_RULE and any(pools):
        for pool in filter(None, chance.sample(pools, len(pools))):
            fault = pool.pop(chance.randrange(len(pool)))
            if not any(fault.overlaps(other) for other in taken + drawn):
                drawn.append(fault)
    return drawn[:FAULTS_PER_RULE]


def plant(faults: list[Fault], copy: Path) -> None:
    """Applies one file's faults, and notes the lines that they then have."""
    text, result, copied = faults[0].match.string, "", 0
    for fault in sorted(faults, key=lambda each: each.match.start()):
        result += text[copied:fault.match.start()]
        first = result.count("\n") + 1
        fault.lines = range(first, first + fault.replacement.count("\n") + 1)
        result += fault.replacement
        copied = fault.match.end()
    copy.write_text(result + text[copied:], encoding="latin-1")


def find_missed(cudalint: str, project: Path, faults: list[Fault]) -> Iterator[Fault]:
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(project, Path(scratch, project.name), symlinks=True))
        for path in {fault.path for fault in faults}:
            plant([f for f in faults if f.path == path], copy / path.relative_to(project))
        command = [cudalint, "--select", ",".join(MUTATIONS), "--format", "json", "--no-cache"]
        report = json.loads(subprocess.run(command, cwd=copy, stdout=subprocess.PIPE).stdout)
    found = {(each["rule"], project / each["path"], line) for each in report["findings"]
             for line in range(each["line"], each["end_line"] + 1)}
    for fault in faults:
        if not any((fault.rule, fault.path, line) in found for line in fault.lines):
            print(f"{fault.rule} missed {fault.path}:{fault.lines[-1]}", flush=True)
            yield fault


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    cudalint, folder = str(Path(sys.argv[1]).resolve()), Path(sys.argv[2])
    seed = int(sys.argv[3]) if len(sys.argv) > 3 else 1
    projects = sorted(path for path in folder.iterdir() if path.is_dir())
    faults: list[Fault] = []
    for rule in sys.argv[4:] or MUTATIONS:
        faults += draw(projects, rule, seed, faults)
    missed: Counter[str] = Counter()
    for project in projects:
        if own := [fault for fault in faults if project in fault.path.parents]:
            missed.update(fault.rule for fault in find_missed(cudalint, project, own))
    for rule, count in Counter(fault.rule for fault in faults).items():
        print(f"{rule}: {count - missed[rule]} of {count}")


if __name__ == "__main__":
    main()

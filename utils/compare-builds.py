#!/usr/bin/env python3
"""Compares cudalint's model of a build with what make or CMake says that it would run.

usage: compare-builds.py [--cudalint PATH] make|cmake FOLDER [NAME=VALUE | GOAL]...

This RUNS the project's build files (`make -n`, or CMake's configure step), so give it
only a folder that you trust. A CUDA compile command agrees if the model has its source
with the same architectures, in a target that links the same CUDA libraries.
Exits 0 if all agree.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

LIBRARY = re.compile(
    r"(?:^-l|(?:^|/)lib)(cuda|nvrtc|cublas|cublasLt|cufft|curand|cusolver|cusparse|cudnn"
    r"|nccl|nvidia-ml|nvJitLink)(?:_static\w*)?(?:\.so[.\d]*|\.a)?$"
)


class Compile(NamedTuple):
    source: Path
    architectures: frozenset[str]
    # None if no link takes the object directly.
    libraries: frozenset[str] | None


def output_of(command: list[str], folder: Path, check: bool = True) -> str:
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if check and run.returncode:
        sys.exit(f"{command[0]} failed: {run.stderr[-2000:]}")
    return run.stdout


def libraries_in(words: Iterable[str]) -> frozenset[str]:
    return frozenset(found[1] for word in words if (found := LIBRARY.search(word)))


def architectures_in(words: list[str], default: str) -> frozenset[str]:
    line = " ".join(words)
    images = {
        image
        for codes in re.findall(r"(?:-gencode|--generate-code)[= ]\S*?,code=(\S+)", line)
        for image in re.findall(r"(?:sm|compute)_\w+", codes)
    }
    named = re.findall(r" (?:-arch|--gpu-architecture)[= ](\S+)", line)
    if last := named[-1] if named else None if images else default:
        images |= {last, last.replace("sm_", "compute_")}
    return frozenset(images)


def make_commands(folder: Path, arguments: list[str]) -> Iterator[tuple[Path, list[str]]]:
    folders = [folder]
    listing = output_of(["make", "-nBkw", *arguments], folder, check=False)
    for line in listing.replace("\\\n", " ").splitlines():
        if entered := re.match(r"make\S*: Entering directory '(.*)'", line):
            folders.append(Path(entered[1]))
        elif re.match(r"make\S*: Leaving directory", line):
            folders.pop()
        elif " -o" in line or " -c " in line:
            for command in re.split(r"&&|;", line):
                yield folders[-1], shlex.split(command)


def from_make(folder: Path, arguments: list[str], default: str) -> Iterator[Compile]:
    commands = list(make_commands(folder, arguments))
    links = [
        ({(place / word).resolve() for word in words}, libraries_in(words))
        for place, words in commands
        if not {"-c", "-dc", "-dlink", "-ptx", "-fatbin", "-cubin"} & set(words)
    ]
    for place, words in commands:
        if not any(Path(word).name == "nvcc" for word in words[:2]):
            continue
        for source in (word for word in words if word.endswith(".cu")):
            made = words[words.index("-o") + 1] if "-o" in words else Path(source).stem + ".o"
            takers: list[frozenset[str] | None] = [
                used for files, used in links if (place / made).resolve() in files
            ]
            for used in takers or [None]:
                yield Compile((place / source).resolve(), architectures_in(words, default), used)


def from_cmake(folder: Path, arguments: list[str], default: str) -> Iterator[Compile]:
    with tempfile.TemporaryDirectory() as name:
        api = Path(name, ".cmake/api/v1")
        (api / "query").mkdir(parents=True)
        (api / "query/codemodel-v2").touch()
        defines = [f"-D{each}" for each in [*arguments, "CMAKE_EXPORT_COMPILE_COMMANDS=ON"]]
        output_of(["cmake", "-S", ".", "-B", name, *defines], folder)
        links = {}
        for path in (api / "reply").glob("target-*.json"):
            target = json.loads(path.read_text())
            if "link" in target:
                fragments = target["link"].get("commandFragments", [])
                words = " ".join(each["fragment"] for each in fragments).split()
                links[target["name"]] = libraries_in(words)
        for entry in json.loads(Path(name, "compile_commands.json").read_text()):
            owner = re.search(r" -x cu .*CMakeFiles/([^/ ]+)\.dir/\S*\.o\b", entry["command"])
            if owner:
                built = architectures_in(shlex.split(entry["command"]), default)
                yield Compile(Path(entry["file"]).resolve(), built, links.get(owner[1]))


def from_model(tool: str, system: str, folder: Path, arguments: list[str]) -> Iterator[Compile]:
    defines = [f"-D{each}" for each in arguments if "=" in each]
    command = [tool, "arch", "--format", "json", "--cuda-version", "native", *defines]
    for build in json.loads(output_of(command, folder))["builds"]:
        if build["system"] != system or build["started_at"]:
            continue
        for target in build["configurations"][0]["targets"]:
            used = libraries_in(f"-l{name}" for name in target["libraries"])
            for step in target["compiles"]:
                built = ["native"] if step.get("native") else step.get("architectures", [])
                for source in step["sources"]:
                    yield Compile((folder / source).resolve(), frozenset(built), used)


def default_architecture() -> str:
    dry_run = ["nvcc", "--dryrun", "-c", "-x", "cu", "/dev/null"]
    steps = subprocess.run(dry_run, capture_output=True, text=True, check=True).stderr
    return str(re.findall(r"-arch=(sm_\d+)", steps)[0])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cudalint", default="cudalint")
    parser.add_argument("system", choices=["make", "cmake"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("arguments", nargs="*")
    options = parser.parse_args()
    folder = options.folder.resolve()
    ask = from_make if options.system == "make" else from_cmake
    real = list(ask(folder, options.arguments, default_architecture()))
    model = list(from_model(options.cudalint, options.system, folder, options.arguments))
    agreeing = 0
    for step in real:
        known = [each for each in model if each.source == step.source]
        if any(
            each.architectures == step.architectures and step.libraries in (None, each.libraries)
            for each in known
        ):
            agreeing += 1
        else:
            print(f"{step}\n  the model has: {[each[1:] for each in known]}")
    print(f"{folder.name}: {agreeing} of {len(real)} CUDA compile commands agree")
    return int(agreeing < len(real) or not real)


if __name__ == "__main__":
    sys.exit(main())

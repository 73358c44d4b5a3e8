#!/usr/bin/env python3
"""Checks cudalint's predictions against nvcc and the attached GPUs.

Runs `cudalint verify` on generated sets of architecture flags, and on a list
of sets whose results on a GPU of compute capability 9.0 are known.
"""

import argparse
import json
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

Probe = dict[str, Any]


class Known(NamedTuple):
    flags: str
    observed: str
    cuda_arch: int | None = None
    nvcc_major: int = 13


def gencode(virtual: str, code: str) -> str:
    return f"-gencode arch=compute_{virtual},code={code}"


KNOWN_ON_HOPPER = [
    Known("", "runs-jit", 750),
    Known("-arch=sm_60", "rejected"),
    Known("-arch=sm_60", "runs-jit", 600, nvcc_major=12),
    Known(gencode("60", "sm_60"), "no-kernel-image", nvcc_major=12),
    Known("-arch=sm_75", "runs-jit", 750),
    Known(gencode("75", "sm_75"), "no-kernel-image"),
    Known(gencode("86", "sm_86"), "no-kernel-image"),
    Known(gencode("86", "compute_86"), "runs-jit", 860),
    Known("-arch=compute_80", "runs-jit", 800),
    Known("-arch=compute_80 -code=sm_80", "no-kernel-image"),
    Known(gencode("80", "sm_90"), "runs", 800),
    Known("-arch=sm_90", "runs", 900),
    Known("-arch=native", "runs", 900),
    Known("-arch=all-major", "runs", 900),
    Known(gencode("90a", "sm_90a"), "runs", 900),
    Known("-arch=sm_100", "no-kernel-image"),
    Known("-arch=sm_120", "no-kernel-image"),
    Known("-arch=sm_100 -arch=sm_80", "runs-jit", 800),
    Known("-arch=sm_80 -arch=sm_100", "no-kernel-image"),
    Known("-arch=sm_100 " + gencode("90", "sm_90"), "runs", 900),
]

# Mostly what every recent nvcc takes, so that most sets reach the GPU.
COMMON = ["75", "80", "86", "87", "89", "90", "90a"]
RARE = ["52", "61", "70", "100", "100f", "103", "120", "120a"]


def random_flag(rng: random.Random) -> str:
    arch, other = rng.choices(COMMON * 3 + RARE, k=2)
    return rng.choice(
        [
            f"-arch=sm_{arch}",
            f"-arch=compute_{arch}",
            gencode(arch, f"sm_{arch}"),
            gencode(arch, f"sm_{arch}"),
            gencode(arch, f"compute_{arch}"),
            gencode(arch, f"[sm_{arch},compute_{arch}]"),
            gencode(arch, f"sm_{other}"),
        ]
    )


def flag_sets(count: int, seed: int) -> list[str]:
    """The known sets, then `count` others."""
    rng = random.Random(seed)
    sets = dict.fromkeys(row.flags for row in KNOWN_ON_HOPPER)
    total = len(sets) + count
    while len(sets) < total:
        sets[" ".join(random_flag(rng) for _ in range(rng.randint(1, 3)))] = None
    return list(sets)


def verify(cudalint: str, arguments: list[str]) -> dict[str, Any]:
    command = [cudalint, "verify", "--format=json", *arguments]
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if result.returncode not in (0, 1):
        sys.exit(2)
    report: dict[str, Any] = json.loads(result.stdout)
    return report


def agrees(probe: Probe) -> bool:
    runs = [probe, probe["forced_jit"]] if probe["forced_jit"] else [probe]
    return all(run["predicted"] == run["observed"] for run in runs)


def check_predictions(probes: list[Probe]) -> bool:
    for nvcc in sorted({probe["nvcc"] for probe in probes}):
        own = [probe for probe in probes if probe["nvcc"] == nvcc]
        outcomes = Counter(probe["observed"] for probe in own).most_common()
        print(
            f"nvcc {nvcc}: {sum(map(agrees, own))} of {len(own)} as predicted",
            f"({', '.join(f'{count} {name}' for name, count in outcomes)})",
        )
    wrong = [probe for probe in probes if not agrees(probe)]
    for probe in wrong:
        print("NOT AS PREDICTED:", json.dumps(probe))
    return not wrong


def check_known(probes: list[Probe], gpus: list[dict[str, Any]]) -> bool:
    """The known results need a 9.0 GPU whose driver is as new as nvcc."""
    drivers = {
        gpu["index"]: tuple(map(int, gpu["driver"].split(".")))
        for gpu in gpus
        if gpu["capability"] == "9.0"
    }
    results: dict[Known, set[tuple[str, int | None]]] = {}
    for probe in probes:
        nvcc = tuple(map(int, probe["nvcc"].split(".")))
        if nvcc > drivers.get(probe["gpu"], ()):
            continue
        for row in KNOWN_ON_HOPPER:
            if (row.flags, row.nvcc_major) == (probe["flags"], nvcc[0]):
                seen = results.setdefault(row, set())
                seen.add((probe["observed"], probe["cuda_arch"]))
    wrong = [
        row for row, seen in results.items() if seen != {(row.observed, row.cuda_arch)}
    ]
    for row in wrong:
        print(f"NOT REPRODUCED: {row}: {results[row]}")
    print(
        f"known results: {len(results) - len(wrong)} of {len(KNOWN_ON_HOPPER)}",
        f"reproduced, {len(KNOWN_ON_HOPPER) - len(results)} not tried",
    )
    return not wrong


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    built = Path(__file__).resolve().parent.parent / "build/bin/cudalint"
    parser.add_argument("--cudalint", default=str(built))
    parser.add_argument("--nvcc", action="append", default=[], help="repeatable")
    parser.add_argument("--sets", type=int, default=80, help="how many to generate")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--build-only", metavar="DIR", help="build for --prebuilt")
    parser.add_argument(
        "--prebuilt",
        metavar="DIR",
        action="append",
        default=[],
        help="also run what --build-only built on another machine",
    )
    return parser.parse_args()


def main() -> int:
    options = parse_arguments()
    arguments = [f"--nvcc={nvcc}" for nvcc in options.nvcc]
    arguments += [f"--arch={flags}" for flags in flag_sets(options.sets, options.seed)]
    if options.build_only:
        report = verify(
            options.cudalint, [*arguments, f"--build-only={options.build_only}"]
        )
        return 0 if check_predictions(report["probes"]) else 1

    runs = [arguments, *([f"--run-only={folder}"] for folder in options.prebuilt)]
    reports = [verify(options.cudalint, [*run, "--require-gpu"]) for run in runs]
    probes = [probe for report in reports for probe in report["probes"]]
    gpus = reports[0]["gpus"]
    for gpu in gpus:
        print(f"{gpu['name']} ({gpu['capability']}), driver for CUDA {gpu['driver']}")
    return 0 if all([check_predictions(probes), check_known(probes, gpus)]) else 1


if __name__ == "__main__":
    sys.exit(main())

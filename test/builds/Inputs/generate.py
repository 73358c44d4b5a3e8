"""Writes a random project that is the same for each seed.

usage: generate.py make|cmake SEED FOLDER
"""

import random
import sys
from pathlib import Path

ARCHS = ["75", "80", "86", "89", "90"]
LIBRARIES = ["cublas", "cufft", "curand"]
TARGETS = 25


def make_target(dice: random.Random, name: str) -> str:
    one, two = dice.sample(ARCHS, 2)
    archs = dice.choice([
        "",
        f"-arch=sm_{one}",
        f"-arch sm_{one} -arch=compute_{two}",
        f"$(call gencode,{one}) $(call gencode,{two})",
        f"$(foreach each,$(sort {one} {two} $(COMMON)),$(call gencode,$(each)))",
        f"$(patsubst %,-arch=sm_%,$(lastword $(filter-out {one},$(COMMON) {two})))",
        f"$(if $(findstring {one},$(COMMON)),-arch=sm_{one},-arch=sm_$(shell echo {two}))",
    ])
    holder = dice.choice([f"{name}:", f"{name}.o:", f"{name}%o:"])
    libraries = " ".join(dice.sample(LIBRARIES, dice.randrange(3)))
    return f"""\
all: {name}
{dice.choice(["ifdef COMMON", "ifeq ($(words $(COMMON)),2)", "ifneq (,$(UNSET))"])}
{holder} FLAGS {dice.choice(["=", ":=", "+="])} {archs}
endif
{name}_LIBS {dice.choice(["=", ":=", "?=", "+="])} {libraries}
{name}: {name}.o
\tnvcc $^ $(addprefix -l,$($@_LIBS)) -o $@
"""


def makefile(dice: random.Random, names: list[str]) -> str:
    return f"""\
COMMON ?= {" ".join(dice.sample(ARCHS, 2))}
gencode = -gencode arch=compute_$1,code=sm_$(1)
%.o: %.cu
\tnvcc $(FLAGS) -c $< -o $@
""" + "".join(make_target(dice, name) for name in names)


def cmake_target(dice: random.Random, name: str, earlier: list[str]) -> str:
    one, two = dice.sample(ARCHS, 2)
    flag = f"-gencode=arch=compute_{one},code=sm_{one}"
    before = dice.choice([
        "",
        f"set(CMAKE_CUDA_ARCHITECTURES {one}-real {two}-virtual)",
        f"list(APPEND CMAKE_CUDA_ARCHITECTURES {one})",
        'list(TRANSFORM CMAKE_CUDA_ARCHITECTURES REPLACE "-real" "")',
    ])
    after = dice.choice([
        "",
        f'set_target_properties({name} PROPERTIES CUDA_ARCHITECTURES "{one};{two}-real")',
        f"set_property(TARGET {name} PROPERTY CUDA_ARCHITECTURES OFF)",
        f"target_compile_options({name} PUBLIC $<$<COMPILE_LANGUAGE:CUDA>:{flag}>)",
        f"target_compile_options({name} PRIVATE $<$<CONFIG:Debug>:{flag}>)",
    ])
    links = [f"CUDA::{dice.choice(LIBRARIES)}", *dice.sample(earlier, min(len(earlier), 1))]
    return f"""\
{before}
add_library({name} {dice.choice(["STATIC", "SHARED"])} {name}.cu)
{after}
target_link_libraries({name} {dice.choice(["PRIVATE", "PUBLIC", "INTERFACE"])} {" ".join(links)})
"""


def cmake_lists(dice: random.Random, names: list[str]) -> str:
    return f"""\
cmake_minimum_required(VERSION 3.20)
set(CMAKE_CUDA_ARCHITECTURES {dice.choice(ARCHS)})
project(generated CUDA CXX)
find_package(CUDAToolkit REQUIRED)
""" + "".join(cmake_target(dice, name, names[:at]) for at, name in enumerate(names))


def main(system: str, seed: str, folder: Path) -> None:
    dice, names = random.Random(seed), [f"part{number}x" for number in range(TARGETS)]
    folder.mkdir()
    for name in names:
        (folder / f"{name}.cu").touch()
    if system == "make":
        (folder / "Makefile").write_text(makefile(dice, names))
    else:
        (folder / "CMakeLists.txt").write_text(cmake_lists(dice, names))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))

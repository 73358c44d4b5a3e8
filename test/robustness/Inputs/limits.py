"""Lints a project for each limit, with 2 GiB of memory. Arguments choose among them.

The file that goes past the limit must be listed as incomplete, and another file still linted.
"""

import json
import resource
import subprocess
import sys
from pathlib import Path

DEEP = 100_000
LAUNCH = "k<<<1, 1>>>();"
TORCH = "from torch.utils.cpp_extension import CUDAExtension\n"
PROJECT = "project(demo CUDA)\n"
TARGET = "\nadd_executable(app fine.cu)\n"
RECIPE = "\napp:\n\tnvcc $(A) fine.cu\n"
COMPILE = "\nnvcc $A fine.cu\n"
TEN = "0 1 2 3 4 5 6 7 8 9"


def nest(opening: str, core: str, closing: str, depth: int = DEEP) -> str:
    return opening * depth + core + closing * depth


def each(line: str, count: int) -> str:
    """Lines in which THIS and NEXT are numbers."""
    return "".join(line.replace("THIS", str(n)).replace("NEXT", str(n + 1)) + "\n"
                   for n in range(count))


CASES = {
    "blocks/a.cu": "void f() " + nest("{", LAUNCH, "}"),
    "namespaces/a.cu": nest("namespace n {", "void f() {" + LAUNCH + "}", "}"),
    "parentheses/a.cu": "void f() { g" + nest("(", "1", ")") + ";" + LAUNCH + "}",
    "lambdas/a.cu": "void f() {" + nest("g([] {", LAUNCH, "});") + "}",
    "condition/a.cu": "#if " + nest("(", "1", ")") + "\n#endif\n",
    "tokens/a.cu": each("#define ATHIS" + " ANEXT" * 100, 5) + "A0",
    "empty-macros/a.cu": each("#define ATHIS ANEXT ANEXT", 60) + "#define A60\nA0",
    "macro-arguments/a.cu": "#define D(x) x x\n" + nest("D(", "a", ")", 40),
    "includes/a.cu": '#include "a.cu"\n',
    "includes-twice/a.cu": '#include "a.cu"\n#include "a.cu"\n',

    "references/Makefile": "A := " + nest("$(", "B", ")") + RECIPE,
    "conditionals/Makefile": nest("ifndef B\n", "A = 1\n", "endif\n") + RECIPE,
    "variables/Makefile": "A = $(A0)\n" + each("ATHIS = $(ANEXT)", 10_000) + RECIPE,
    "recursion/Makefile": "A = $(call A)$(call A)" + RECIPE,
    "eval/Makefile": "B = $(eval $(value B))\n$(B)" + RECIPE,
    "includes/Makefile": "include Makefile Makefile" + RECIPE,
    "sub-makes/Makefile": "all:\n\t$(MAKE) A=$(A)a\n\t$(MAKE) A=$(A)b\n\tnvcc fine.cu\n",
    "loops/Makefile": f"T = {TEN}\nA := " + nest("$(foreach i,$T,", "", ")", 12) + RECIPE,
    "text/Makefile": "A := ab\n" + "A := $A $A\n" * 40 + RECIPE,
    "substitutions/Makefile": "A := aa\n" + "A := $(subst a,$A,$A)\n" * 10 + RECIPE,
    "many-values/Makefile": "A := a\n" + "A := $A $A\n" * 19 + each("BTHIS := $A", 5000) + RECIPE,
    "prerequisites/Makefile": each("tTHIS: tNEXT", 10_000) + "t10000:\n\tnvcc fine.cu\n",
    "branches/Makefile": each("ifdef BTHIS\nA += -DBTHIS\nendif", 3000) + RECIPE,

    "references/CMakeLists.txt": PROJECT + "set(A " + nest("${", "B", "}") + ")" + TARGET,
    "conditionals/CMakeLists.txt": PROJECT + nest("if(1)\n", TARGET, "endif()\n"),
    "parentheses/CMakeLists.txt": PROJECT + "if" + nest("(", "1", ")") + TARGET + "endif()\n",
    "recursion/CMakeLists.txt": PROJECT + "function(f)\nf()\nf()\nendfunction()\nf()" + TARGET,
    "includes/CMakeLists.txt": PROJECT + "include(CMakeLists.txt)\n" * 2 + TARGET,
    "loops/CMakeLists.txt": PROJECT + "while(1)\nendwhile()" + TARGET,
    "ranges/CMakeLists.txt":
        PROJECT + nest("foreach(i RANGE 9999)\n", "", "endforeach()\n", 3) + TARGET,
    "text/CMakeLists.txt": PROJECT + "set(A ab)\n" + "set(A ${A} ${A})\n" * 40 + TARGET,
    "substitutions/CMakeLists.txt":
        PROJECT + "set(A aa)\n" + "string(REPLACE a ${A} A ${A})\n" * 10 + TARGET,
    "many-values/CMakeLists.txt": PROJECT + "set(A a)\n" + 'set(A "${A} ${A}")\n' * 19
        + each('set(BTHIS "${A}")', 5000) + TARGET,
    "branches/CMakeLists.txt":
        PROJECT + each('option(BTHIS "")\nif(BTHIS)\nendif()', 1600) + TARGET,

    "commands/build.sh": "A=" + nest("$(echo ", "1", ")") + COMPILE,
    "conditionals/build.sh": nest("if true; then\n", COMPILE, "fi\n"),
    "defaults/build.sh": "A=" + nest("${B:-", "1", "}") + COMPILE,
    "recursion/build.sh": "f() { f; f; f; f; }\nf" + COMPILE,
    "includes/build.sh": ". ./build.sh\n" * 4 + COMPILE,
    "loops/build.sh": nest(f"for i in {TEN}; do\n", "B=1\n", "done\n", 12) + COMPILE,
    "text/build.sh": "A=ab\n" + 'A="$A $A"\n' * 40 + COMPILE,
    "many-values/build.sh": "A=a\n" + 'A="$A $A"\n' * 19 + each('BTHIS="$A"', 5000) + COMPILE,
    "text/Dockerfile":
        "FROM nvidia/cuda\nENV A=ab\n" + "ENV A=$A$A\n" * 40 + "RUN nvcc $A fine.cu\n",

    "brackets/setup.py": TORCH + "a = " + nest("[", "1", "]"),
    "recursion/setup.py": TORCH + "def f():\n  f()\n  f()\nf()\n",
    "loops/setup.py":
        TORCH + f"t = '{TEN}'.split()\na = " + nest("[", "1", " for i in t]", 12),
    "text/setup.py": TORCH + "a = 'ab'\n" + "a = a + a\n" * 40,
    "lists/setup.py": TORCH + "a = ['ab']\n" + "a = a + a\n" * 40,
    "substitutions/setup.py": TORCH + "a = 'aa'\n" + "a = a.replace('a', a)\n" * 10,
    "many-values/setup.py":
        TORCH + "a = 'a'\n" + "a = a + a\n" * 19 + each("bTHIS = a + 'b'", 5000),
    "nesting/CMakePresets.json": nest("[", "", "]"),
}
# Clang's own recursion and buffers have no limit but the worker's.
END_THEIR_WORKER = {"condition/a.cu", "macro-arguments/a.cu"}


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))


def fault(name: str) -> str:
    path = Path(name.replace("/", "-"), Path(name).name)
    path.parent.mkdir()
    path.write_text(CASES[name])
    path.with_name("fine.cu").write_text("void g() {" + LAUNCH + "}")
    run = subprocess.run(["cudalint", "--no-cache", "--format", "json"], cwd=path.parent,
                         preexec_fn=cap, capture_output=True, text=True)
    if run.returncode != 1:
        return f"exit status {run.returncode}: {run.stderr}"
    report = json.loads(run.stdout)
    if not any(found["path"] == "fine.cu" for found in report["findings"]):
        return "the other file is not linted"
    reasons = [gap["reason"] for gap in report["incomplete"] if gap["path"] == path.name]
    print(f"{name}: {reasons[:1]}")
    if name not in END_THEIR_WORKER and any(why.startswith("its analysis") for why in reasons):
        return reasons[0]
    return "" if reasons else "it is not listed as incomplete"


if __name__ == "__main__":
    faults = [f"{name}: {why}" for name in sys.argv[1:] or CASES if (why := fault(name))]
    sys.exit("\n".join(faults) or 0)

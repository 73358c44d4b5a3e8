"""usage: random_typing.py SEED ROUNDS. Compares one server's diagnostics with fresh runs."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

from editor import Editor, uri_of

KERNEL = """__global__ void %s(int *out) {
  __shared__ int s[64];
  s[threadIdx.x] = 1; %s
  out[threadIdx.x] = s[63 - threadIdx.x];
}
"""
GAPS = ["", "\n", "// typed\n\n"]
CHOICES = {
    "Makefile": [
        f"app: a.cu b.cu c.cu\n\tnvcc -arch=all-major {flags} $^ -o $@\n"
        for flags in ["", "-DLARGE", "-lcuda"]
    ],
    "sizes.h": [
        f"{gap}#ifdef LARGE\n#define BLOCK 4096\n#else\n#define BLOCK {block}\n#endif\n"
        f"#define WAIT() {wait}\n"
        for gap in GAPS
        for block, wait in [(64, "__syncthreads()"), (64, "(void)0"), (2048, "__syncthreads()")]
    ],
    "common.cuh": [
        f'{gap}#include "sizes.h"\n'
        + KERNEL % ("shared", "WAIT();")
        + f"inline void launch(int *p) {{ shared<<<1, BLOCK>>>(p); {check} }}\n"
        for gap in GAPS
        for check in ["", "report(cudaGetLastError());"]
    ],
    "a.cu": [
        f'{gap}#include "common.cuh"\n'
        + KERNEL % ("own", wait)
        + "void run(int *p) { launch(p); own<<<1, BLOCK>>>(p); }\n"
        for gap in GAPS
        for wait in ["", "WAIT();", "__syncthreads();"]
    ],
    "b.cu": [
        f'#include "common.cuh"\nvoid run(int *);\nint main() {{ run(0); {rest} }}\n'
        for rest in ["", "report(cudaGetLastError());", "cudaThreadSynchronize();", "cuInit(0);"]
    ],
    "c.cu": ["", "void unused() {}\n"],
    **{f"more{number}.cpp": [""] for number in range(4)},
}
EDITED = ["a.cu"] * 4 + ["common.cuh", "sizes.h", "b.cu"] * 2 + ["Makefile", "c.cu"]


def fresh_findings(texts, opened):
    for name, text in texts.items():
        Path("../mirror", name).write_text(text)
    command = ["cudalint", "--no-cache", "--format", "json", *opened]
    output = subprocess.run(command, cwd="../mirror", stdout=subprocess.PIPE, check=False).stdout
    return sorted(
        (each["path"], each["line"], each["column"], each["message"])
        for each in json.loads(output)["findings"]
        if each["path"] in opened
    )


def shown_findings(editor, opened):
    return sorted(
        (name, start["line"] + 1, start["character"] + 1, each["message"])
        for name in opened
        for each in editor.findings(name)
        for start in [each["range"]["start"]]
    )


def main():
    chance = random.Random(int(sys.argv[1]))
    for folder in ["project", "mirror"]:
        Path(folder).mkdir()
    os.chdir("project")
    texts = {name: chance.choice(choices) for name, choices in CHOICES.items()}
    for name, text in texts.items():
        Path(name).write_text(text)
    editor = Editor("cudalint lsp")
    editor.do_open("a.cu")
    opened, outcomes = {"a.cu"}, set()
    for number in range(int(sys.argv[2])):
        name = chance.choice(EDITED)
        texts[name] = chance.choice(CHOICES[name])
        if name in opened and name != "a.cu" and chance.random() < 0.3:
            editor.do_close(name)
            opened.remove(name)
            texts[name] = Path(name).read_text()
        elif name in opened or chance.random() < 0.2:
            if name not in opened:
                editor.do_open(name)
                opened.add(name)
            editor.change(uri_of(name), texts[name])
        else:
            # The editor says nothing of this, and the next keystroke must find it out.
            Path(name).write_text(texts[name])
            editor.change(uri_of("a.cu"), texts["a.cu"])
        shown, fresh = shown_findings(editor, opened), fresh_findings(texts, opened)
        assert shown == fresh, f"round {number}, after {name}: {shown} against {fresh}"
        outcomes.add(str(fresh))
    assert len(outcomes) > 10, "the edits must change the findings"
    sys.exit(editor.quit())


main()

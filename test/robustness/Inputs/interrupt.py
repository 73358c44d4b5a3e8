"""Signals `cudalint --fix` in ./project at each system call from its first write on."""

import os
import re
import shutil
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

FIX = ["cudalint", "--fix", "--unsafe-fixes", "--no-cache", "-j1"]
STRACE = ["strace", "-o", "../trace"]
# Unlike the rest, these are called equally often in every run.
CALLS = "openat,write,fchown,fchmod,fsync,linkat,rename,renameat,close,rt_sigprocmask"


def start(*options: str) -> subprocess.Popen:
    shutil.rmtree("copy", ignore_errors=True)
    Path("trace").write_text("")
    shutil.copytree("project", "copy")
    return subprocess.Popen([*STRACE, *options, *FIX], cwd="copy", start_new_session=True,
                            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def state(folder: str) -> dict[str, tuple[bytes, int]]:
    return {path.name: (path.read_bytes(), path.stat().st_mode) for path in Path(folder).iterdir()}


def moments() -> list[tuple[str, int]]:
    start(f"--trace={CALLS}").wait()
    counts, found = Counter(), []
    for call, arguments in re.findall(r"^(\w+)\((.*)", Path("trace").read_text(), re.MULTILINE):
        counts[call] += 1
        if found or "O_TMPFILE" in arguments:
            found.append((call, counts[call]))
    return found


def interrupt_everywhere() -> None:
    all_moments = moments()
    old, new = state("project"), state("copy")
    assert all(new[name][0] != old[name][0] and new[name][1] == old[name][1] for name in old)
    has_no_name = "linkat" in dict(all_moments)
    fixed_counts = set()
    for name in ("INT", "KILL"):
        for call, number in all_moments:
            start(f"--inject={call}:signal={name}:when={number}").wait()
            now = state("copy")
            assert all(now[file] in (old[file], new[file]) for file in old), (name, call, number)
            # Nothing can rename a file that has no name yet.
            may_litter = name == "KILL" and (call.startswith("rename") or not has_no_name)
            assert may_litter or now.keys() == old.keys(), (name, call, number)
            fixed_counts.add(sum(now[file] == new[file] for file in old))
    assert fixed_counts == {0, 1, 2}


def edit_meanwhile() -> None:
    run = start("--inject=fsync:signal=STOP:when=1")
    while "stopped by SIGSTOP" not in Path("trace").read_text():
        assert run.poll() is None
        time.sleep(0.01)
    Path("copy/a.cu").write_text("// saved by an editor\n")
    os.killpg(run.pid, signal.SIGCONT)
    assert "a.cu was not fixed: it changed while it was being linted" in run.communicate()[1]
    assert run.returncode == 2 and Path("copy/a.cu").read_text() == "// saved by an editor\n"
    assert state("copy").keys() == state("project").keys()


interrupt_everywhere()
edit_meanwhile()

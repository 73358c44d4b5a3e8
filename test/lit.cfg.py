import ctypes
import os
import re
import shutil
import subprocess

import lit.formats

config.name = "cudalint"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".test"]
config.excludes = ["unit", "Inputs"]
config.test_source_root = os.path.dirname(__file__)


def toolkit_bin() -> list[str]:
    """The folder of the real nvcc, if any. The one on PATH may be a wrapper that lies elsewhere."""
    if not shutil.which("nvcc"):
        return []
    steps = subprocess.run(["nvcc", "--dryrun", "-E", "-x", "cu", os.devnull],
                           capture_output=True, text=True).stderr
    return re.findall(r"^#\$ _HERE_=(.+)$", steps, re.MULTILINE)


counterparts = f"{config.build_root}/counterparts/bin"
path = [config.cudalint_bin, config.llvm_bin, counterparts, *toolkit_bin(), os.environ["PATH"]]
config.environment["PATH"] = os.pathsep.join(path)
# A LIBRARY_PATH with the toolkit's stubs would hide a missing link.
config.environment.pop("LIBRARY_PATH", None)

# Freed memory is overwritten, so that a use of it shows.
config.environment["GLIBC_TUNABLES"] = "glibc.malloc.perturb=165:glibc.malloc.tcache_count=0"
config.environment["XDG_CACHE_HOME"] = os.path.join(config.test_exec_root, "cache")

project = f"{config.python} -IS {config.test_source_root}/project.py"
config.substitutions += [
    ("%unpack", f"rm -rf %t && mkdir %t && cd %t && {project} unpack %s"),
    ("%expect", f"{project} expect %s"),
    ("%exits", f"sh {config.test_source_root}/exits.sh"),
    ("%build", config.build_root),
    ("%plugin", f"{config.build_root}/lib/cudalint-tidy.so"),
    ("%python", config.python),
    ("%root", os.path.dirname(config.test_source_root)),
]

for program in ("nvcc", "cuobjdump", "clang-format-22", "automake", "meson"):
    if shutil.which(program, path=config.environment["PATH"]):
        config.available_features.add(program)
for program in ("actionlint", "nvim", "pre-commit", "sarif-multitool", "wheel-python"):
    if shutil.which(program, path=counterparts):
        config.available_features.add(program)
extension_compiler = f"{config.test_source_root}/../editors/vscode/node_modules/.bin/tsc"
if all(shutil.which(program, path=config.environment["PATH"])
       for program in (f"{counterparts}/code-server", "chromium", "npm", extension_compiler)):
    config.available_features.add("vscode")
if shutil.which("clangd", path=config.llvm_bin):
    config.available_features.add("clangd")
if config.has_clang_tools and shutil.which("clang-tidy", path=config.llvm_bin):
    config.available_features.add("clang-tools")
# A container may have these, and not allow them.
for command in ("unshare -rnm true", "strace true"):
    if subprocess.run(command, shell=True, capture_output=True).returncode == 0:
        config.available_features.add(command.split()[0])

# Root is bound by a file's mode only without its capabilities.
unprivileged = "setpriv --bounding-set -all --inh-caps -all" if os.geteuid() == 0 else "env"
config.substitutions.append(("%unprivileged", unprivileged))
if subprocess.run(f"{unprivileged} true", shell=True, capture_output=True).returncode == 0:
    config.available_features.add("permissions")


def first_gpu_major() -> int:
    """The major compute capability of the first GPU; 0 if there is none."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return 0
    major, major_attribute = ctypes.c_int(0), 75
    if driver.cuInit(0) == 0:
        driver.cuDeviceGetAttribute(ctypes.byref(major), major_attribute, 0)
    return major.value


gpu_major = first_gpu_major()
if gpu_major:
    config.available_features.add("gpu")
if gpu_major >= 8:
    config.available_features.add("gpu-after-turing")
for name in ("CUDA_VISIBLE_DEVICES", "NVCC_CCBIN"):
    if name in os.environ:
        config.environment[name] = os.environ[name]

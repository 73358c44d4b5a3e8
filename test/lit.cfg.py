import os
import shutil

import lit.formats

config.name = "cudalint"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".test"]
config.excludes = ["unit", "Inputs"]
config.test_source_root = os.path.dirname(__file__)

path = [config.cudalint_bin, config.llvm_bin, os.environ["PATH"]]
config.environment["PATH"] = os.pathsep.join(path)
# A LIBRARY_PATH with the toolkit's stubs would hide a missing link.
config.environment.pop("LIBRARY_PATH", None)

project = f"{config.python} -IS {config.test_source_root}/project.py"
config.substitutions += [
    ("%unpack", f"rm -rf %t && mkdir %t && cd %t && {project} unpack %s"),
    ("%expect", f"{project} expect %s"),
    ("%python", config.python),
    ("%root", os.path.dirname(config.test_source_root)),
]

if shutil.which("nvcc"):
    config.available_features.add("nvcc")

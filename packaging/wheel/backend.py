"""The build backend: scikit-build-core, except when pre-commit installs the hooks.

pre-commit runs `pip install .` in its clone of a hook's repository, which here would compile
cudalint against LLVM. So it gets an empty package, and the program comes from the prebuilt wheel
that .pre-commit-hooks.yaml names.
"""

from __future__ import annotations

import importlib
import os
import zipfile
from pathlib import Path
from typing import Any


def is_for_pre_commit() -> bool:
    """pre-commit makes its environment in the clone, under a name of its own."""
    environment = Path(os.environ.get("VIRTUAL_ENV", ""))
    return environment.name.startswith("py_env-") and environment.parent.samefile(".")


def real_backend() -> Any:
    return importlib.import_module("scikit_build_core.build")


def write_empty_wheel(directory: str) -> str:
    name = "cudalint_hooks-0-py3-none-any.whl"
    files = {
        "METADATA": "Metadata-Version: 2.1\nName: cudalint-hooks\nVersion: 0\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "RECORD": "",
    }
    with zipfile.ZipFile(Path(directory, name), "w") as wheel:
        for file, text in files.items():
            wheel.writestr(f"cudalint_hooks-0.dist-info/{file}", text)
    return name


def get_requires_for_build_wheel(config_settings: Any = None) -> list[str]:
    return [] if is_for_pre_commit() else ["scikit-build-core>=0.10"]


get_requires_for_build_sdist = get_requires_for_build_wheel


def build_wheel(
    wheel_directory: str, config_settings: Any = None, metadata_directory: str | None = None
) -> str:
    if is_for_pre_commit():
        return write_empty_wheel(wheel_directory)
    return str(real_backend().build_wheel(wheel_directory, config_settings))


def build_sdist(sdist_directory: str, config_settings: Any = None) -> str:
    return str(real_backend().build_sdist(sdist_directory, config_settings))

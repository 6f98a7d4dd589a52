"""Imports the optional dependencies, and says how to install one that is missing."""

import os
import shlex
import sys
from importlib import import_module, util
from types import ModuleType


class MissingExtraError(ImportError):
    """A feature needs a package that an extra installs."""


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, which the extra of this name provides."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"this needs {error.name}, which is not installed; run: {_install_command(extra)}"
        ) from error


def _install_command(extra: str) -> str:
    """Name the extra's own packages, which works wherever iclbound itself came from."""
    from importlib import metadata

    try:
        declared = [line.partition(";") for line in metadata.requires("iclbound") or ()]
    except metadata.PackageNotFoundError:
        declared = []
    packages = [name for name, _, marker in declared if f"'{extra}'" in marker.replace('"', "'")]
    # The `pip` on the path may be another Python's, and uv makes environments without one.
    python = shlex.quote(sys.executable) if os.name == "posix" else sys.executable
    has_pip = util.find_spec("pip") is not None
    install = f"{python} -m pip install" if has_pip else f"uv pip install --python {python}"
    return " ".join([install, *(f'"{name.strip()}"' for name in packages or [f".[{extra}]"])])

"""The source files that a kernel's machine code depends on."""

import hashlib
import re
import sys
import sysconfig
import time
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType

_OURS = __name__.partition(".")[0]
_STARTED = time.time()
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")
_IMPORT = re.compile(rb"^([ \t]*)(?:from ([\w.]+) import|import (\w[\w.]*))", re.MULTILINE)


def fingerprint(module_name: str) -> str | None:
    """Hash a module with all that it imports, other people's libraries apart.

    None if one of the files changed while this process ran, since either version may be loaded.
    """
    paths = _files(module_name)
    if any(_STARTED < path.stat().st_mtime <= time.time() for path in paths):
        return None
    return hashlib.sha256(b"".join(map(_read, paths))).hexdigest()


@cache
def _files(module_name: str) -> list[Path]:
    packages = {_package(module_name), _OURS}
    files: dict[str, Path] = {}
    pending = [module_name]
    while pending:
        name = pending.pop()
        module = sys.modules.get(name)
        if module is None or name in files or not getattr(module, "__file__", None):
            continue
        path = Path(str(module.__file__))
        if _package(name) in packages or not _is_library(path):
            files[name] = path
            pending += _imports(module, _read(path))
    return [files[name] for name in sorted(files)]


def _imports(module: ModuleType, source: bytes) -> list[str]:
    """The modules named by import statements, those imported, and the homes of functions."""
    is_package, is_ours = hasattr(module, "__path__"), _package(module.__name__) == _OURS
    if is_ours and is_package:  # Our kernels import from modules, never through a package.
        return []
    written = [
        (origin or plain).decode()
        for indent, origin, plain in _IMPORT.findall(source)
        if not (is_ours and indent)
    ]
    package = module.__package__
    names = [resolve_name(name, package) for name in written if package or name[0] != "."]
    for key, value in vars(module).items():
        # A package gains every submodule that this process happens to have loaded.
        if is_package and key.encode() not in source:
            continue
        if isinstance(value, ModuleType):
            names.append(value.__name__)
        elif callable(value):
            names.append(getattr(value, "__module__", None) or "")
    return names


def _package(module_name: str) -> str:
    return module_name.partition(".")[0]


def _is_library(path: Path) -> bool:
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return is_installed or path.is_relative_to(_STANDARD_LIBRARY)


@cache
def _read(path: Path) -> bytes:
    return path.read_bytes()

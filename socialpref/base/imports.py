"""Loading a class or function that a user names. Never call this with text from a log or a fit."""

import contextlib
import hashlib
import importlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from socialpref.base.errors import SpecError, quote

_imported_files: list[Path] = []


class ImportedFiles:
    """Unpickling this imports the users' files that were imported here.

    Put it ahead of their classes in a pickle, and another process can find those too.
    """

    def __reduce__(self) -> tuple[Any, ...]:
        return _import_files, (list(_imported_files),)


def import_object(target: str) -> Any:
    """Load ``module.Name`` or ``path/to/file.py.Name``. A colon may stand before the name."""
    split_at = max(target.rfind("."), target.rfind(":"))
    source, name = target[: max(split_at, 0)], target[split_at + 1 :]
    if not source or not name.isidentifier() or name == "py":
        raise SpecError(f"{quote(target)} must read MODULE.Name or FILE.py.Name")
    module = _import(source)
    if not hasattr(module, name):
        raise SpecError(f"{quote(source)} defines no {quote(name)}")
    return getattr(module, name)


def _import(source: str) -> ModuleType:
    for candidate in (source, f"{source}.py", f"{source.replace('.', '/')}.py"):
        if candidate.endswith(".py") and Path(candidate).is_file():
            return _import_file(Path(candidate).resolve())
    if all(part.isidentifier() for part in source.split(".")):
        try:
            return importlib.import_module(source)
        except ModuleNotFoundError as error:
            # A failed import inside the user's module keeps its own traceback.
            if not f"{source}.".startswith(f"{error.name}."):
                raise
    raise SpecError(f"there is no file or module {quote(source)}")


def _import_files(paths: list[Path]) -> ImportedFiles:
    for path in paths:
        # The work may not need this file. If it does, its class is then reported as missing.
        with contextlib.suppress(Exception):
            _import_file(path)
    return ImportedFiles()


def _import_file(path: Path) -> ModuleType:
    # Two files may share a stem, with each other or with an installed module.
    name = f"{path.stem}_{hashlib.sha256(bytes(path)).hexdigest()[:8]}"
    if name in sys.modules:
        return sys.modules[name]
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None and spec.loader is not None  # noqa: PT018
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # It may import its neighbours.
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    _imported_files.append(path)
    return module

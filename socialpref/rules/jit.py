"""How this library compiles: numba's decorators with our settings, and a cache that is safe.

``@kernel`` marks a function that Python calls, and ``@helper`` one that only kernels call.
Neither may allocate an array: without reference counts, slicing a buffer in a hot loop is free
and compiling is quicker. The caller allocates; ``primitives`` has room for small needs.
"""

import contextlib
import hashlib
import logging
import re
import sys
from collections.abc import Callable
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache
from numba.core.ccallback import CFunc
from numba.extending import intrinsic, register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_FROM_IMPORT = re.compile(rb"^from (\S+) import", re.MULTILINE)
_logger = logging.getLogger(__name__)


def kernel(function: Function) -> Function:
    """Compile on first call, release the GIL, and keep the machine code on disk."""
    dispatcher = numba.njit(nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
    dispatcher._cache = _cache_for(function)
    return cast(Function, dispatcher)


def helper(function: Function) -> Function:
    """Compile into the kernels that call it."""
    return cast(Function, register_jitable(no_cfunc_wrapper=True, **_OPTIONS)(function))


def primitive(typer: Callable[..., Any]) -> Callable[..., Any]:
    """Define an operation by the LLVM code that it emits: numba's ``intrinsic``, typed."""
    return cast(Callable[..., Any], intrinsic(typer))


@cache
def c_function(function: Callable[..., Any], signature: Any) -> Any:
    """Compile ``function`` now, with a C signature. It stays loaded, so its address stays good."""
    compiled: Any = CFunc(function, (signature.args, signature.return_type), {}, dict(_OPTIONS))
    compiled._cache = _cache_for(function)
    compiled.compile()
    return compiled


class _SourceCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache misses edits to helpers in other files; this one is keyed on all of them."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = (_fingerprint(function.__module__), numba.config.BOUNDSCHECK)
        self._cache_file = IndexDataCacheFile(self._cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        compiled = None
        with contextlib.suppress(Exception):  # A damaged cache only costs a compilation.
            compiled = super().load_overload(signature, context)
        if compiled is None:
            _announce_compiling()
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(Exception):  # So does a full disk.
            super().save_overload(signature, compiled)


@cache  # Once is enough.
def _announce_compiling() -> None:
    _logger.info("Compiling for this machine. Later runs will start at once.")


def _cache_for(function: Callable[..., Any]) -> Any:
    try:
        return _SourceCache(function)
    except (RuntimeError, OSError):  # No source file, or nowhere to write.
        return NullCache()


@cache
def _fingerprint(module_name: str) -> str:
    """Hash a module with all that it imports from its own package or from ours."""
    packages = {module_name.partition(".")[0], __name__.partition(".")[0]}
    sources: dict[str, bytes] = {}
    pending = [module_name]
    while pending:
        name = pending.pop()
        module = sys.modules.get(name)
        if module is None or name in sources or name.partition(".")[0] not in packages:
            continue
        sources[name] = _source(module)
        # A package's own imports depend on what else this process happens to have loaded.
        if name == module_name or not hasattr(module, "__path__"):
            pending += _imports(module)
    return hashlib.sha256(b"".join(sources[name] for name in sorted(sources))).hexdigest()


@cache
def _source(module: ModuleType) -> bytes:
    path = getattr(module, "__file__", None)
    return Path(path).read_bytes() if path else b""


def _imports(module: ModuleType) -> list[str]:
    """The modules named by ``from … import``, the imported modules, and the homes of functions."""
    names = [
        resolve_name(name.decode(), module.__package__)
        for name in _FROM_IMPORT.findall(_source(module))
    ]
    for value in vars(module).values():
        if isinstance(value, ModuleType):
            names.append(value.__name__)
        elif callable(value):
            names.append(getattr(value, "__module__", None) or "")
    return names

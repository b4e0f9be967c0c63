"""How this library compiles: numba's decorators with our settings, and a cache that is safe.

``@kernel`` marks a function that Python calls, and ``@helper`` one that only kernels call.
Neither may allocate an array: without reference counts, slicing a buffer in a hot loop is free
and compiling is quicker. The caller allocates; ``primitives`` has scratch for small needs.
"""

import contextlib
import logging
from collections.abc import Callable
from functools import cache
from typing import Any, NoReturn, TypeVar, cast

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache
from numba.core.ccallback import CFunc
from numba.extending import intrinsic, register_jitable

from socialpref.base.errors import InputError
from socialpref.rules.sources import fingerprint

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_logger = logging.getLogger(__name__)


def kernel(function: Function) -> Function:
    """Compile on first call, release the GIL, and keep the machine code on disk."""
    dispatcher = numba.njit(nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
    dispatcher._cache = _cache_for(function)
    return cast(Function, dispatcher)


def helper(function: Function) -> Function:
    """Compile into the kernels that call it."""
    return cast(Function, register_jitable(no_cfunc_wrapper=True, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """A helper that is copied into each call, for one too large for LLVM to do so unasked."""
    options = {"forceinline": True, **_OPTIONS}
    return cast(Function, register_jitable(no_cfunc_wrapper=True, **options)(function))


def primitive(typer: Callable[..., Any]) -> Callable[..., Any]:
    """Define an operation by the LLVM code that it emits: numba's ``intrinsic``, typed."""
    return _refuse if numba.config.DISABLE_JIT else cast(Callable[..., Any], intrinsic(typer))


@cache
def c_function(function: Callable[..., Any], signature: Any) -> Any:
    """Compile ``function`` now, with a C signature. It stays loaded, so its address stays good."""
    if numba.config.DISABLE_JIT:
        _refuse()
    compiled: Any = CFunc(function, (signature.args, signature.return_type), {}, dict(_OPTIONS))
    compiled._cache = _cache_for(function)
    compiled.compile()
    return compiled


def _refuse(*_: object) -> NoReturn:
    raise InputError("socialpref runs only as compiled code; unset NUMBA_DISABLE_JIT")


class _SourceCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache misses edits to helpers in other files; this one is keyed on all of them."""

    def __init__(self, function: Callable[..., Any], sources: str) -> None:
        super().__init__(function)
        stamp = (sources, numba.config.BOUNDSCHECK)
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
        sources = fingerprint(function.__module__)
        return _SourceCache(function, sources) if sources else NullCache()
    except (RuntimeError, OSError):  # No source file, or nowhere to write.
        return NullCache()

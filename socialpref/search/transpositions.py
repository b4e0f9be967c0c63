"""The transposition table: values of positions that another order of moves has already reached.

An entry is used only where searching would give the very same value, so the table changes no
result. Threads share it without locks: an entry's first word is its key mixed with a digest of
the rest, so a half-written entry matches no key.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from socialpref.base.arrays import Floats, Ints
from socialpref.rules import calls
from socialpref.rules.jit import helper, primitive
from socialpref.rules.kernels import Kernels
from socialpref.rules.primitives import as_float, as_word, mix, shift_right

MISSING = -1
# What an entry holds: a value, one of alpha-beta's bounds, or needs that the value does not meet.
EXACT, AT_LEAST, AT_MOST, SHORT_OF = range(4)

_CHECK, _FLAGS, _VALUE = range(3)
# The flags, by their lowest bit. HEIGHT is how far below the position the search looked.
_HEIGHT, _TO_THE_END, _KIND, _BEST, _GENERATION = 0, 10, 11, 13, 35
_LOW_HALF = 2**32 - 1
_PROBES = 4
_WORDS_IN_A_CACHE_LINE = 8


class TranspositionTable(NamedTuple):
    """Entries of another generation count as empty, so the table is cleared for free."""

    entries: Ints  # (slots + _PROBES, _VALUE + value_size)
    generation: int

    @property
    def value_size(self) -> int:
        return int(self.entries.shape[1]) - _VALUE

    def cleared(self) -> "TranspositionTable":
        if self.generation + 1 < 2 ** (63 - _GENERATION):
            return TranspositionTable(self.entries, self.generation + 1)
        return TranspositionTable(np.zeros_like(self.entries), 1)


NO_TABLE = TranspositionTable(np.zeros((0, 0), dtype=np.int64), generation=0)


def new_table(value_size: int, positions: float, most_bytes: int) -> TranspositionTable:
    """Room for ``positions``, half empty, but in no more than ``most_bytes``."""
    words = _VALUE + value_size
    slots = int(min(2 * positions, most_bytes // (8 * words) - _PROBES, 2**31 - 1))
    return TranspositionTable(np.zeros((max(slots, 1) + _PROBES, words), dtype=np.int64), 1)


@primitive
def _prefetch(_: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        pointer, flag = builder.inttoptr(args[0], cgutils.voidptr_t), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, flag, flag, flag])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [pointer, flag(0), flag(3), flag(1)])  # to read, keep near, data
        return context.get_dummy_value()

    return types.void(types.int64), emit


@helper
def key_of(game: Kernels, state: Ints) -> int:
    return mix(calls.key(game, state), 0)  # A game's own key need not be well spread.


@helper
def prefetch(table: TranspositionTable, key: int) -> None:
    """Start loading the memory that ``find`` will read."""
    address = table.entries[_home(table, key)].ctypes.data
    _prefetch(address)
    _prefetch(address + 8 * _WORDS_IN_A_CACHE_LINE)


@helper
def find(table: TranspositionTable, key: int, value: Floats) -> int:
    """Write the stored value and return its flags, or return ``MISSING``."""
    if not table.generation:
        return MISSING
    entries, home = table.entries, _home(table, key)
    for slot in range(home, home + _PROBES):
        check, flags = entries[slot, _CHECK], entries[slot, _FLAGS]
        if flags >> _GENERATION != table.generation:
            break
        if (check ^ key) & _LOW_HALF == 0:
            for column in range(len(value)):
                value[column] = as_float(entries[slot, _VALUE + column])
            return flags if check == _check(key, flags, value) else MISSING
    return MISSING


@helper
def store(
    table: TranspositionTable,
    key: int,
    value: Floats,
    height: int,
    depth: int,
    kind: int,
    best: int,
) -> None:
    """Keep the result of a search to ``depth``, in place of the cheapest entry nearby."""
    if not table.generation:
        return
    entries, home = table.entries, _home(table, key)
    chosen = home
    for slot in range(home, home + _PROBES):
        flags = entries[slot, _FLAGS]
        if (
            flags >> _GENERATION != table.generation
            or (entries[slot, _CHECK] ^ key) & _LOW_HALF == 0
        ):
            chosen = slot
            break
        if height_of(flags) < height_of(entries[chosen, _FLAGS]):
            chosen = slot
    flags = height << _HEIGHT | (height < depth) << _TO_THE_END | kind << _KIND | best << _BEST
    flags |= table.generation << _GENERATION
    entries[chosen, _CHECK], entries[chosen, _FLAGS] = _check(key, flags, value), flags
    for column in range(len(value)):
        entries[chosen, _VALUE + column] = as_word(value[column])


@helper
def holds_at(flags: int, depth: int) -> bool:
    """Whether a search to ``depth`` would come to what was found."""
    if flags == MISSING:
        return False
    return height_of(flags) == depth or (height_of(flags) < depth and flags >> _TO_THE_END & 1 == 1)


@helper
def gives_value(flags: int, depth: int) -> bool:
    return holds_at(flags, depth) and kind_of(flags) == EXACT


@helper
def height_of(flags: int) -> int:
    return _field(flags, _HEIGHT, _TO_THE_END)


@helper
def kind_of(flags: int) -> int:
    return _field(flags, _KIND, _BEST)


@helper
def best_of(flags: int) -> int:
    return _field(flags, _BEST, _GENERATION)


@helper
def _field(flags: int, lowest_bit: int, next_field: int) -> int:
    return (flags & (1 << next_field) - 1) >> lowest_bit


@helper
def _home(table: TranspositionTable, key: int) -> int:
    slot: int = shift_right(key, 32) * (len(table.entries) - _PROBES) >> 32
    return slot


@helper
def _check(key: int, flags: int, value: Floats) -> int:
    """The key, with its upper half changed by the entry's content."""
    digest = flags
    for column in range(len(value)):
        digest = (digest << 7 | shift_right(digest, 57)) ^ as_word(value[column])
    return key ^ mix(digest, 0) & ~_LOW_HALF

"""Building Choices from plain arrays, checking all that a kernel will rely on."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from socialpref.base.arrays import Floats, Ints
from socialpref.base.errors import InputError, quote
from socialpref.base.limits import MAX_OPTIONS, MAX_PLAYERS, MAX_SCORE
from socialpref.base.parallel import one_thread
from socialpref.files.spelling import tidy
from socialpref.inference.data.ragged import starts_of
from socialpref.inference.data.renumbering import NOBODY
from socialpref.inference.data.roles import EVERYONE, SELF

_MAX_COLUMNS = 256
_FIRST_LOOK = 100  # decisions, which settle most tables without a pass over them all


def fields_of_arrays(
    values: ArrayLike,
    chosen: ArrayLike,
    sizes: ArrayLike | None,
    players: ArrayLike | None,
    games: ArrayLike | None,
    columns: Sequence[str] | None,
    extras: Mapping[str, ArrayLike],
) -> dict[str, Any]:
    """Return the fields of ``Choices.from_arrays``."""
    payoffs, starts = _ragged(_numbers(values, "values"), sizes)
    count, width = len(starts) - 1, payoffs.shape[1]
    titles = tuple(tidy(str(title)) for title in (range(width) if columns is None else columns))
    if len(titles) != width or len(set(titles)) != width:
        raise InputError(f"columns must be {width} different names, not {quote(titles)}")
    _check_finite(payoffs, titles)
    taken = _whole_numbers(chosen, count, "chosen")
    if (wrong := np.flatnonzero((taken < 0) | (taken >= np.diff(starts)))).size:
        raise InputError(f"decision {wrong[0] + 1} has no option {taken[wrong[0]]} to choose")

    names, player = _labels(players, count, "players", default=0)
    names = names or (EVERYONE,)
    if len(names) > MAX_PLAYERS:
        raise InputError(f"more than {MAX_PLAYERS:,} players")
    fallback = titles.index(SELF) if SELF in titles else NOBODY
    own = np.array([titles.index(name) if name in titles else fallback for name in names])[player]
    if set(names) <= set(titles):  # The matrix is square, as a game's is.
        names, player = titles, own
    sources, game = _labels(games, count, "games", default=NOBODY)
    return {
        "starts": starts,
        "values": payoffs,
        "counts": np.ones(len(payoffs)),
        "chosen": taken,
        "before": np.broadcast_to(np.nan, (count, width)),
        "player": player,
        "own": own,
        "parties": np.broadcast_to(np.arange(width), (count, width)),
        "game": game,
        "move": np.arange(count),
        "code": taken,
        "positions": np.empty(count, dtype=object),
        "players": names,
        "columns": titles,
        "sources": sources,
        "extras": {name: _extra(column, name, len(payoffs)) for name, column in extras.items()},
        "constant_sum": width > 1
        and all(_sums_agree(payoffs, some) for some in (starts[: _FIRST_LOOK + 1], starts)),
    }


def _ragged(values: Floats, sizes: ArrayLike | None) -> tuple[Floats, Ints]:
    if values.ndim != (3 if sizes is None else 2) or not values.size:
        raise InputError(
            "values must be (decisions, options, columns), or (options, columns) with sizes; "
            f"its shape is {values.shape}"
        )
    if values.shape[-1] > _MAX_COLUMNS:
        raise InputError(f"more than {_MAX_COLUMNS} payoff columns")
    if sizes is None:
        sizes = np.full(len(values), values.shape[1])
        values = values.reshape(-1, values.shape[2])
    lengths = _whole_numbers(sizes, np.size(sizes), "sizes")
    if lengths.size and lengths.max() > MAX_OPTIONS:
        raise InputError(f"decision {lengths.argmax() + 1} has more than {MAX_OPTIONS:,} options")
    if lengths.sum() != len(values) or lengths.min() < 1:
        raise InputError(f"sizes must be at least 1 each, and add up to {len(values):,}")
    return values, starts_of(lengths)


def _numbers(values: ArrayLike, label: str) -> Floats:
    try:
        return np.require(values, np.float64, ["C", "W", "A", "E"])
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{label} must be an array of numbers") from None


def _whole_numbers(values: ArrayLike, count: int, label: str) -> Ints:
    numbers = _numbers(values, label)
    if numbers.shape != (count,) or not np.all(
        (abs(numbers) < 2**53) & (numbers == numbers.round())
    ):
        raise InputError(f"{label} must be {count:,} whole numbers, one for each decision")
    return numbers.astype(np.int64)


def _extra(values: ArrayLike, name: str, count: int) -> Floats:
    column = _numbers(values, quote(name)).reshape(-1, 1)
    if len(column) != count:
        raise InputError(f"{quote(name)} must be {count:,} numbers, one for each option")
    _check_finite(column, [name])
    return column[:, 0]


def _check_finite(values: Floats, columns: Sequence[str]) -> None:
    with np.errstate(all="ignore"), one_thread():
        if np.vdot(values, values) <= MAX_SCORE**2:  # One quick pass settles nearly every table.
            return
    if not np.all(np.abs(values) <= MAX_SCORE):
        row, column = np.argwhere(~(np.abs(values) <= MAX_SCORE))[0]
        raise InputError(
            f"row {row + 1} has {values[row, column]} for {quote(columns[column])}; "
            f"payoffs must be finite and within ±{MAX_SCORE:g}"
        )


def _labels(
    given: ArrayLike | None, count: int, label: str, default: int
) -> tuple[tuple[str, ...], Ints]:
    """The distinct labels in order of appearance, and each decision's index among them."""
    if given is None:
        return (), np.full(count, default)
    if hasattr(given, "factorize") and np.shape(given) == (count,):  # pandas spares the loop.
        codes, distinct = given.factorize(use_na_sentinel=False)
        names, merged = _labels(np.asarray(distinct), len(distinct), label, default)
        return names, merged[codes]
    labels: Any = np.asarray(given)
    if labels.shape != (count,):
        raise InputError(f"{label} must be {count:,} labels, one for each decision")
    numbers: dict[str, int] = {}
    indices = (numbers.setdefault(tidy(str(each)), len(numbers)) for each in labels.tolist())
    index = np.fromiter(indices, np.int64, count)
    return tuple(numbers), index


def _sums_agree(values: Floats, starts: Ints) -> bool:
    some = values[: starts[-1]]
    sums = some.sum(axis=1)
    gaps = sums - np.repeat(sums[starts[:-1]], np.diff(starts))
    return bool(np.abs(gaps).max() <= 1e-12 * max(some.max(), -some.min()))

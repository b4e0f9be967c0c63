"""A fit as JSON, and back. ``docs/fit-format.md`` describes the format."""

import math
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError, quote
from socialpref.base.limits import MAX_DEPTH, MAX_PLAYERS, MAX_SCORE
from socialpref.files import PathLike, check_can_write, json_line, json_ready, read_json, write_text
from socialpref.inference.results.fit import Fit, Pairs, Parameter
from socialpref.inference.results.spectrum import pair_labels
from socialpref.logs.record import Place, Skipped

FORMAT = 1
MOST_IN_A_MATRIX = 500

_FIGURES = ("weight", "low", "high")
_PAIR_KEYS = ("from", "to", *_FIGURES, "evidence", "label")
_TRAIT_RANGES = {"precision": (0, math.inf), "slip": (0, 1), "depth": (1, MAX_DEPTH)}
_KIND_NAMES = {str: "text", list: "a list", dict: "an object", bool: "true or false"}


def to_json(fit: Fit) -> dict[str, Any]:
    pairs = fit.pairs
    dense = len(fit.players) <= MOST_IN_A_MATRIX
    listed = zip(
        [fit.players[index] for index in pairs.source.tolist()],
        [fit.columns[index] for index in pairs.target.tolist()],
        *(plain(getattr(pairs, name)) for name in _FIGURES),
        pairs.evidence.tolist(),
        pair_labels(fit),
        strict=True,
    )
    return {
        "format": FORMAT,
        "estimator": fit.estimator,
        "scoring": fit.scoring,
        "centred": fit.centred,
        "players": list(fit.players),
        "columns": list(fit.columns),
        **{key: plain(getattr(fit, key)) if dense else None for key in ("matrix", "low", "high")},
        "pairs": [dict(zip(_PAIR_KEYS, pair, strict=True)) for pair in listed],
        "traits": {name: plain(values) for name, values in fit.traits.items()},
        "teams": [list(team) for team in fit.teams],
        "games": fit.games,
        "decisions": fit.decisions,
        "parameters": {
            name: dict(zip(Parameter._fields, plain(parameter), strict=True))
            for name, parameter in fit.parameters.items()
        },
        "loglik": None if fit.loglik is None else plain(fit.loglik),
        "skipped": [entry.to_json() for entry in fit.skipped],
        "warnings": list(fit.warnings),
        "notes": list(fit.notes),
        **fit.details,
    }


def plain(numbers: Any) -> Any:
    """A number or an array as JSON values, with None for what is unknown."""
    array = np.asarray(numbers, dtype=np.float64)
    return np.where(np.isfinite(array), array, np.array(None)).tolist()


def save(fit: Fit, path: PathLike, *, overwrite: bool) -> None:
    check_can_write(path, overwrite=overwrite)
    write_text(path, json_line(to_json(fit)))


def load_fit(path: PathLike) -> Fit:
    """Read what ``Fit.save`` or ``socialpref fit --json`` wrote."""
    document = read_json(path)
    try:
        return from_json(document)
    except InputError as error:
        raise InputError(f"{os.fspath(path)}: {error}") from None


def from_json(document: Any) -> Fit:
    if not isinstance(document, dict) or "players" not in document:
        raise InputError('not a fit: expected a JSON object with "players"')
    rest = dict(document)
    if (version := rest.pop("format", FORMAT)) != FORMAT or isinstance(version, bool):
        raise InputError(f"this version reads fits of format {FORMAT}, not {quote(version)}")
    players = _names(rest.pop("players"), "players")
    columns = _names(rest.pop("columns", None) or list(players), "columns")
    teams = tuple(_names(team, "a team") for team in _take(rest, "teams", list, []))
    if strangers := {name for team in teams for name in team}.difference(players):
        raise InputError(f"a team has {quote(min(strangers))}, who is not among the players")
    loglik = _number(rest.pop("loglik", None), "loglik", most=math.inf)
    return Fit(
        estimator=_take(rest, "estimator", str, "unknown"),
        players=players,
        columns=columns,
        pairs=_pairs(rest, players, columns),
        traits={
            name: _trait(name, values, len(players))
            for name, values in _take(rest, "traits", dict, {}).items()
        },
        teams=teams,
        games=_count(rest.pop("games", 0), "games"),
        decisions=_count(rest.pop("decisions", 0), "decisions"),
        scoring=_take(rest, "scoring", str, None),
        centred=_take(rest, "centred", bool, False),
        skipped=tuple(map(_skipped, _take(rest, "skipped", list, []))),
        warnings=tuple(_as(line, str, "a warning") for line in _take(rest, "warnings", list, [])),
        parameters={
            name: _parameter(name, value)
            for name, value in _take(rest, "parameters", dict, {}).items()
        },
        loglik=None if math.isnan(loglik) else loglik,
        notes=tuple(_as(line, str, "a note") for line in _take(rest, "notes", list, [])),
        details=json_ready(rest),
    )


def _pairs(rest: dict[str, Any], players: tuple[str, ...], columns: tuple[str, ...]) -> Pairs:
    """The listed pairs; or the matrix, where someone wrote or changed it by hand."""
    shape = len(players), len(columns)
    matrix, _, _ = (_matrix(rest.pop(key, None), key, shape) for key in ("matrix", "low", "high"))
    listed = _take(rest, "pairs", list, None)
    if listed is None and matrix is None:
        raise InputError('not a fit: it has neither "pairs" nor "matrix"')
    pairs = _listed_pairs(listed or [], players, columns)
    if matrix is not None:
        from_pairs = np.full(shape, np.nan)
        from_pairs[pairs.source, pairs.target] = pairs.weight
        if not np.allclose(matrix, from_pairs, equal_nan=True):
            source, target = np.nonzero(~np.isnan(matrix))
            unknown = np.full(len(source), np.nan)
            return Pairs(source, target, matrix[source, target], unknown, unknown, 0 * source)
    return pairs


def _listed_pairs(listed: list[Any], players: tuple[str, ...], columns: tuple[str, ...]) -> Pairs:
    sources, targets = ({name: at for at, name in enumerate(names)} for names in (players, columns))
    indices = np.empty((3, len(listed)), dtype=np.int64)
    figures = np.empty((3, len(listed)))
    for at, pair in enumerate(listed):
        label = f"pair {at + 1}"
        _as(pair, dict, label)
        indices[:, at] = (
            _index(pair.get("from"), sources, f'{label}: "from"'),
            _index(pair.get("to"), targets, f'{label}: "to"'),
            _count(pair.get("evidence", 0), f"{label}: evidence"),
        )
        figures[:, at] = [_number(pair.get(key), f"{label}: {key}") for key in _FIGURES]
        if figures[1, at] > figures[2, at]:
            raise InputError(f"{label}: low is above high")
    if len(np.unique(indices[0] * len(columns) + indices[1])) < len(listed):
        raise InputError("a pair is listed twice")
    return Pairs(indices[0], indices[1], figures[0], figures[1], figures[2], indices[2])


def _matrix(rows: Any, key: str, shape: tuple[int, int]) -> Floats | None:
    if rows is None:
        return None
    if len(_as(rows, list, key)) != shape[0]:
        raise InputError(f"{key} has {len(rows)} rows, for {shape[0]} players")
    numbers = [_numbers(row, shape[1], f"{key}, row {at + 1}") for at, row in enumerate(rows)]
    return np.array(numbers).reshape(shape)


def _trait(name: str, values: Any, count: int) -> Floats:
    numbers = _numbers(values, count, f"the trait {quote(name)}")
    low, high = _TRAIT_RANGES.get(name, (-math.inf, math.inf))
    if np.any((numbers < low) | (numbers > high)):
        raise InputError(f"the trait {quote(name)} must be from {low} to {high}")
    return numbers


def _parameter(name: str, value: Any) -> Parameter:
    label = f"the parameter {quote(name)}"
    figures = (_as(value, dict, label).get(key) for key in Parameter._fields)
    return Parameter(*(_number(figure, label, most=math.inf) for figure in figures))


def _skipped(entry: Any) -> Skipped:
    label = "a skipped record"
    file, line, move = (_as(entry, dict, label).get(key) for key in ("file", "line", "move"))
    place = None if file is None else Place(_as(file, str, label), _count(line, f"{label}'s line"))
    reason = _as(entry.get("reason"), str, f"{label}'s reason")
    return Skipped(place, reason, None if move is None else _count(move, f"{label}'s move"))


def _names(value: Any, label: str) -> tuple[str, ...]:
    names = tuple(_as(name, str, f"a name in {label}") for name in _as(value, list, label))
    if len(names) > MAX_PLAYERS:
        raise InputError(f"{label} has more than {MAX_PLAYERS:,} names")
    if len(set(names)) < len(names):
        raise InputError(f"{label} has a name twice")
    return names


def _index(name: Any, numbers: Mapping[str, int], label: str) -> int:
    if not isinstance(name, str) or name not in numbers:
        raise InputError(f"{label} is {quote(name)}, which is not a name in this fit")
    return numbers[name]


def _numbers(values: Any, count: int, label: str) -> Floats:
    if len(_as(values, list, label)) != count:
        raise InputError(f"{label} must have {count} numbers, not {len(values)}")
    return np.array([_number(value, label) for value in values])


def _number(value: Any, label: str, most: float = MAX_SCORE) -> float:
    if value is None:
        return math.nan
    if type(value) not in (int, float) or not abs(value) <= min(most, 1e308):
        raise InputError(f"{label} must be a finite number or null, not {quote(value)}")
    return float(value)


def _count(value: Any, label: str) -> int:
    if type(value) is not int or not 0 <= value < 2**63:
        raise InputError(f"{label} must be a count, not {quote(value)}")
    return value


def _take(rest: dict[str, Any], key: str, kind: type, default: Any) -> Any:
    value = rest.pop(key, None)
    return default if value is None else _as(value, kind, key)


def _as(value: Any, kind: type, label: str) -> Any:
    if not isinstance(value, kind):
        raise InputError(f"{label} must be {_KIND_NAMES[kind]}, not {quote(value)}")
    return value

"""A fit as JSON, and back. ``docs/fit-format.md`` describes the format."""

import math
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError, quote
from socialpref.base.limits import MAX_DEPTH, MAX_PLAYERS, MAX_SCORE
from socialpref.files import json_ready
from socialpref.inference.data.roles import Role
from socialpref.inference.results.figures import Block, Figures, Pairs, Parameter
from socialpref.inference.results.findings import (
    EffectUnit,
    Finding,
    ModelCheck,
    Popularity,
    Stance,
)
from socialpref.inference.results.spectrum import pair_labels
from socialpref.logs.record import Place, Skipped

FORMAT = 1
MOST_IN_A_MATRIX = 500

_FIGURES = ("weight", "low", "high")
_PAIR_KEYS = ("from", "to", *_FIGURES, "evidence", "label")
_AS_THEY_ARE = (
    "estimator",
    "scoring",
    "centred",
    "games",
    "decisions",
    "detectable",
    "effect_unit",
)
_FINDING_KEYS = ("from", "to", *Finding._fields[2:])
_TRAIT_RANGES = {"precision": (0, math.inf), "slip": (0, 1), "depth": (1, MAX_DEPTH)}


def to_json(fit: Figures) -> dict[str, Any]:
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
        **{key: getattr(fit, key) for key in _AS_THEY_ARE},
        "players": list(fit.players),
        "columns": list(fit.columns),
        "roles": {name: str(role) for name, role in fit.roles.items()},
        **{key: plain(getattr(fit, key)) if dense else None for key in ("matrix", "low", "high")},
        "pairs": [dict(zip(_PAIR_KEYS, pair, strict=True)) for pair in listed],
        "traits": {name: plain(values) for name, values in fit.traits.items()},
        "teams": [list(team) for team in fit.teams],
        "findings": [json_ready(dict(zip(_FINDING_KEYS, f, strict=True))) for f in fit.findings],
        "popularity": [json_ready(each._asdict()) for each in fit.popularity],
        "stances": {name: json_ready(each._asdict()) for name, each in fit.stances.items()},
        "adjusted_for": list(fit.adjusted_for),
        "check": fit.check and fit.check._asdict(),
        "parameters": {name: json_ready(each._asdict()) for name, each in fit.parameters.items()},
        "covariance": [json_ready(block._asdict()) for block in fit.covariance],
        "loglik": None if fit.loglik is None else plain(fit.loglik),
        "skipped": [entry.to_json() for entry in fit.skipped],
        "warnings": list(fit.warnings),
        "notes": list(fit.notes),
        **({"columns_used": dict(fit.columns_used)} if fit.columns_used else {}),
        **fit.details,
    }


def plain(numbers: Any) -> Any:
    """A number or an array as JSON values, with None for what is unknown."""
    array = np.asarray(numbers, dtype=np.float64)
    return np.where(np.isfinite(array), array, np.array(None)).tolist()


def _distinct(names: list[str]) -> list[str]:
    if len(set(names)) < len(names):
        raise ValueError("it has a name twice")
    return names


_Names = Annotated[list[str], Field(max_length=MAX_PLAYERS), AfterValidator(_distinct)]
_Count = Annotated[int, Field(ge=0, lt=2**63)]
_Weight = Annotated[float, Field(ge=-MAX_SCORE, le=MAX_SCORE, allow_inf_nan=False)] | None
_Grid = list[list[_Weight]] | None


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False)


class _Pair(_Strict):
    source: str = Field(alias="from")
    to: str
    weight: _Weight = None
    low: _Weight = None
    high: _Weight = None
    evidence: _Count = 0


class _Finding(_Strict):
    source: str = Field(alias="from")
    to: str
    kind: Literal["favours", "opposes"]
    z: float
    p: float = Field(ge=0, le=1)
    caveat: Literal["seating"] | None = None
    effect: float | None = None
    error: float | None = None


class _Popularity(_Strict):
    player: str
    effect: float | None = None
    low: float | None = None
    high: float | None = None
    p: float = Field(ge=0, le=1)


class _Stance(_Strict):
    weight: _Weight = None
    low: _Weight = None
    high: _Weight = None


class _Check(_Strict):
    moves: _Count
    chance: float = Field(lt=0)
    selfish: float
    weights: float
    name_blind: float


class _Parameter(_Strict):
    estimate: float | None = None
    se: float | None = None


class _Block(_Strict):
    parameters: _Names
    matrix: list[list[float | None]]


class _Skipped(_Strict):
    file: str | None = None
    line: _Count | None = None
    move: _Count | None = None
    reason: str


class _Document(_Strict):
    players: _Names
    columns: _Names = []
    estimator: str = "unknown"
    scoring: str | None = None
    centred: bool = False
    roles: dict[str, Annotated[Role, Field(strict=False)]] = {}
    matrix: _Grid = None
    low: _Grid = None
    high: _Grid = None
    pairs: list[_Pair] | None = None
    traits: dict[str, list[float | None]] = {}
    teams: list[_Names] = []
    findings: list[_Finding] = []
    popularity: list[_Popularity] = []
    stances: dict[str, _Stance] = {}
    adjusted_for: list[str] = []
    detectable: float | None = None
    effect_unit: EffectUnit = "weight"
    check: _Check | None = None
    games: _Count = 0
    decisions: _Count = 0
    parameters: dict[str, _Parameter] = {}
    covariance: list[_Block] = []
    loglik: float | None = None
    skipped: list[_Skipped] = []
    warnings: list[str] = []
    notes: list[str] = []
    columns_used: dict[str, str] = {}


def read_fields(document: Any) -> dict[str, Any]:
    """The fields of the ``Fit`` that some JSON holds."""
    if not isinstance(document, dict) or "players" not in document:
        raise InputError('not a fit: expected a JSON object with "players"')
    if (version := document.get("format", FORMAT)) != FORMAT or isinstance(version, bool):
        raise InputError(f"this version reads fits of format {FORMAT}, not {quote(version)}")
    try:
        read = _Document.model_validate({k: v for k, v in document.items() if v is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        place = ", ".join(f"item {at + 1}" if isinstance(at, int) else at for at in fault["loc"])
        cause = fault["msg"].removeprefix("Value error, ").replace("Input", "it")
        raise InputError(f"{place} is {quote(fault['input'])}; {cause}") from None
    players, columns = tuple(read.players), tuple(read.columns or read.players)
    named = {
        "a team": {name for team in read.teams for name in team},
        "a finding": {name for each in read.findings for name in (each.source, each.to)},
        "popularity": {each.player for each in read.popularity},
        "stances": {*read.stances},
    }
    for part, names in named.items():
        if strangers := names.difference(players):
            raise InputError(f"{part} has {quote(min(strangers))}, who is not among the players")
    known = {"format", *_Document.model_fields}
    return {
        **{key: getattr(read, key) for key in (*_AS_THEY_ARE, "roles", "loglik", "columns_used")},
        "players": players,
        "columns": columns,
        "pairs": _pairs(read, players, columns),
        "traits": {name: _trait(name, each, len(players)) for name, each in read.traits.items()},
        "teams": tuple(map(tuple, read.teams)),
        "findings": tuple(
            Finding(f.source, f.to, f.kind, f.z, f.p, f.caveat, *_numbers(f.effect, f.error))
            for f in read.findings
        ),
        "popularity": tuple(
            Popularity._make([each.player, *_numbers(each.effect, each.low, each.high), each.p])
            for each in read.popularity
        ),
        "stances": {k: Stance(*_numbers(s.weight, s.low, s.high)) for k, s in read.stances.items()},
        "adjusted_for": tuple(read.adjusted_for),
        "check": read.check and ModelCheck(**read.check.model_dump()),
        "parameters": {
            name: Parameter(*_numbers(each.estimate, each.se))
            for name, each in read.parameters.items()
        },
        "covariance": tuple(
            Block(tuple(names), _grid(matrix, "a covariance", len(names), len(names)))
            for names, matrix in ((block.parameters, block.matrix) for block in read.covariance)
        ),
        "skipped": tuple(
            Skipped(None if at.file is None else Place(at.file, at.line or 0), at.reason, at.move)
            for at in read.skipped
        ),
        "warnings": tuple(read.warnings),
        "notes": tuple(read.notes),
        "details": json_ready({key: each for key, each in document.items() if key not in known}),
    }


def _numbers(*values: float | None) -> list[float]:
    return [math.nan if value is None else value for value in values]


def _pairs(read: _Document, players: tuple[str, ...], columns: tuple[str, ...]) -> Pairs:
    """The listed pairs; or the matrix, where someone wrote or changed it by hand."""
    if read.pairs is None and read.matrix is None:
        raise InputError('not a fit: it has neither "pairs" nor "matrix"')
    listed = read.pairs or []
    source = _indices([pair.source for pair in listed], players, "from")
    target = _indices([pair.to for pair in listed], columns, "to")
    weight, low, high = (np.array([getattr(at, key) for at in listed], float) for key in _FIGURES)
    if (low > high).any():
        raise InputError(f"pair {np.argmax(low > high) + 1}: low is above high")
    if len(np.unique(source * len(columns) + target)) < len(listed):
        raise InputError("a pair is listed twice")
    if read.matrix is not None:
        matrix = _grid(read.matrix, "matrix", len(players), len(columns))
        from_pairs = np.full(matrix.shape, np.nan)
        from_pairs[source, target] = weight
        if not np.allclose(matrix, from_pairs, equal_nan=True):
            source, target = np.nonzero(~np.isnan(matrix))
            unknown = np.full(len(source), np.nan)
            return Pairs(source, target, matrix[source, target], unknown, unknown, 0 * source)
    evidence = np.array([pair.evidence for pair in listed], dtype=np.int64)
    return Pairs(source, target, weight, low, high, evidence)


def _indices(wanted: list[str], names: tuple[str, ...], key: str) -> Any:
    numbers = {name: at for at, name in enumerate(names)}
    for at, name in enumerate(wanted, 1):
        if name not in numbers:
            raise InputError(f'pair {at}: "{key}" is {quote(name)}, which is no name in this fit')
    return np.array([numbers[name] for name in wanted], dtype=np.int64)


def _grid(rows: list[list[float | None]], label: str, height: int, width: int) -> Floats:
    if len(rows) != height:
        raise InputError(f"{label} has {len(rows)} rows, not {height}")
    for at, row in enumerate(rows, 1):
        if len(row) != width:
            raise InputError(f"{label}, row {at} must have {width} numbers, not {len(row)}")
    return np.array(rows, dtype=np.float64).reshape(height, width)


def _trait(name: str, values: list[float | None], count: int) -> Floats:
    numbers = np.array(values, dtype=np.float64)
    low, high = _TRAIT_RANGES.get(name, (-math.inf, math.inf))
    if len(numbers) != count or np.any((numbers < low) | (numbers > high)):
        raise InputError(f"the trait {quote(name)} must be {count} numbers from {low} to {high}")
    return numbers

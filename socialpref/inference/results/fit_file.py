"""A fit as JSON, and back. ``docs/fit-format.md`` describes the format."""

import json
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields
from typing import Annotated, Any, Literal, NotRequired

import numpy as np
from pydantic import PlainSerializer, StrictBool, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError, quote
from socialpref.base.limits import MAX_DEPTH
from socialpref.files import json_ready
from socialpref.files.places import Place, Skipped
from socialpref.inference.data.roles import Role
from socialpref.inference.results import flat_names
from socialpref.inference.results.figures import Figures, Pairs
from socialpref.inference.results.findings import (
    EffectUnit,
    Finding,
    ModelCheck,
    Popularity,
    Stance,
)
from socialpref.inference.results.notice import Notice, lines_of
from socialpref.inference.results.pair_list import PairReader, pairs_text
from socialpref.inference.results.parameters import Block, Label, Parameter
from socialpref.inference.results.sections import Sections
from socialpref.inference.results.values import (
    AsObject,
    Bounded,
    Count,
    Finite,
    Names,
    Number,
    as_json,
    refusal,
)

FORMAT = 1
MOST_IN_A_MATRIX = 500

_TRAIT_RANGES = {"precision": (0, math.inf), "slip": (0, 1), "depth": (1, MAX_DEPTH)}

_Grid = list[list[Bounded | None]]


class _Block(TypedDict):
    parameters: Names
    matrix: list[list[Finite | None]]


class _Skipped(TypedDict):
    file: NotRequired[str | None]
    line: NotRequired[Count | None]
    move: NotRequired[Count | None]
    reason: str


def _label_for_file(label: Label) -> Any:
    """Leave out the parts that a label does not have, since a league has many labels."""
    usual = Label._field_defaults
    parts = label._asdict() | {"scale": label.scale.value}
    return {key: part for key, part in parts.items() if part != usual.get(key)}


_Label = Annotated[Label, PlainSerializer(_label_for_file)]
_Finding = Annotated[Finding, AsObject(player="from", toward="to")]


@dataclass(kw_only=True)
class _Document:
    """The keys that every saved fit has, in their order. Its sections follow them."""

    format: Literal[1] = 1
    estimator: str = "unknown"
    scoring: str | None = None
    view: Literal["full", "player"] = "full"
    centred: StrictBool = False
    games: Count = 0
    decisions: Count = 0
    detectable: Number | None = None
    effect_unit: EffectUnit = "weight"
    players: Names
    columns: Names = ()
    roles: Mapping[str, Annotated[Role, PlainSerializer(str)]] = field(default_factory=dict)
    matrix: _Grid | None = None
    low: _Grid | None = None
    high: _Grid | None = None
    pairs: list[Any] | None = None  # A PairReader checks them.
    traits: dict[str, list[Finite | None]] = field(default_factory=dict)
    teams: tuple[Names, ...] = ()
    findings: tuple[_Finding, ...] = ()
    popularity: tuple[Annotated[Popularity, AsObject()], ...] = ()
    stances: Mapping[str, Annotated[Stance, AsObject()]] = field(default_factory=dict)
    adjusted_for: tuple[str, ...] = ()
    check: Annotated[ModelCheck, AsObject()] | None = None
    parameters: Mapping[str, Annotated[Parameter, AsObject()]] = field(default_factory=dict)
    parameter_labels: Mapping[str, _Label] = field(default_factory=dict)
    covariance: list[_Block] = field(default_factory=list)
    loglik: Number | None = None
    skipped: list[_Skipped] = field(default_factory=list)
    warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    notices: tuple[Notice, ...] = ()
    columns_used: Mapping[str, str] = field(default_factory=dict)


_DOCUMENT, _SECTIONS = TypeAdapter(_Document), TypeAdapter(Sections)
_KEYS = [each.name for each in fields(_Document)]
# These keys hold a fit's field as it is. The others are laid out for the file.
_AS_THEY_ARE = [
    each.name
    for each in fields(Figures)
    if each.name in _KEYS and each.name not in ("pairs", "traits", "covariance", "skipped")
]


def to_json(fit: Figures) -> dict[str, Any]:
    return _without_pairs(fit) | {"pairs": json.loads("".join(pairs_text(fit)))}


def json_text(fit: Figures) -> Iterator[str]:
    """Write what :func:`to_json` gives as one line, in pieces."""
    for at, (key, value) in enumerate(_without_pairs(fit).items()):
        yield f"{', ' if at else '{'}{json.dumps(key)}: "
        yield from pairs_text(fit) if key == "pairs" else [json.dumps(value, allow_nan=False)]
    yield "}\n"


def _without_pairs(fit: Figures) -> dict[str, Any]:
    document = _Document(
        **{key: getattr(fit, key) for key in _AS_THEY_ARE},
        parameters=fit.parameters,
        parameter_labels={label.name: label for label in fit.parameter_table},
        skipped=[_Skipped(**entry.to_json()) for entry in fit.skipped],  # type: ignore[typeddict-item]
        warnings=fit.warnings,
        notes=fit.notes,
    )
    unused = set() if fit.columns_used else {"columns_used"}
    return as_json(_DOCUMENT, document, exclude=unused) | _arrays(fit) | details(fit)


def details(fit: Figures) -> dict[str, Any]:
    """Give a fit's sections as JSON, with the keys of its file that this version does not know."""
    return {**fit.other_keys, **as_json(_SECTIONS, fit.sections, exclude_defaults=True)}


def plain(numbers: Any) -> Any:
    """Give a number or an array as JSON values, with None for what is unknown."""
    array = np.asarray(numbers, dtype=np.float64)
    return np.where(np.isfinite(array), array, np.array(None)).tolist()


def read_fields(document: Any, listed: PairReader) -> dict[str, Any]:
    """Check some JSON, and return the fields of the ``Fit`` that it holds.

    ``listed`` has any pairs that were taken out of the document as it was read.
    """
    read = _validated(document)
    read.columns = read.columns or read.players
    if "view" not in document and "view=player" in read.estimator:  # Early files say so only there.
        read.view = "player"
    _check_names(read)
    further = {key: each for key, each in document.items() if key not in _KEYS}
    sections, other_keys = _sections(json_ready(further))
    count = len(read.players)
    return {
        **{key: getattr(read, key) for key in _AS_THEY_ARE},
        "pairs": _pairs(read, listed),
        "traits": {name: _trait(name, each, count) for name, each in read.traits.items()},
        "parameter_table": _parameter_table(read, sections),
        "covariance": tuple(map(_block, read.covariance)),
        "skipped": tuple(map(_skipped, read.skipped)),
        "notices": _notices(read),
        "sections": sections,
        "other_keys": other_keys,
    }


def _arrays(fit: Figures) -> dict[str, Any]:
    """Lay out the arrays. NumPy converts them in bulk."""
    grids = ("matrix", "low", "high") if len(fit.players) <= MOST_IN_A_MATRIX else ()
    return {
        **{key: plain(getattr(fit, key)) for key in grids},
        "traits": {name: plain(values) for name, values in fit.traits.items()},
        "covariance": [
            {"parameters": [*names], "matrix": plain(grid)} for names, grid in fit.covariance
        ],
    }


def _validated(document: Any) -> _Document:
    if not isinstance(document, dict) or "players" not in document:
        raise InputError('not a fit: expected a JSON object with "players"')
    if (version := document.get("format", FORMAT)) != FORMAT or isinstance(version, bool):
        raise InputError(f"this version reads fits of format {FORMAT}, not {quote(version)}")
    try:
        return _DOCUMENT.validate_python({k: v for k, v in document.items() if v is not None})
    except ValidationError as error:
        raise refusal(error) from None


def _check_names(read: _Document) -> None:
    named = {
        "a team": {name for team in read.teams for name in team},
        "a finding": {name for each in read.findings for name in (each.player, each.toward)},
        "popularity": {each.player for each in read.popularity},
        "stances": {*read.stances},
    }
    for part, names in named.items():
        if strangers := names.difference(read.players):
            raise InputError(f"{part} has {quote(min(strangers))}, who is not among the players")


def _sections(further: dict[str, Any]) -> tuple[Sections, dict[str, Any]]:
    """Split a file's further keys into sections, and keys of the user's own.

    Someone may have given a key of their own a section's name. So a key is a section only if it
    has that section's form. Otherwise it is kept as it is.
    """
    sections, others = Sections(), dict(further)
    for key in further.keys() & vars(sections).keys():
        with suppress(ValidationError):
            sections |= _SECTIONS.validate_python({key: further[key]})
            if getattr(sections, key) is not None:
                del others[key]
    return sections, others


def _parameter_table(read: _Document, sections: Sections) -> dict[Label, Parameter]:
    labels = {name: label for name, label in read.parameter_labels.items() if label.name == name}
    if read.parameters.keys() - labels.keys():
        labels = flat_names.labels_of(read.parameters, read.players, read.roles, sections) | labels
    return {labels[name]: parameter for name, parameter in read.parameters.items()}


def _notices(read: _Document) -> tuple[Notice, ...]:
    """Return the listed notices; or the sentences, where they are all there is or were edited."""
    warnings, notes = (lines_of(read.notices, warnings=each) for each in (True, False))
    if (warnings, notes) == (read.warnings, read.notes):
        return read.notices
    return (*flat_names.notices_of(read.warnings, read.notes, read.check),)


def _pairs(read: _Document, listed: PairReader) -> Pairs:
    """Return the listed pairs; or the matrix, where someone wrote or changed it by hand."""
    if read.pairs is None and read.matrix is None:
        raise InputError('not a fit: it has neither "pairs" nor "matrix"')
    listed.take(read.pairs or [])
    pairs = listed.pairs(read.players, read.columns)
    if read.matrix is not None:
        matrix = _grid(read.matrix, "matrix", len(read.players), len(read.columns))
        from_pairs = np.full(matrix.shape, np.nan)
        from_pairs[pairs.source, pairs.target] = pairs.weight
        if not np.allclose(matrix, from_pairs, equal_nan=True):
            source, target = np.nonzero(~np.isnan(matrix))
            unknown = np.full(len(source), np.nan)
            return Pairs(source, target, matrix[source, target], unknown, unknown, 0 * source)
    return pairs


def _block(block: _Block) -> Block:
    names = block["parameters"]
    return Block(names, _grid(block["matrix"], "a covariance", len(names), len(names)))


def _skipped(entry: _Skipped) -> Skipped:
    place = None if (file := entry.get("file")) is None else Place(file, entry.get("line") or 0)
    return Skipped(place, entry["reason"], entry.get("move"))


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

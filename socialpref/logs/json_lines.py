"""The library's own log format: one JSON object a game, on a line each or in one array."""

import itertools
import json
import re
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from socialpref.base.errors import InputError, quote
from socialpref.files import check_json_nesting, join_lines, parse_json, whole_if_it_is
from socialpref.files.lines import check_legible
from socialpref.files.places import Place, Skipped
from socialpref.files.spelling import tidy
from socialpref.logs.notation import split_moves
from socialpref.logs.record import GameRecord, Reader, logged_setup

FORMAT = 1

_KNOWN_KEYS = ("format", "game", "options", "players", "setup", "moves", "orientations")
_BETWEEN_RECORDS = re.compile(r"[\s,]*")
_REMARK = re.compile(r"\s*(#|//|```)")  # A comment, or the fence around text copied from a page.
_OPENS_A_RECORD = re.compile(r"(\s*+(#|//|```).*\n)*+\s*(\{|\[\s*(\{|\]|$))")
_OPENS_A_DOCUMENT = re.compile(r"\s*(\[|\{\s*$)")


def to_line(record: GameRecord) -> str:
    """A record as one line of JSON."""
    optional = {
        "options": record.options or None,
        "players": record.players,
        "setup": logged_setup(record.setup),
        "moves": record.moves,
        "orientations": record.orientations,
    }
    fields = {"format": FORMAT, "game": record.game}
    fields |= {key: value for key, value in optional.items() if value is not None}
    fields |= {key: value for key, value in record.extra.items() if key not in _KNOWN_KEYS}
    line = json.dumps(fields, ensure_ascii=False, default=_plain)
    # Escape what could act on a terminal or pass for a line end, and keep names readable.
    return re.sub("[\x7f-\x9f\u2028\u2029\ud800-\udfff]", _escape, line) + "\n"


def from_json(fields: Any, place: Place | None = None) -> GameRecord:
    """Check the shape of a parsed record. Its moves are checked when it is replayed."""
    if not isinstance(fields, dict):
        raise InputError(f"expected a game as a JSON object, not {quote(fields)}")
    fields = _with_usual_keys(fields)
    version = fields.get("format")
    if version not in (None, FORMAT, str(FORMAT)):
        raise InputError(
            f"format {quote(version)} is not one that this version of socialpref reads"
        )
    moves = _field(fields, "moves", list | str, "a list")
    if moves is None:
        raise InputError('the record has no "moves"')
    players = _field(fields, "players", list, "a list of names")
    players = players and _texts(["" if name is None else name for name in players], "players")
    options = _field(fields, "options", dict, "an object") or {}
    return GameRecord(
        game=tidy(_field(fields, "game", str, "a name") or ""),
        moves=split_moves(moves) if isinstance(moves, str) else _texts(moves, "moves"),
        options={key: whole_if_it_is(value) for key, value in options.items()},
        players=players and [*map(tidy, players)],
        setup=fields.get("setup"),
        orientations=_field(fields, "orientations", list, "a list of rows"),
        extra={key: value for key, value in fields.items() if key not in _KNOWN_KEYS},
        place=place,
    )


def _read(lines: Iterable[str], file: str) -> Iterator[GameRecord | Skipped]:
    numbered = enumerate(("\n" if _REMARK.match(line) else line for line in lines), 1)
    filled = ((number, line) for number, line in numbered if line.strip("\x1a \t\r\n"))
    for index, (number, line) in enumerate(filled):
        if index == 0 and _OPENS_A_DOCUMENT.match(line):
            rest = itertools.chain([line], (line for _, line in numbered))
            yield from _read_document(join_lines(rest, file), Place(file, number))
        else:
            place = Place(file, number)
            try:
                yield from_json(parse_json(line.rstrip().removesuffix(",")), place)
            except InputError as error:
                yield Skipped(place, str(error))


def _read_document(text: str, start: Place) -> Iterator[GameRecord | Skipped]:
    """Read an array of records, or indented records one after another."""
    place, position, counted = start, text.index(text.lstrip()[0]), 0
    position += text[position] == "["
    decoder = json.JSONDecoder()
    check_legible(text, start.file, start.line)
    try:
        check_json_nesting(text)
        while (position := _BETWEEN_RECORDS.match(text, position).end()) < len(text):  # type: ignore[union-attr]
            place = Place(start.file, place.line + text.count("\n", counted, position))
            counted = position
            if text[position] in "][":  # The end of the array, or the start of another.
                position += 1
                continue
            fields, position = decoder.raw_decode(text, position)
            try:
                yield from_json(fields, place)
            except InputError as error:
                yield Skipped(place, str(error))
    except ValueError as error:
        cause = getattr(error, "msg", error)
        yield Skipped(place, f"not valid JSON: {cause}; nothing after this could be read")


def _with_usual_keys(fields: dict[str, Any]) -> dict[str, Any]:
    """``Players`` is ``players``, unless the record has both. ``Format`` may be a site's own."""
    usual = {key: key.strip().lower() for key in fields}
    wanted = set(_KNOWN_KEYS[1:]).difference(fields)
    return {usual[key] if usual[key] in wanted else key: value for key, value in fields.items()}


def _field(fields: dict[str, Any], key: str, kind: Any, expected: str) -> Any:
    value = fields.get(key)
    if value is not None and not isinstance(value, kind):
        raise InputError(f'"{key}" must be {expected}, not {quote(value)}')
    return value


def _texts(values: list[Any], key: str) -> list[str]:
    """Numbers count as text. Equal texts are shared, since a log repeats a few many times."""
    try:
        return list(map(sys.intern, values))
    except TypeError:
        values = [*map(whole_if_it_is, values)]
        for value in values:
            if type(value) not in (str, int):
                raise InputError(f'"{key}" must hold text, not {quote(value)}') from None
        return list(map(str, values))


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    raise InputError(f"{quote(value)} cannot be written to a log")


def _escape(found: re.Match[str]) -> str:
    return f"\\u{ord(found[0]):04x}"


READER = Reader(recognises=lambda start: bool(_OPENS_A_RECORD.match(start)), read=_read)

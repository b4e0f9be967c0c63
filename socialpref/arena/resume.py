"""Reading back what an interrupted match had logged."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from socialpref.arena.match import Match
from socialpref.base.errors import InputError
from socialpref.base.limits import MAX_LINE_LENGTH
from socialpref.files import PathLike, parse_json
from socialpref.logs import GameRecord
from socialpref.logs.json_lines import from_json
from socialpref.logs.writing import LogAppender

_GZIP_WINDOW = 31
_CHUNK_BYTES = 4096
_RECORD_START = b'{"format": '


def finished_games(log: LogAppender, path: PathLike, match: Match) -> tuple[list[GameRecord], int]:
    """The whole games in a log of ``match``, and how many bytes they fill.

    A torn last game is left out. Anything else that is wrong is refused, so that nothing is lost.
    """
    records: list[GameRecord] = []
    size = 0
    fixtures = match.schedule()
    try:
        with log.reader() as file:
            is_gzip = Path(path).suffix.lower() == ".gz"
            for line, end in _members(file) if is_gzip else _lines(file):
                record = from_json(parse_json(line.decode()))
                if (fixture := next(fixtures, None)) is None:
                    raise InputError(f"it has more than the {match.games:,} games asked for")
                if record.extra.get("arena") != match.mark(fixture) or not _has_outcome(record):
                    raise InputError("it is from another match: its game, agents or seed differ")
                records.append(record)
                size = end
    except (OSError, ValueError, zlib.error) as error:
        raise InputError(f"cannot resume {path}, line {len(records) + 1}: {error}") from None
    return records, size


def _has_outcome(record: GameRecord) -> bool:
    error = record.extra.get("error")
    if isinstance(error, dict):
        return {"agent", "move", "message"} <= error.keys()
    return error is None and isinstance(record.extra.get("winners"), list)


def _lines(file: IO[bytes]) -> Iterator[tuple[bytes, int]]:
    while (line := file.readline(MAX_LINE_LENGTH)).endswith(b"\n"):
        yield line, file.tell()
    torn = line.rstrip(b"\0")  # A power cut can leave zeros.
    if file.read(1) or not _RECORD_START.startswith(torn[: len(_RECORD_START)]):
        raise InputError("it is not a log that `play` wrote")


def _members(file: IO[bytes]) -> Iterator[tuple[bytes, int]]:
    unpacker, line = zlib.decompressobj(_GZIP_WINDOW), b""
    chunk = file.read(_CHUNK_BYTES)
    while chunk:
        line += unpacker.decompress(chunk)
        if len(line) > MAX_LINE_LENGTH:
            raise InputError("it is not a log that `play` wrote")
        chunk = unpacker.unused_data
        if unpacker.eof:
            yield line, file.tell() - len(chunk)
            unpacker, line = zlib.decompressobj(_GZIP_WINDOW), b""
        chunk = chunk or file.read(_CHUNK_BYTES)

"""Opening users' files as they really save them, and writing without losing what was there."""

from socialpref.files.json_text import (
    check_json_nesting,
    json_line,
    json_ready,
    parse_json,
    read_json,
    whole_if_it_is,
)
from socialpref.files.lines import decode_lines, join_lines
from socialpref.files.long_json import read_long_json
from socialpref.files.paths import PathLike, display_name, expand, suffix_of
from socialpref.files.streams import distinct, open_bytes, rereadable
from socialpref.files.writing import check_can_write, replacing, write_text

__all__ = [
    "PathLike",
    "check_can_write",
    "check_json_nesting",
    "decode_lines",
    "display_name",
    "distinct",
    "expand",
    "join_lines",
    "json_line",
    "json_ready",
    "open_bytes",
    "parse_json",
    "read_json",
    "read_long_json",
    "replacing",
    "rereadable",
    "suffix_of",
    "whole_if_it_is",
    "write_text",
]

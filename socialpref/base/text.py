"""Users' text stays text: in terminals and in spreadsheets."""

import re

# Control characters, and those that reorder or break a line unseen.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA_STARTS = ("=", "+", "-", "@")


def printable(text: str) -> str:
    """One line with no escape codes: each control character is spelled out."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def inert_cell(text: str) -> str:
    """A CSV cell that no spreadsheet takes for a formula."""
    safe = printable(text)
    return f"'{safe}" if safe.lstrip().startswith(_FORMULA_STARTS) else safe

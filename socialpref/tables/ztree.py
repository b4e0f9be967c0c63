"""z-Tree's ``.xls``: tab-separated text in which several tables take turns.

Each line starts with the session, the treatment's number and the table's name. A table's header
comes again in each period, and may have grown.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from socialpref.base.errors import InputError
from socialpref.base.limits import MAX_SHEET_CELLS
from socialpref.tables.header import Wanted, key_of, pick_part
from socialpref.tables.table import Table

SESSION = "zTreeSession"

_FIRST_LINE = re.compile(r"[^\t]+\t\d+\t(globals|subjects)\tPeriod\t")
_VARIABLE = re.compile(r"[A-Za-z_][\w\[\]]*")


def recognises(start: list[str]) -> bool:
    return bool(start and _FIRST_LINE.match(start[0]))


def read_ztree(text: str, name: str, wanted: Wanted) -> Table:
    """One table, with the period's globals beside each row, as z-Tree's own programs see them."""
    tables: dict[str, dict[int, dict[str, Any]]] = defaultdict(dict, subjects={})
    globals_at, latest = {}, dict[str, Any]()
    for line, title, row in _rows(text):
        latest = row if title == "globals" else latest
        tables[title][line], globals_at[line] = row, latest
    headers = {
        title: [*dict.fromkeys(column for row in rows.values() for column in row)]
        for title, rows in tables.items()
        if rows
    }
    everywhere = headers.get("globals", [])
    found = {key: each + everywhere for key, each in headers.items()}
    title = pick_part(found, name, wanted, "table", usual="subjects")
    keys = {*map(key_of, headers[title])}
    shared = [column for column in everywhere if key_of(column) not in keys]
    header, lines = headers[title] + shared, list(tables[title])
    if len(header) * len(lines) > MAX_SHEET_CELLS:
        raise InputError(f"{name}: more than {MAX_SHEET_CELLS:,} cells")
    rows = [globals_at[line] | row for line, row in tables[title].items()]
    cells = [np.array([row.get(column) for row in rows], object) for column in header]
    wanted = wanted._replace(decimal=wanted.decimal or ".")
    return Table(name, header, cells, np.arange(len(rows)), lines.__getitem__, wanted, "\t")


def _rows(text: str) -> Iterator[tuple[int, str, dict[str, Any]]]:
    headers: dict[str, list[str]] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if line.rstrip().count("\t") < 3:
            continue
        session, treatment, title, *cells = line.rstrip().split("\t")
        if _VARIABLE.fullmatch(cells[0]):
            headers[title] = cells
        elif title in headers:
            row = dict(zip(headers[title], cells, strict=False))
            yield number, title, {SESSION: session, "zTreeTreatment": treatment, **row}

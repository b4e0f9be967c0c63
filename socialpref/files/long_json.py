"""Reading a JSON object in which one list of records is too long to hold as Python objects.

Runs of whole records are lifted out of the text as it goes by, and parsed apart. What is left is
an ordinary document. So whatever is amiss stays in it, and is reported as in any other.
"""

import json
import os
import re
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any, TypeAlias

from socialpref.base.errors import InputError
from socialpref.base.limits import MIB
from socialpref.files.json_text import Gap, parse_document
from socialpref.files.lines import check_legible, text_blocks
from socialpref.files.paths import PathLike

Take: TypeAlias = Callable[[list[Any]], object]

# No string can hold this, as a quotation mark that ends one is never followed by a letter.
_UP_TO_LAST_RECORD = re.compile(r'.*\}\s*,(?=\s*\{\s*"\w)', re.DOTALL)
_LONGEST_HEAD = 64 * MIB  # characters before the list, beyond which the document is read whole


def read_long_json(path: PathLike, key: str, take: Take) -> Any:
    """As ``read_json``, but the list under ``key`` goes to ``take`` in batches, and is empty."""
    name = os.fspath(path)
    blocks = text_blocks(name)
    head, rest = _split_at_list(blocks, key)
    rest, lines, columns = _lift_records(rest, blocks, take) if head else (rest, 0, 0)
    head += "\n" * lines
    document = parse_document("".join([head, rest, *blocks]), name, Gap(len(head), columns))
    if isinstance(document, dict) and isinstance(document.get(key), list):
        take(document[key])
        document[key] = []
    return document


def _split_at_list(blocks: Iterator[str], key: str) -> tuple[str, str]:
    """Return the text up to the list's first item, or nothing; and what else has been read."""
    opening, text = re.compile(rf'[{{,]\s*"{re.escape(key)}"\s*:\s*\['), ""
    for block in blocks:
        text += block
        if found := opening.search(text, max(len(text) - len(block) - 100, 0)):
            head = text[: found.end()]
            is_at_top = _parsed(head + "]}") is not None
            return (head, text[found.end() :]) if is_at_top else ("", text)
        if len(text) > _LONGEST_HEAD:
            break
    return "", text


def _lift_records(text: str, blocks: Iterator[str], take: Take) -> tuple[str, int, int]:
    """Return the text that is left, and by how many lines and columns it has moved."""
    lines = columns = 0
    for block in chain([""], blocks):
        text += block
        if not (found := _UP_TO_LAST_RECORD.match(text)):
            if len(text) > MIB:
                break
            continue
        run = found[0]
        if (records := _parsed(f"[{run[:-1]}]")) is None:  # The list has ended, or is damaged.
            break
        take(records)
        lines += run.count("\n")
        columns = len(run.rpartition("\n")[2]) + (0 if "\n" in run else columns)
        text = text[found.end() :]
    return text, lines, columns


def _parsed(text: str) -> Any:
    try:
        check_legible(text)
        return json.loads(text)
    except (InputError, ValueError, RecursionError):
        return None

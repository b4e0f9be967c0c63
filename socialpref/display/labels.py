"""Names that must fit a picture."""

import re

from socialpref.base.text import printable

_NOT_XML = re.compile("[\ufffe\uffff]")


def short(name: str, most: int = 26) -> str:
    """A name of at most so many letters. It keeps its end, where alike names tend to differ."""
    name = _NOT_XML.sub("\ufffd", printable(name))
    tail = most // 3
    return name if len(name) <= most else f"{name[: most - tail - 1]}…{name[-tail:]}"

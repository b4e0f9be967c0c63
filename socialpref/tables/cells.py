"""Cells as text: names, codes, and marks for yes and no."""

import re
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from socialpref.files.spelling import tidy
from socialpref.tables.header import text_of

Cells: TypeAlias = NDArray[Any]
Labels: TypeAlias = "pd.Categorical[Any]"

_PADDED_WHOLE = re.compile(r"(-?\d+)[.,](?!000$)0+")
_EXPONENT = re.compile(r"-?\d(\.\d+)?[eE]\+\d\d?|-?\d\.\d+[eE]\d\d?")
_YES = "1 yes y true t x chosen selected ja j oui si sí wahr vrai verdadero ✓ ✔".split()  # noqa: SIM905
_NO = "0 no n false f _ – — not_chosen unchosen nein non falsch faux falso".split()  # noqa: SIM905
MARKS = {**dict.fromkeys(_YES, True), **dict.fromkeys(_NO, False)}


def is_text(cells: Cells) -> bool:
    """Objects, or pandas' categories of them."""
    return cells.dtype.kind == "O"


def labelled(cells: Any, spell: Callable[[Any], str]) -> Labels:
    """Each distinct cell is spelled once, in order of appearance. An empty spelling is missing."""
    codes, distinct = pd.factorize(cells)
    merged, texts = pd.factorize(np.array([spell(cell) or None for cell in distinct], "O"))
    categories = pd.Index(texts, dtype=object)
    return pd.Categorical.from_codes(np.append(merged, -1)[codes], categories, validate=False)


def code_of(cell: Any) -> str:
    """``7``, ``7.0`` and ``7.0e+00`` are the same code."""
    text = tidy(text_of(cell))
    if text.isalnum():
        return text
    if whole := _PADDED_WHOLE.fullmatch(text):
        return whole[1]
    return text_of(float(text)) if _EXPONENT.fullmatch(text) else text

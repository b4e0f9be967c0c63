"""What a report is made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase

    from socialpref.report.exhibits import Evidence


class Chart(NamedTuple):
    """Something to draw on a figure, or on part of one, of a size in inches."""

    title: str
    width: float
    height: float
    draw: Callable[["FigureBase"], None]


@dataclass(frozen=True)
class Section:
    """A heading and what stands under it, in the order of these fields.

    Attributes:
        table: Rows of cells, the first being the header.
        text: Text whose spacing matters.
    """

    title: str
    about: str = ""
    charts: Sequence[Chart] = ()
    table: Sequence[Sequence[str]] = ()
    points: Sequence[str] = ()
    text: str = ""
    evidence: Sequence["Evidence"] = ()


class Page(NamedTuple):
    """``plot`` is what goes in a plot. ``sections`` is a function, since a plot needs none."""

    title: str
    facts: str
    plot: Sequence[Chart]
    sections: Callable[[], Sequence[Section]]

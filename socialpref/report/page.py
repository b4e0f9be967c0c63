"""What a report is made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import TYPE_CHECKING, NamedTuple

from socialpref.files.places import Place

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase

    from socialpref.report.exhibits import Exhibit
    from socialpref.report.position import Drawing

PHONE_INCHES = 3.7


class Chart(NamedTuple):
    """Something to draw on a figure, or on part of one, of a size in inches.

    Attributes:
        phone_height: Its height at a phone's width, if ``draw`` has a layout for that.
    """

    title: str
    width: float
    height: float
    draw: Callable[["FigureBase"], None]
    phone_height: float | None = None

    def on_a_phone(self) -> "Chart | None":
        if self.phone_height is None:
            return None
        return self._replace(width=PHONE_INCHES, height=self.phone_height)


class Deal(NamedTuple):
    """A position, a sentence on it, and our own SVG chart."""

    title: str
    drawing: "Drawing"
    text: str
    chart: str


def is_narrow(figure: "FigureBase") -> bool:
    """Whether a chart is being drawn for a phone."""
    return bool(figure.bbox.width / figure.dpi < PHONE_INCHES + 0.01)  # type: ignore[attr-defined]


def without_folder(place: Place | None) -> Place | None:
    """A page may be passed on, so it does not say which folders its author has."""
    return place and place._replace(file=PurePath(place.file).name)


class Moves(NamedTuple):
    """Some exhibits under a heading."""

    title: str
    exhibits: Sequence["Exhibit"]
    about: str = ""
    if_none: str = "No single move shows it."


@dataclass(frozen=True)
class Section:
    """A heading and what stands under it, in the order of these fields.

    Attributes:
        table: Rows of cells, the first being the header.
        is_wordy: Whether the table holds words, and not figures.
        rows_shown: How many of its rows show before the rest are unfolded; by default, all.
        tags: Short phrases, which run on in one paragraph.
        text: A command's output, which is folded away.
    """

    title: str
    about: str = ""
    charts: Sequence[Chart] = ()
    table: Sequence[Sequence[str]] = ()
    is_wordy: bool = False
    rows_shown: int | None = None
    points: Sequence[str] = ()
    tags: Sequence[str] = ()
    text: str = ""
    evidence: Sequence[Moves] = ()
    deals: Sequence[Deal] = ()

    def __bool__(self) -> bool:
        """A section with nothing under its heading is left out."""
        words = self.table[1:], self.points, self.tags, self.text
        return any((self.charts, *words, self.evidence, self.deals))


class Page(NamedTuple):
    """``plot`` is what goes in a plot. ``sections`` is a function, since a plot needs none."""

    title: str
    facts: str
    plot: Sequence[Chart]
    sections: Callable[[], Sequence[Section]]
    files: Sequence[str] = ()

"""What a report is made of, and its HTML."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple

from socialpref.files.places import Place
from socialpref.report.chart import Chart
from socialpref.report.exhibits import Exhibit
from socialpref.report.markup import static_files, templates
from socialpref.report.position import Drawing


class Deal(NamedTuple):
    """A position, a sentence on it, and our own SVG chart."""

    title: str
    drawing: Drawing
    text: str
    chart: str


def without_folder(place: Place | None) -> Place | None:
    """A page may be passed on, so it does not say which folders its author has."""
    return place and place._replace(file=PurePath(place.file).name)


class Moves(NamedTuple):
    """Some exhibits under a heading."""

    title: str
    exhibits: Sequence[Exhibit]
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


def self_contained(page: Page) -> str:
    """The page as HTML that needs no other file."""
    static = static_files()
    style = (static["theme.css"] + static["report.css"]).decode()
    return templates().get_template("report.html").render(page=page, style=style)

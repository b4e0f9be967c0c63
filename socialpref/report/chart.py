"""A chart before it is drawn, for a page or for a phone."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase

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


def is_narrow(figure: "FigureBase") -> bool:
    """Whether a chart is being drawn for a phone."""
    return bool(figure.bbox.width / figure.dpi < PHONE_INCHES + 0.01)  # type: ignore[attr-defined]

"""Turning charts into images, in which names stay text."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache

from matplotlib import font_manager, style
from matplotlib.figure import Figure
from matplotlib.text import Text

from socialpref.base.text import printable
from socialpref.report.page import Chart

INK, MUTED, RULE = "#20242c", "#5f6672", "#dcdcdc"
FAVOURS, OPPOSES = "#2166ac", "#c4462f"
# Okabe and Ito's palette, which colour-blind readers can tell apart, with a shape for each too.
SERIES = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000")
MARKERS = "osD^vPX*"

_FONT = "DejaVu Sans"
_PNG_DPI = 150
_TITLE_INCHES = 0.35
_NOT_XML = re.compile("[\ufffe\uffff]")
_STYLE = {
    "font.size": 9.5,
    "text.color": INK,
    "text.parse_math": False,
    "axes.edgecolor": RULE,
    "axes.labelcolor": MUTED,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#ececec",
    "figure.constrained_layout.w_pad": 0.08,
    "figure.constrained_layout.h_pad": 0.08,
    "legend.frameon": False,
    "xtick.color": RULE,
    "ytick.color": RULE,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
    "svg.fonttype": "none",
    "svg.hashsalt": "socialpref",
}


def short(name: str, most: int = 26) -> str:
    """A name to fit a chart. It keeps its end, where alike names tend to differ."""
    name = _NOT_XML.sub("\ufffd", printable(name))
    tail = most // 3
    return name if len(name) <= most else f"{name[: most - tail - 1]}…{name[-tail:]}"


def compose(charts: Sequence[Chart], *, titled: bool, has_own_fonts: bool) -> Figure:
    """Charts side by side. An SVG's viewer ``has_own_fonts`` for the characters that ours lack."""
    widths = [chart.width for chart in charts]
    height = max(chart.height for chart in charts) + _TITLE_INCHES * titled
    with _house_style():
        figure = Figure((sum(widths), height), layout="constrained")
        parts = figure.subfigures(1, len(charts), squeeze=False, width_ratios=widths)[0]
        for chart, part in zip(charts, parts, strict=True):
            chart.draw(part)
            if titled:
                part.suptitle(chart.title, fontweight="bold", fontsize=11)
        if not has_own_fonts:
            for text in figure.findobj(Text):
                _find_glyphs(text)
    return figure


def render(charts: Sequence[Chart], kind: str, *, titled: bool) -> bytes:
    figure = compose(charts, titled=titled, has_own_fonts=kind == "svg")
    image = io.BytesIO()
    undated = {"Date": None, "Creator": None, "Format": None, "Type": None}
    with _house_style():
        figure.savefig(image, format=kind, dpi=_PNG_DPI, metadata=undated if kind == "svg" else {})
    return image.getvalue()


def inline_svg(chart: Chart) -> str:
    svg = render([chart], "svg", titled=False).decode()
    return svg[svg.index("<svg") :]


@contextmanager
def _house_style() -> Iterator[None]:
    with style.context(_STYLE, after_reset=True), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


def _find_glyphs(text: Text) -> None:
    """Use any installed font that has a character, and spell out one that none has."""
    fonts = {char: _font_with(char) for char in text.get_text() if not char.isascii()}
    if set(fonts.values()) - {_FONT}:
        spelled = {ord(char): ascii(char)[1:-1] for char, font in fonts.items() if font is None}
        text.set_text(text.get_text().translate(spelled))
        text.set_fontfamily([_FONT, *filter(None, fonts.values())])


@cache
def _font_with(char: str) -> str | None:
    installed = font_manager.fontManager.ttflist
    upright = (font for font in installed if (font.style, font.weight) == ("normal", 400))
    for font in sorted(upright, key=lambda font: (font.name != _FONT, font.name)):
        with suppress(OSError, RuntimeError):  # The list of fonts is a cache, and may be stale.
            has_glyph = font_manager.get_font(font.fname).get_char_index(ord(char))
            if has_glyph and not font.name.startswith("Last Resort"):  # That one draws only boxes.
                return font.name
    return None

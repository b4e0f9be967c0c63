"""Turning charts into images, in which names stay text."""

import io
import re
import threading
import warnings
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache

from matplotlib import font_manager, style
from matplotlib.figure import Figure
from matplotlib.text import Text

from socialpref.report.chart import Chart

INK, MUTED, RULE, FAINT, CARD = "#20242c", "#5f6672", "#dcdcdc", "#ececec", "#ffffff"
INK_ON_COLOUR = "#111111"
# Blue means for and red means against, so whatever else needs a colour takes one of the others.
FAVOURS, OPPOSES, ACCENT = "#2166ac", "#c4462f", "#6a3fa0"
SERIES = (ACCENT, "#e69f00", "#009e73", "#cc79a7", "#a08a5c", MUTED, INK)
MARKERS = "osD^vPX*"
LETTER_INCHES = 0.08

_FONT = "DejaVu Sans"
_PNG_DPI = 150
_TITLE_INCHES = 0.35
_DRAWING = threading.Lock()  # The style is global, and the server draws in several threads.
_THEMED = {  # as theme.css names them
    INK: "ink",
    MUTED: "muted",
    RULE: "rule",
    FAINT: "faint",
    CARD: "card",
    FAVOURS: "favours",
    OPPOSES: "opposes",
    ACCENT: "accent",
}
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
    "grid.color": FAINT,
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


def compose(charts: Sequence[Chart], *, titled: bool, has_own_fonts: bool) -> Figure:
    """Charts side by side. An SVG's viewer ``has_own_fonts`` for the characters that ours lack."""
    widths = [chart.width for chart in charts]
    height = max(chart.height for chart in charts) + (_TITLE_INCHES if titled else 0)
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
    """For a page: in the colours of its theme, and with no inline style, which the site forbids."""
    svg = render([chart], "svg", titled=False).decode()
    # A hidden chart's clipping paths do not work, so no other chart may share their ids.
    own = f"c{zlib.crc32(svg.encode()):x}-"

    def adapted(tag: re.Match[str]) -> str:
        themed = re.sub('#[0-9a-f]{6}(?=[;"])', lambda it: _variable(it[0]), tag[0])
        themed = re.sub(' style="([^"]*)"', lambda it: _as_attributes(it[1]), themed)
        return re.sub(r'( id="|href="#|url\(#)', rf"\g<1>{own}", themed)

    return re.sub("<[^>]*>", adapted, re.sub("<style.*?</style>", "", svg[svg.index("<svg") :]))


def _as_attributes(declarations: str) -> str:
    pairs = (declaration.partition(":") for declaration in declarations.split(";"))
    return "".join(f' {name.strip()}="{value.strip()}"' for name, _, value in pairs if value)


def _variable(colour: str) -> str:
    return f"var(--{_THEMED[colour]})" if colour in _THEMED else colour


@contextmanager
def _house_style() -> Iterator[None]:
    with _DRAWING, style.context(_STYLE, after_reset=True), warnings.catch_warnings():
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

"""The section of a page that is about groups of players."""

import numpy as np

from socialpref.inference import Fit
from socialpref.inference.results.effect_words import EFFECT_WORDS
from socialpref.inference.results.figures import MOST_IN_A_GRID
from socialpref.inference.results.groups import ABOUT_THE_MATRIX
from socialpref.inference.results.reading import own_group
from socialpref.report.heat_map import cell_chart
from socialpref.report.page import Section

_TITLE = "The matrix by group"


def groups_section(fit: Fit) -> Section:
    if not (cells := fit.sections.groups):
        return Section(_TITLE)
    names = [*dict.fromkeys(cell.giver for cell in cells)]
    figures = np.array([cell[2:] for cell in cells]).reshape(len(names), len(names), 3)
    widths = np.nan_to_num(np.diagonal(figures[..., 2] - figures[..., 1]), nan=np.inf)
    shown = np.sort(np.argsort(widths, kind="stable")[:MOST_IN_A_GRID])
    about = f"{ABOUT_THE_MATRIX} Among many cells, some exclude 0 by chance."
    if len(shown) < len(names):
        about += f" These are the {len(shown)} best measured of {len(names)} groups."
    labels = [names[at] for at in shown]
    meaning = f"row toward column, in {EFFECT_WORDS[fit.effect_unit].label}; bars: 95%"
    chart = cell_chart(_TITLE, labels, labels, figures[shown][:, shown], meaning)
    return Section(_TITLE, about, [chart], points=own_group(fit))

"""From a result to a file."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from socialpref.base.errors import InputError, SpecError, quote
from socialpref.files import PathLike, check_can_write, replacing, write_text
from socialpref.report.page import Page, self_contained

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PAGE_SUFFIXES = (".html", ".htm")
PLOT_SUFFIXES = (".png", ".svg")


class Sourced(NamedTuple):
    """A result with the paths that it was read from, which not every result remembers."""

    result: Any
    paths: Sequence[str]


def save_report(result: Any, path: PathLike, *, overwrite: bool = False) -> None:
    """Write one self-contained HTML page.

    Args:
        result: A fitted estimator, a ``Fit``, or the result of a match, a comparison or an
            experiment. A ``Fit`` holds no moves, so its page has no evidence.
    """
    check_target(path, PAGE_SUFFIXES, overwrite=overwrite)
    write_text(path, self_contained(_page_of(result)))


def save_plot(result: Any, path: PathLike, *, overwrite: bool = False) -> None:
    """Write the main picture of a result, as PNG or SVG by the ending of ``path``."""
    from socialpref.report.figures import render

    suffix = check_target(path, PLOT_SUFFIXES, overwrite=overwrite)
    image = render(_page_of(result).plot, suffix[1:], titled=True)
    with replacing(path) as stream:
        stream.write(image)


def draw(result: Any) -> "Figure":
    """The picture of :func:`save_plot`, as a matplotlib figure to change or save."""
    from socialpref.report.figures import compose

    return compose(_page_of(result).plot, titled=True, has_own_fonts=False)


def check_target(path: PathLike, suffixes: tuple[str, ...], *, overwrite: bool) -> str:
    """Refuse a path that a picture cannot be written to. Returns its suffix."""
    target = Path(path)
    if target.suffix.lower() not in suffixes:
        raise SpecError(f"{quote(os.fspath(path))} must end in {' or '.join(suffixes)}")
    check_can_write(path, overwrite=overwrite)
    if not os.access(target.parent, os.W_OK):
        raise InputError(f"cannot write {target}: its folder is read-only")
    return target.suffix.lower()


def _page_of(result: Any) -> Page:
    from socialpref.arena.experiments.lab import ExperimentResult
    from socialpref.arena.standings import Tournament
    from socialpref.comparison.result import Comparison
    from socialpref.inference import Estimator, Fit
    from socialpref.report import arena_pages
    from socialpref.report.fit_page import fit_page
    from socialpref.report.study import Study

    match result:
        case Sourced():
            page = _page_of(result.result)
            return page._replace(files=page.files or result.paths)
        case Study():
            return fit_page(result)
        case Estimator():
            return fit_page(Study(result.result_, result))
        case Fit():
            return fit_page(Study(result))
        case Tournament():
            return arena_pages.tournament_page(result)
        case ExperimentResult():
            return arena_pages.experiment_page(result)
        case Comparison():
            return arena_pages.comparison_page(result)
    kinds = "a fit, a fitted estimator, a tournament, a comparison or an experiment"
    raise InputError(f"expected {kinds}, not {quote(result)}")

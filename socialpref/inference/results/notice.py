"""A notice, and the decorators that make one from a function that words it.

The notice's code is the function's name, and its figures are the function's arguments.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, Concatenate, ParamSpec, TypeAlias

from socialpref.display.wording import some
from socialpref.files import json_ready

Arguments = ParamSpec("Arguments")
Words: TypeAlias = str | Iterable[str]


@dataclass(frozen=True)
class Notice:
    """A warning or a note.

    Attributes:
        code: What kind it is, such as ``separation``. A program should go by this.
        lines: Its words. A warning has one line.
        players: Those whom it concerns, if it is about some players' own estimates.
        figures: What the words were made from, unless that is a section of the fit.
    """

    code: str
    is_warning: bool
    lines: tuple[str, ...]
    players: tuple[str, ...] = ()
    figures: Mapping[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        return "\n".join(self.lines)


def lines_of(notices: Iterable[Notice], *, warnings: bool) -> tuple[str, ...]:
    """Collect the lines of the warnings, or else those of the notes."""
    return tuple(line for each in notices if each.is_warning == warnings for line in each.lines)


class Standing(Enum):
    """Where a note stands in a summary."""

    CONCLUSION = auto()
    FIGURES = auto()
    DETAIL = auto()
    TRUST = auto()


_STANDINGS = {
    **dict.fromkeys(
        ("splits", "changes", "reciprocity", "tests", "no_sign_of_sides"), Standing.CONCLUSION
    ),
    **dict.fromkeys(("shrunk", "shrunk_rows"), Standing.DETAIL),
    **dict.fromkeys(
        ("model_errors", "clustered_errors", "least_squares_bias", "moves_used"), Standing.TRUST
    ),
}


def notes_that_are(standing: Standing, notices: Iterable[Notice]) -> list[str]:
    """Collect the lines of the notes that belong in one part of a summary."""
    wanted = (each for each in notices if _STANDINGS.get(each.code, Standing.FIGURES) == standing)
    return [*lines_of(wanted, warnings=False)]


_ABOUT_PLAYERS: dict[str, Callable[..., str]] = {}


def concerning(notice: Notice, players: Sequence[str]) -> Notice:
    """Name the players of whom an estimate's warning is true."""
    line = _ABOUT_PLAYERS[notice.code](some(players), **notice.figures)
    return replace(notice, lines=(line,), players=(*players,))


def _notice(
    *, is_warning: bool, keeps_figures: bool = True
) -> Callable[[Callable[Arguments, Words]], Callable[Arguments, Notice]]:
    def decorate(words: Callable[Arguments, Words]) -> Callable[Arguments, Notice]:
        signature = inspect.signature(words)

        def notice(*arguments: Arguments.args, **keys: Arguments.kwargs) -> Notice:
            said = words(*arguments, **keys)
            lines = (said,) if isinstance(said, str) else (*said,)
            figures = signature.bind(*arguments, **keys).arguments if keeps_figures else {}
            return Notice(words.__name__, is_warning, lines, figures=json_ready(figures))

        return notice

    return decorate


warning = _notice(is_warning=True)
note = _notice(is_warning=False)
section_note = _notice(is_warning=False, keeps_figures=False)  # The fit holds the section itself.


def player_warning(
    words: Callable[Concatenate[str, Arguments], str],
) -> Callable[Arguments, Notice]:
    """Make a warning for ``Estimate.warnings``. Players who share it are later named together."""
    _ABOUT_PLAYERS[words.__name__] = words
    names = [*inspect.signature(words).parameters][1:]

    def notice(*arguments: Arguments.args, **keys: Arguments.kwargs) -> Notice:
        figures = json_ready(dict(zip(names, arguments, strict=False), **keys))
        return Notice(words.__name__, True, (words("a player", **figures),), figures=figures)  # type: ignore[call-arg]

    return notice

"""The parts of a summary that list a fit's parameters and a table's columns."""

import textwrap
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from socialpref.display.order import in_natural_order
from socialpref.display.wording import aligned
from socialpref.inference.results.figures import Figures, among_players
from socialpref.inference.results.game_words import labels
from socialpref.inference.results.parameters import Parameter

_MOST_LINES = 24  # of players' own parameters
_MOST_PLAYERS = 30  # to give a line each
_MOST_ACROSS = 6  # parameters in such a line
_MOST_IGNORED = 30
_WIDTH = 100


def by_owner(fit: Figures) -> dict[str, dict[str, Parameter]]:
    """Group the parameters under their owners' names, and those of no one player under ``""``."""
    found = defaultdict[str, dict[str, Parameter]](dict)
    for label, parameter in fit.parameter_table.items():
        found[label.owner][label._replace(owner="").name] = parameter
    return dict(found)


def meanings_of(fit: Figures) -> dict[str, str]:
    """By name, what each parameter of a game's measures and controls is called in plain words."""
    terms = {label.name: label.term for label in fit.parameter_table}
    said = zip(terms, labels(fit.scoring, terms.values()), strict=True)
    return {name: words for name, words in said if words != terms[name]}


def parameters(fit: Figures) -> list[str]:
    if not fit.parameters or fit.sections.types:
        return []
    owned = by_owner(fit)
    shared = owned.pop("", {})
    is_short = sum(map(len, owned.values())) <= _MOST_LINES
    listed = fit.parameters if is_short else shared
    rows = [[name, *map(_number, parameter)] for name, parameter in listed.items()]
    lines = aligned([["", "estimate", "se"], *rows]) if rows else []
    if lines and (said := meanings_of(fit)):
        meanings = ["", *(said.get(name, "") for name in listed)]
        lines = [
            f"{line}  {meaning}".rstrip() for line, meaning in zip(lines, meanings, strict=True)
        ]
    if not is_short and not among_players(fit):
        each = _by_player(owned) if len(owned) <= _MOST_PLAYERS else []
        lines += [""] * bool(lines) + each + [""] * bool(each) + _quartiles(owned)
    return lines + ([f"Log likelihood: {fit.loglik:.2f}"] if lines and fit.loglik else [])


def columns_used(fit: Figures) -> list[str]:
    headings = defaultdict(list)
    for heading, part in fit.columns_used.items():
        headings[part].append(heading)
    if len(ignored := headings.pop("ignored", [])) > _MOST_IGNORED:
        ignored[_MOST_IGNORED:] = [f"and {len(ignored) - _MOST_IGNORED:,} more"]
    parts = [*headings.items(), *([("ignored", ignored)] if ignored else [])]
    text = "; ".join(f"{part}: {', '.join(names)}" for part, names in parts)
    return textwrap.wrap(f"Columns used. {text}.", _WIDTH, break_on_hyphens=False) if text else []


def _by_player(owned: Mapping[str, Mapping[str, Parameter]]) -> list[str]:
    names = dict.fromkeys(name for each in owned.values() for name in each)

    def cell(parameter: Parameter | None) -> str:
        if parameter is None or np.isnan(parameter.estimate):
            return "unknown"
        return f"{parameter.estimate:z.4g} ({parameter.se:.2g})"

    rows = [
        [player, *(cell(owned[player].get(name)) for name in names)]
        for player in in_natural_order(owned)
    ]
    head = ["player", *(f"{name} (se)" for name in names)]
    return aligned([head, *rows]) if len(names) <= _MOST_ACROSS else []


def _quartiles(owned: Mapping[str, Mapping[str, Parameter]]) -> list[str]:
    estimates = defaultdict[str, list[float]](list)
    for each in owned.values():
        for name, parameter in each.items():
            estimates[name] += [] if np.isnan(parameter.estimate) else [parameter.estimate]
    rows = [
        [name, f"{len(known):,}", *map(_number, np.quantile(known or np.nan, [0.25, 0.5, 0.75]))]
        for name, known in list(estimates.items())[:_MOST_LINES]
    ]
    title = "Players' own parameters (--out FILE.csv lists each player's):"
    return [title, *aligned([["", "players", "lower quartile", "median", "upper quartile"], *rows])]


def _number(number: float) -> str:
    return "unknown" if np.isnan(number) else f"{number:z.5g}"

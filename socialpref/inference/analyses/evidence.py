"""The moves that most support a weight."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from socialpref.arrays import Floats, Ints
from socialpref.errors import InputError, quote
from socialpref.inference.data.choices import Choices, LoggedGame
from socialpref.inference.data.views import as_seen
from socialpref.inference.estimator import Estimator
from socialpref.inference.likelihood.design import log_probabilities
from socialpref.inference.results.fit_file import plain
from socialpref.inference.results.leanings import leanings, weights_at
from socialpref.inference.results.summary import aligned, figure
from socialpref.rules.state import State
from socialpref.specs import check_range
from socialpref.text import printable

NONE_FOUND = "No single move turned on a weight for or against anyone."

_WEIGHTS = 4  # that are explained, unless the user names some
_TRIES = 50  # weights to look through for those that have a move to show
_CANDIDATES = 10_000  # moves of one weight to look through for some that differ
_DECIMALS = 9  # to which scores count as tied


class Option(NamedTuple):
    """A move with what it does to each score; or a table's option with its payoffs."""

    name: str
    scores: tuple[float, ...]


@dataclass(frozen=True)
class Exhibit:
    """One decision that supports a weight.

    Attributes:
        place: Where it is in the data.
        parties: Whose scores the options list.
        selfish: The best option for the player's own score; None if no column is that.
        otherwise: The best option by the fitted row, were this weight neutral.
        support: The log of how many times likelier the weight makes the choice.
        state: The position; None in a table.
    """

    place: str
    player: str
    parties: tuple[str, ...]
    made: Option
    selfish: Option | None
    otherwise: Option
    support: float
    state: State | None

    @property
    def instead(self) -> Option:
        """What to hold the choice against: the selfish one, unless that is the same."""
        return self.selfish if self.selfish and self.selfish != self.made else self.otherwise

    def sentence(self) -> str:
        verb, done = ("chose", "chosen") if self.state is None else ("played", "played")
        text = f"{self.player} {verb} {self.made.name}."
        if self.selfish == self.made:
            text += " A selfish player could have done the same."
        elif self.selfish is not None:
            return f"{text} A selfish player would have {done} {self.selfish.name}."
        return f"{text} But for this weight, {self.otherwise.name} would have been best."

    def seating(self) -> str:
        """Who is who on the board."""
        seats = self.state.game.seat_names if self.state else ()
        pairs = zip(seats, self.parties, strict=False)
        return "; ".join(f"{seat}: {name}" for seat, name in pairs if seat != name)

    def table(self) -> list[list[str]]:
        """The scores of the choice and of what it is held against, under a header."""
        heading, sign = ("payoffs", "") if self.state is None else ("change in score", "+")
        scores = np.round([self.made.scores, self.instead.scores], _DECIMALS)
        largest = np.abs(scores).max()
        form = ",.0f" if not (scores % 1).any() else ",.2f" if largest > 0.1 else ".2g"

        def cell(score: float) -> str:
            return f"{score:{sign}z{form}}" if round(score, _DECIMALS) else "0"

        return [[heading, *self.parties]] + [
            [option.name, *map(cell, option.scores)] for option in (self.made, self.instead)
        ]

    def to_json(self) -> dict[str, Any]:
        options = {"made": self.made, "selfish": self.selfish, "otherwise": self.otherwise}
        return {
            "place": self.place,
            "player": self.player,
            "parties": list(self.parties),
            **{key: option and option._asdict() for key, option in options.items()},
            "support": plain(self.support),
            "board": None if self.state is None else str(self.state),
        }


@dataclass(frozen=True)
class Evidence:
    """A weight, with the decisions that most support it."""

    player: str
    toward: str
    weight: float
    low: float
    high: float
    exhibits: tuple[Exhibit, ...]

    def title(self) -> str:
        doubt = ", which may be chance" * (self.low <= 0 <= self.high)
        interval = figure(self.weight, self.low, self.high)
        return f"The weight of {self.player} on {self.toward}: {interval}{doubt}"

    def to_json(self) -> dict[str, Any]:
        figures = {key: plain(getattr(self, key)) for key in ("weight", "low", "high")}
        moves = [exhibit.to_json() for exhibit in self.exhibits]
        return {"from": self.player, "to": self.toward, **figures, "moves": moves}

    def __str__(self) -> str:
        lines = [self.title(), *["  No single move turned on it."] * (not self.exhibits)]
        for exhibit in self.exhibits:
            board = [] if exhibit.state is None else str(exhibit.state).split("\n")
            lines += ["", f"  {exhibit.place}", f"  {exhibit.sentence()}"]
            board += filter(None, [exhibit.seating()])
            lines += [f"    {line}".rstrip() for line in (*aligned(exhibit.table()), *board)]
        return "\n".join(map(printable, lines))


def explain(
    estimator: Estimator, pairs: Sequence[tuple[str, str]] | None = None, *, moves: int = 3
) -> list[Evidence]:
    """The moves that most support some weights of a fitted estimator.

    A move supports a weight by how much likelier the fitted row makes it, one ply deep, than the
    same row with that weight neutral. Moves that a selfish player would not have made come first.

    Args:
        pairs: Names, as ``(from, to)``. By default, the four surest weights on others.
        moves: The most to give for a weight.
    """
    if not isinstance(estimator, Estimator):
        raise InputError(f"evidence needs a fitted estimator, not {quote(estimator)}")
    check_range("moves", moves, 1, _CANDIDATES)
    fit, weigher = estimator.result_, _Weigher(estimator)
    ranked = leanings(fit)

    def evidence(at: int) -> Evidence:
        source, target = ranked.source[at], ranked.target[at]
        weight, low, high = weights_at(fit, source, target).tolist()
        exhibits = islice(weigher.exhibits(source, target, ranked.weight[at]), moves)
        return Evidence(fit.players[source], fit.columns[target], weight, low, high, (*exhibits,))

    def find(player: str, toward: str) -> int:
        source, target = fit.player_indices([player]), fit.column_indices([toward])
        for at in np.flatnonzero((ranked.source == source) & (ranked.target == target)):
            return int(at)
        raise InputError(f"the fit has no leaning of {quote(player)} toward {quote(toward)}")

    if pairs is not None:
        return [evidence(find(*pair)) for pair in pairs]
    surest = map(evidence, range(min(len(ranked.source), _TRIES)))
    return list(islice((each for each in surest if each.exhibits), _WEIGHTS))


class _Weigher:
    """Weighs an estimator's own data for and against single weights."""

    def __init__(self, estimator: Estimator) -> None:
        self._estimator, self._fit = estimator, estimator.result_
        self._choices = estimator._choices
        self._features = estimator._features(self._choices)

    def exhibits(self, source: int, target: int, leaning: float) -> Iterator[Exhibit]:
        """The strongest first, with no two alike."""
        fit, features = self._fit, self._features
        is_target = np.append(fit.column_indices(features.columns) == target, False)
        is_source = fit.player_indices(features.players) == source
        decisions = np.flatnonzero(is_source[features.player] & features.is_free)
        if not len(decisions):
            return
        features, choices = features[decisions], self._choices[decisions]
        rows = self._estimator._weights_in(features)
        removed = leaning * is_target[features.parties]
        support = self._log_chance(features, rows, source)
        support -= self._log_chance(features, rows - removed, source)

        effect = _utilities(features, removed)
        otherwise = _best(features, _utilities(features, rows - removed), -effect)
        own = np.arange(choices.parties.shape[1]) == choices.own[:, None]
        # Of the selfish options, the one that leaves the least for this weight to explain.
        likeness = -np.abs(effect - effect[features.taken].repeat(features.sizes))
        selfish = _best(choices, _utilities(choices, own * 1.0), likeness, taken_first=True)
        is_unselfish = (choices.own >= 0) & (effect[features.taken] > effect[selfish])
        is_telling = (support > 0) & (is_unselfish | (effect[features.taken] > effect[otherwise]))

        order = np.lexsort((-support, ~is_unselfish))
        seen = set()
        for at in order[is_telling[order]][:_CANDIDATES]:
            rivals = selfish[at], otherwise[at]
            key = choices.values[[choices.taken[at], *rivals]].tobytes()
            if key not in seen:
                seen.add(key)
                place = _place(self._choices, decisions[at])
                yield _exhibit(choices, at, *rivals, place, float(support[at]))

    def _log_chance(self, features: Choices, rows: Floats, source: int) -> Floats:
        fit, player = self._fit, np.full(len(features), source)
        default = 0 if "precision" in fit.traits else self._estimator._temperature
        thetas = rows * fit.trait("precision", player, default)[:, None]
        return log_probabilities(features, thetas, fit.trait("slip", player, 0))[features.taken]


def _utilities(choices: Choices, rows: Floats) -> Floats:
    utilities: Floats = np.einsum("vm,vm->v", choices.values, rows.repeat(choices.sizes, axis=0))
    return utilities.round(_DECIMALS)


def _best(choices: Choices, utility: Floats, then: Floats, *, taken_first: bool = False) -> Ints:
    """For each decision, the row of ``values`` with the most ``utility``; ``then`` breaks ties."""
    is_passed_over = np.ones(len(utility), dtype=np.bool_)
    is_passed_over[choices.taken] = not taken_first
    decision = np.arange(len(choices)).repeat(choices.sizes)
    return np.lexsort((-then, is_passed_over, -utility, decision))[choices.starts[:-1]]


def _place(choices: Choices, decision: int) -> str:
    if choices.is_table:
        return f"decision {decision + 1:,}"
    source = choices.sources[choices.game[decision]]
    place = source.record.place if isinstance(source, LoggedGame) else None
    return f"{place or f'game {choices.game[decision] + 1:,}'}, move {choices.move[decision] + 1}"


def _exhibit(
    choices: Choices, at: int, selfish: int, otherwise: int, place: str, support: float
) -> Exhibit:
    state = None if choices.is_table else choices.state(at)
    seated = choices.parties[at] >= 0
    names = {} if state is None else _move_names(choices, at, state)

    def option(row: int) -> Option:
        number = row - choices.starts[at]
        scores = (choices.values[row] - np.nan_to_num(choices.before[at]))[seated]
        return Option(names.get(number, f"option {number + 1}"), tuple(scores.tolist()))

    return Exhibit(
        place=place,
        player=choices.players[choices.player[at]],
        parties=tuple(choices.columns[party] for party in choices.parties[at][seated]),
        made=option(choices.taken[at]),
        selfish=option(selfish) if choices.own[at] >= 0 else None,
        otherwise=option(otherwise),
        support=support,
        state=state,
    )


def _move_names(choices: Choices, at: int, state: State) -> dict[int, str]:
    """For each option of a decision, a move that it stands for: the one made, where it was."""
    names: dict[int, str] = {}
    for move in state.moves():
        alone = Choices.from_move(state, move)
        names.setdefault(
            int((as_seen(alone) if choices.view == "player" else alone).chosen[0]), move
        )
    return names | {int(choices.chosen[at]): state.game.move_name(int(choices.code[at]))}

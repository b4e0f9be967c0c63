"""Finding the moves that most support a weight."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.base.errors import InputError, quote
from socialpref.base.specs import check_range
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.decisions import LoggedGame, split_by_controls
from socialpref.inference.data.options import as_seen
from socialpref.inference.estimator import Estimator
from socialpref.inference.results.figures import weights_at
from socialpref.inference.results.leanings import leaning_index, leanings
from socialpref.report.exhibits import DECIMALS, Evidence, Exhibit, Option
from socialpref.rules.state import State

NONE_FOUND = "No single move turned on a weight for or against anyone."

_WEIGHTS = 4  # that are explained, unless the user names some
_TRIES = 50  # weights to look through for those that have a move to show
_CANDIDATES = 10_000  # moves of one weight to look through for some that differ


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
    fit, weigher = estimator._estimate(), _Weigher(estimator)
    ranked = leanings(fit)

    def evidence(at: int) -> Evidence:
        source, target = ranked.source[at], ranked.target[at]
        weight, low, high = weights_at(fit, source, target).tolist()
        exhibits = islice(weigher.exhibits(source, target, ranked.weight[at]), moves)
        return Evidence(fit.players[source], fit.columns[target], weight, low, high, (*exhibits,))

    def find(player: str, toward: str) -> int:
        if (at := leaning_index(fit, ranked, player, toward)) is None:
            raise InputError(f"the fit has no leaning of {quote(player)} toward {quote(toward)}")
        return at

    if pairs is not None:
        return [evidence(find(*pair)) for pair in pairs]
    surest = map(evidence, range(min(len(ranked.source), _TRIES)))
    return list(islice((each for each in surest if each.exhibits), _WEIGHTS))


class _Weigher:
    """Weighs an estimator's own data for and against single weights."""

    def __init__(self, estimator: Estimator) -> None:
        self._fitting = fitting = estimator._fitted()
        self._fit, self._logged, self._features = fitting.estimate, fitting.choices, fitting.matrix
        is_split = len(self._features.values) > len(self._logged.values)
        self._choices = split_by_controls(self._logged) if is_split else self._logged

    def exhibits(self, source: int, target: int, leaning: float) -> Iterator[Exhibit]:
        """The strongest first, with no two alike."""
        fit, features = self._fit, self._features
        is_target = np.append(fit.column_indices(features.columns) == target, False)
        is_source = fit.player_indices(features.players) == source
        decisions = np.flatnonzero(is_source[features.player] & features.is_free)
        if not len(decisions):
            return
        features, choices = features[decisions], self._choices[decisions]
        rows = np.nan_to_num(self._fitting.weights(features))
        removed = leaning * is_target[features.parties]
        support = self._fitting.log_proba(features, rows)[features.taken]
        support -= self._fitting.log_proba(features, rows - removed)[features.taken]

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
                exhibit = _exhibit(choices, at, *rivals, place, float(support[at]))
                yield replace(exhibit, is_unselfish=bool(is_unselfish[at]))


def _utilities(choices: Choices, rows: Floats) -> Floats:
    utilities: Floats = np.einsum("vm,vm->v", choices.values, rows.repeat(choices.sizes, axis=0))
    return utilities.round(DECIMALS)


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
    listed = choices.values[choices.starts[at] : choices.starts[at + 1], : state.game.players]
    for move in state.moves():
        alone = Choices.from_move(state, move)
        alone = as_seen(alone) if choices.view == "player" else alone
        for option in np.flatnonzero((listed == alone.values[alone.taken]).all(axis=1)):
            names.setdefault(int(option), move)
    return names | {int(choices.chosen[at]): state.game.move_name(int(choices.code[at]))}

"""Finding the moves that most support a finding, or a weight."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from socialpref.base.errors import InputError, quote
from socialpref.base.specs import check_range
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.options import split_by_controls
from socialpref.inference.data.roles import COPY
from socialpref.inference.data.shards import SAMPLE_SIZE
from socialpref.inference.estimators.estimator import Estimator
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.results.figures import weights_at
from socialpref.inference.results.findings import Finding
from socialpref.inference.results.leanings import leaning_index, leanings
from socialpref.report.exhibits import Evidence, Exhibit
from socialpref.report.favours import Favours
from socialpref.report.options import best, exhibit_of, own_rows, place_of, utilities
from socialpref.report.relations import in_order

_FINDINGS = 6  # that are explained
_WEIGHTS = 4  # that are explained, unless the user names some
_TRIES = 50  # weights to look through for those that have a move to show
_CANDIDATES = 10_000  # moves of one weight to look through for some that differ


def explain(
    estimator: Estimator, pairs: Sequence[tuple[str, str]] | None = None, *, moves: int = 3
) -> list[Evidence]:
    """The moves behind a fitted estimator's findings, or behind some of its weights.

    A move supports a finding by its share in the test's z. It supports a weight by how much
    likelier the fitted row makes it, one ply deep, than the same row with that weight neutral.

    Args:
        pairs: The weights to explain, as ``(from, to)``. By default, the first six findings; or,
            where the others have no names, the four surest weights on them.
        moves: The most to give for each.
    """
    if not isinstance(estimator, Estimator):
        raise InputError(f"evidence needs a fitted estimator, not {quote(estimator)}")
    check_range("moves", moves, 1, _CANDIDATES)
    if pairs is None and estimator.result_.adjusted_for:
        found = in_order(estimator.result_.findings)[:_FINDINGS]
        return [_of_finding(estimator, finding, moves) for finding in found]
    fit, weigher = estimator.estimate_, _Weigher(estimator)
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


def _of_finding(estimator: Estimator, finding: Finding, moves: int) -> Evidence:
    fit, (player, toward) = estimator.result_, finding[:2]
    column = COPY if toward == player else toward
    favours = Favours(estimator.fitting_.screening, player, toward)
    figures = weights_at(fit, fit.player_indices([player]), fit.column_indices([column]))
    weight, low, high = figures[0].tolist()
    exhibits = islice(favours.exhibits(helping=finding.z > 0), moves)
    return Evidence(player, toward, weight, low, high, (*exhibits,), finding, fit.effect_unit)


class _Weigher:
    """Weighs an estimator's own data for and against single weights."""

    def __init__(self, estimator: Estimator) -> None:
        self._fitting, self._fit = estimator.fitting_, estimator.estimate_

    def exhibits(self, source: int, target: int, leaning: float) -> Iterator[Exhibit]:
        """The strongest first, with no two alike."""
        fit, (loaded, features) = self._fit, self._load(source)
        is_target = np.append(fit.column_indices(features.columns) == target, False)
        is_source = fit.player_indices(features.players) == source
        decisions = np.flatnonzero(is_source[features.player] & features.is_free)
        if not len(decisions):
            return
        features, choices = features[decisions], loaded[decisions]
        if self._fitting.problem.model.controls.names:
            choices = split_by_controls(choices)
        rows = np.nan_to_num(self._fitting.forecaster.weights(features))
        removed = leaning * is_target[features.parties]
        support = self._fitting.forecaster.log_proba(features, rows)[features.taken]
        support -= self._fitting.forecaster.log_proba(features, rows - removed)[features.taken]

        effect = utilities(features, removed)
        otherwise = best(features, utilities(features, rows - removed), -effect)
        # Of the selfish options, the one that leaves the least for this weight to explain.
        likeness = -np.abs(effect - effect[features.taken].repeat(features.sizes))
        selfish = best(choices, utilities(choices, own_rows(choices)), likeness, taken_first=True)
        is_unselfish = (choices.own >= 0) & (effect[features.taken] > effect[selfish])
        is_telling = (support > 0) & (is_unselfish | (effect[features.taken] > effect[otherwise]))

        order = np.lexsort((-support, ~is_unselfish))
        seen = set()
        for at in order[is_telling[order]][:_CANDIDATES]:
            rivals = selfish[at], otherwise[at]
            key = choices.values[[choices.taken[at], *rivals]].tobytes()
            if key not in seen:
                seen.add(key)
                place = place_of(loaded, decisions[at])
                scored = self._fitting.problem.scored
                exhibit = exhibit_of(choices, at, *rivals, place, float(support[at]), scored)
                yield replace(exhibit, is_unselfish=bool(is_unselfish[at]))

    def _load(self, source: int) -> tuple[Choices, ModelMatrix]:
        """Return decisions among which are those behind one row, and the model's matrix of them."""
        problem = self._fitting.problem
        if problem.sharded.whole is not None:
            return problem.choices, problem.matrix
        players = np.flatnonzero(self._fit.player_indices(problem.data.players) == source)
        choices = problem.data.drawn(SAMPLE_SIZE, among=players)
        return choices, problem.model.matrix(choices)

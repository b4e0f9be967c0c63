"""How well some accounts of the players predict moves that they were not fitted to."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from socialpref.inference.data.ragged import indices_by_label
from socialpref.inference.findings.baseline import Baseline
from socialpref.inference.findings.encounters import Encounters
from socialpref.inference.findings.shrinkage import Shrinkage, fit_baseline
from socialpref.inference.results.findings import ModelCheck

_MOST_PLAYERS, _MOST_DECISIONS = 8, 400
_FOLDS = 4
_FEWEST_HELD_OUT = 30


def check_model(sample: Encounters, population: Shrinkage) -> ModelCheck | None:
    """Fit the busiest players' first moves, and score the last quarter of them, held out."""
    by_player = sorted((own for _, own in indices_by_label(sample.player)), key=len, reverse=True)
    samples = [own[:_MOST_DECISIONS] for own in by_player[:_MOST_PLAYERS] if len(own) >= _FOLDS]
    if (moves := sum(len(own) // _FOLDS for own in samples)) < _FEWEST_HELD_OUT:
        return None
    logliks = np.sum([[*_held_out(sample[own], population)] for own in samples], axis=0)
    return ModelCheck(moves, *(logliks / moves).tolist())


def _held_out(encounters: Encounters, population: Shrinkage) -> Iterator[float]:
    """The log likelihood of each of ``ModelCheck``'s accounts."""
    name_blind, cut = Baseline.of(encounters), len(encounters) - len(encounters) // _FOLDS
    starts, values, counts, chosen = name_blind.menus
    rivals, is_present = encounters.rivals, encounters.is_present
    scores = starts, np.ascontiguousarray(values[:, : rivals.shape[1] + 1]), counts, chosen
    names = rivals[..., None] == np.unique(rivals[is_present])
    weights = replace(
        name_blind, menus=scores, situations=np.dstack([is_present, names]).astype(np.float32)
    )
    selfish = replace(weights, situations=np.zeros((*rivals.shape, 1), np.float32))
    seen, unseen = slice(cut), slice(cut, None)
    yield selfish.pooled(unseen).derivatives(np.zeros((1, selfish.size))).loglik
    for account, prior in (selfish, Shrinkage()), (weights, Shrinkage()), (name_blind, population):
        mode = fit_baseline(account.pooled(seen), prior)[1]
        yield account.pooled(unseen).derivatives(mode.theta).loglik

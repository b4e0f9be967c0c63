"""One training set with what it is judged on, and one estimator's outcome there."""

import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import NamedTuple, TypeAlias

import numpy as np
from sklearn.base import clone

from socialpref.base.arrays import Floats, Ints
from socialpref.base.errors import InputError
from socialpref.base.parallel import Workers, one_thread, workers_in_use
from socialpref.comparison.metrics import Recovery, hits, recovery
from socialpref.comparison.partners import TrueSides, verdicts
from socialpref.comparison.truth import GameTruth, Rows, rows_at
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.listing import Measure, View, measures_at
from socialpref.inference.data.options import in_view, measured
from socialpref.inference.data.shards import InMemory, Shards
from socialpref.inference.data.sources import as_shards
from socialpref.inference.estimators.estimator import Estimator

Views: TypeAlias = Mapping[View, Shards]
"""The same decisions, valued in each way that some estimator asks for."""

_SHARES_SEEN = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 7 / 8, 1)


class Checkpoint(NamedTuple):
    """The true ``rows`` once so many ``moves`` have been seen."""

    moves: int
    rows: Rows


class Claim(NamedTuple):
    """A ``kind`` of claim about players of some ``styles``, after so many of their ``games``."""

    kind: str
    styles: str
    games: int


@dataclass(frozen=True)
class Trial:
    """Moves to learn from, and what to judge the result by: held-out moves, the truth, or both.

    Attributes:
        units: The independent unit that each held-out move belongs to. By default, its game.
        checkpoints: Where to stop and look at the rows. The last is at the end of ``seen``.
        teams: The true sides, for the held-out games that have them.
    """

    seen: Views
    held_out: Views | None = None
    units: Ints | None = None
    checkpoints: Sequence[Checkpoint] = ()
    teams: TrueSides = field(default_factory=dict)


@dataclass(frozen=True)
class Outcome:
    """One estimator's results in one trial.

    Attributes:
        predictions: Each unit; its unforced moves; and their summed log probabilities and hits.
        moves: The moves seen at each checkpoint.
        recoveries: For each checkpoint, one for each player whose row is known.
        verdicts: On the sides of each held-out game, as ``partners.verdicts`` gives them.
        claims: In an audit, whether each claim was made.
    """

    seconds: float = 0.0
    predictions: Floats = field(default_factory=lambda: np.empty((0, 4)))
    moves: Sequence[int] = ()
    recoveries: Sequence[Sequence[Recovery]] = ()
    verdicts: Floats = field(default_factory=lambda: np.empty((0, 3)))
    claims: Mapping[Claim, bool] = field(default_factory=dict)
    error: str | None = None


def views_for(
    estimators: Sequence[Estimator], data: Shards, measure: Measure = measures_at
) -> Views:
    """Valued once for all the trials. A view that the data lack is for the estimator to refuse."""
    fittings = [estimator.new_fitting() for estimator in estimators]
    uses_measures = any(fitting.uses_measures for fitting in fittings)
    sample = data.sample

    @cache
    def valued(view: View) -> Shards:
        if not isinstance(data, InMemory):
            return as_shards(data, view)
        seen = in_view(data.choices, view)
        return InMemory(measured(seen, measure) if uses_measures else seen)

    return {
        view: valued(view if sample.hidden and view != "auto" else sample.view)
        for view in {fitting.view for fitting in fittings}
    }


def view_of(estimator: Estimator) -> View:
    """Return an estimator's key in ``Views``."""
    return estimator.new_fitting().view


def checkpoints(games: Sequence[GameTruth], decisions: range) -> list[Checkpoint]:
    """For a trial that sees these ``decisions``."""
    counts = (int(np.ceil(share * len(decisions))) for share in _SHARES_SEEN)
    return [Checkpoint(count, rows_at(games, decisions[count - 1])) for count in counts]


def evaluate(trial: Trial, estimator: Estimator) -> Outcome:
    """Try a fresh copy of an estimator."""
    return attempt(partial(_outcome, trial, estimator))


def attempt(work: Callable[[], Outcome]) -> Outcome:
    """Do one estimator's work in one trial. If it raises an error, that is its outcome."""
    # Warnings of thin data are to be expected. One thread makes sums round alike in any process.
    with warnings.catch_warnings(action="ignore"), one_thread():
        try:
            return work()
        except InputError as error:
            return Outcome(error=str(error))
        except Exception as error:
            return Outcome(error=f"{type(error).__name__}: {error}")


def _outcome(trial: Trial, template: Estimator) -> Outcome:
    view, workers = view_of(template), workers_in_use()
    seen, recoveries = trial.seen[view], []
    is_shared = workers != Workers()
    clock, keys = (time.perf_counter, workers._asdict()) if is_shared else (time.process_time, {})
    for moves, rows in trial.checkpoints or [Checkpoint(len(seen), {})]:
        estimator, so_far = clone(template), seen.span(range(moves))
        start = clock()
        fit = estimator.fit(so_far, **keys).estimate_
        seconds, centre = clock() - start, seen.sample.constant_sum
        recoveries.append([recovery(fit, *each, centre=centre) for each in rows.items()])
    outcome = Outcome(
        seconds, moves=[checkpoint.moves for checkpoint in trial.checkpoints], recoveries=recoveries
    )
    if trial.held_out is None:
        return outcome
    predicted, judged = [outcome.predictions], [outcome.verdicts]
    for run in trial.held_out[view].in_runs():
        if len(free := run[run.is_free]):
            units = free.game if trial.units is None else trial.units[run.is_free]
            predicted.append(_predictions(estimator, free, units))
            judged += [verdicts(estimator, free, trial.teams)] if trial.teams else []
    return replace(outcome, predictions=np.vstack(predicted), verdicts=np.vstack(judged))


def _predictions(estimator: Estimator, choices: Choices, units: Ints) -> Floats:
    # Looking ahead tells apart the moves that share an option, so the second is not in the first.
    log_proba, log_likelihood = estimator.fitting_.forecast(choices)
    if np.isnan(log_proba).any():
        raise InputError("it gave NaN as a move's probability")
    distinct, units = np.unique(units, return_inverse=True)
    sums = (np.bincount(units, each) for each in (None, log_likelihood, hits(choices, log_proba)))
    return np.column_stack([distinct, *sums])

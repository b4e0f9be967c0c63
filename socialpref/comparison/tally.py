"""From the outcomes of trials to means, intervals and paired differences."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.base.confidence import t_95
from socialpref.base.statistics import win_rate_interval
from socialpref.comparison.figures import (
    METRICS,
    CalibrationBin,
    ClaimRate,
    CurvePoint,
    Difference,
    Figure,
    Metric,
    Performance,
    SidesScore,
)
from socialpref.comparison.trial import Claim, Outcome

_RANGES = {"loglik": (-np.inf, 0), "accuracy": (0, 1), "angle": (0, 180)}
_BIN_EDGES = 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97


class Sample(NamedTuple):
    """Observations, each with its unit. Only the units are taken to be independent.

    Attributes:
        counts: If each value is a sum of observations, of how many.
    """

    values: Floats
    units: Ints
    counts: Floats | None = None

    def totals(self) -> tuple[Floats, Floats]:
        """For each unit, the sum of its values and their number."""
        units = np.unique(self.units, return_inverse=True)[1]
        sums, counts = np.bincount(units, self.values), np.bincount(units, self.counts)
        return sums.astype(np.float64), counts.astype(np.float64)

    def mean(self, lowest: float, highest: float) -> Figure:
        """The mean, with Student's interval from errors clustered by unit."""
        sums, counts = self.totals()
        mean, units = float(sums.sum() / counts.sum()), len(counts)
        if units < 2 or not np.isfinite(mean):
            return Figure(mean, np.nan, np.nan)
        spread = np.sum((sums - mean * counts) ** 2) * units / (units - 1)
        margin = t_95(units) * np.sqrt(spread) / counts.sum()
        return Figure(mean, *np.clip([mean - margin, mean + margin], lowest, highest).tolist())


class Tally(NamedTuple):
    """The figures of a comparison. ``decisions`` counts the held-out moves that were scored."""

    decisions: int
    performances: tuple[Performance, ...]
    differences: tuple[Difference, ...]
    claims: tuple[ClaimRate, ...]


def tally(names: Sequence[str], outcomes: Sequence[Sequence[Outcome]]) -> Tally:
    """Sum up each name's outcomes, which are those of the same trials in the same order."""
    performances, samples, claims = [], {}, list[ClaimRate]()
    for name, own in zip(names, outcomes, strict=True):
        if errors := [outcome.error for outcome in own if outcome.error is not None]:
            share = f" (in {len(errors)} of {len(own)} trials)" if len(errors) < len(own) else ""
            performances.append(Performance(name, error=errors[0] + share))
        else:
            samples[name] = _samples(own)
            performances.append(_performance(name, own, samples[name]))
            claims += _claim_rates(name, own)
    decisions = max(sum(int(each.predictions[:, 1].sum()) for each in own) for own in outcomes)
    return Tally(decisions, tuple(performances), tuple(_differences(samples)), tuple(claims))


def _samples(outcomes: Sequence[Outcome]) -> dict[Metric, Sample]:
    units, moves, logliks, hits = np.concatenate([outcome.predictions for outcome in outcomes]).T
    samples: dict[Metric, Sample] = {
        "loglik": Sample(logliks, units.astype(np.int64), moves),
        "accuracy": Sample(hits, units.astype(np.int64), moves),
        "angle": _recovered(outcomes, "angle"),
    }
    return {metric: sample for metric, sample in samples.items() if _is_measured(sample)}


def _performance(
    name: str, outcomes: Sequence[Outcome], samples: Mapping[Metric, Sample]
) -> Performance:
    figures = {metric: sample.mean(*_RANGES[metric]) for metric, sample in samples.items()}
    coverage, width = _intervals(outcomes)
    timed = [outcome for outcome in outcomes if len(outcome.predictions)] or outcomes
    return Performance(
        name,
        loglik=figures.get("loglik"),
        accuracy=figures.get("accuracy"),
        angle=figures.get("angle"),
        coverage=coverage,
        width=width,
        seconds=float(np.median([outcome.seconds for outcome in timed])),
        curve=tuple(_curve(outcomes)) if "angle" in figures else (),
        sides=sides_score(np.concatenate([outcome.verdicts for outcome in outcomes])),
    )


def sides_score(verdicts: Floats) -> SidesScore | None:
    if not len(verdicts):
        return None

    hits, claimed, logs = verdicts.T
    games, bins = np.arange(len(hits)), np.digitize(claimed, _BIN_EDGES)
    calibration = (
        CalibrationBin(int(within.sum()), float(claimed[within].mean()), _share(hits[within]))
        for within in bins == np.unique(bins)[:, None]
    )
    return SidesScore(
        len(games),
        _share(hits),
        Sample(claimed, games).mean(0, 1),
        Sample(logs, games).mean(-np.inf, 0),
        (*calibration,),
    )


def _claim_rates(source: str, outcomes: Sequence[Outcome]) -> Iterator[ClaimRate]:
    made: defaultdict[Claim, list[bool]] = defaultdict(list)
    for outcome in outcomes:
        for claim, is_made in outcome.claims.items():
            made[claim].append(is_made)
    for claim, by_table in made.items():
        hits = np.array(by_table, dtype=np.float64)
        yield ClaimRate(source, *claim, tables=len(hits), share=_share(hits))


def _share(hits: Floats) -> Figure:
    """The mean of independent hits, with Wilson's interval."""
    return Figure(float(hits.mean()), *win_rate_interval(hits, np.ones(len(hits))))


def _intervals(outcomes: Sequence[Outcome]) -> tuple[Figure | None, float | None]:
    """Their coverage and mean width."""
    intervals, covered, widths = (
        _recovered(outcomes, field).totals()[0] for field in ("intervals", "covered", "width")
    )
    if not (total := intervals.sum()):
        return None, None
    coverage = Figure(float(covered.sum() / total), *win_rate_interval(covered, intervals))
    return coverage, float(widths.sum() / total)


def _curve(outcomes: Sequence[Outcome]) -> Iterator[CurvePoint]:
    moves = np.mean([outcome.moves for outcome in outcomes if outcome.moves], axis=0)
    for checkpoint, seen in enumerate(moves.tolist()):
        angles = _recovered(outcomes, "angle", checkpoint)
        if len(angles.values):
            yield CurvePoint(seen, angles.mean(*_RANGES["angle"]))


def _recovered(outcomes: Sequence[Outcome], field: str, checkpoint: int = -1) -> Sample:
    """A field of every ``Recovery``. The unit is the trial, or the player if there is only one."""
    trials = [outcome.recoveries[checkpoint] for outcome in outcomes if outcome.moves]
    values = np.array(
        [getattr(each, field) for trial in trials for each in trial], dtype=np.float64
    )
    if len(trials) < 2:
        return Sample(values, np.arange(len(values)))
    return Sample(values, np.arange(len(trials)).repeat([len(trial) for trial in trials]))


def _is_measured(sample: Sample) -> bool:
    return len(sample.values) > 0 and not np.isnan(sample.values).any()


def _differences(samples: Mapping[str, Mapping[Metric, Sample]]) -> Iterator[Difference]:
    for metric in METRICS:
        lowest, highest = _RANGES[metric]
        measured = {name: own[metric] for name, own in samples.items() if metric in own}
        for (name, first), (other, second) in combinations(measured.items(), 2):
            with np.errstate(invalid="ignore"):  # Both may have ruled out a move that was made.
                gaps = first._replace(values=first.values - second.values)
            yield Difference(metric, name, other, gaps.mean(lowest - highest, highest - lowest))

"""Which estimator suits which purpose, by the figures of a comparison."""

from collections.abc import Iterator, Sequence

from socialpref.comparison.figures import Figure, Metric, Performance
from socialpref.comparison.summary import Ranking
from socialpref.display.wording import some

_PURPOSES: dict[Metric, str] = {
    "angle": "To learn what players care about",
    "loglik": "To predict their moves, as an agent must",
}
_BASELINES = {"uniform": "guessing at random", "selfish": "taking every player to be selfish"}


def advice(estimators: Sequence[Performance], ranking: Ranking) -> Iterator[str]:
    """Name the best estimator for each purpose. A baseline is only ever a yardstick."""
    for metric, purpose in _PURPOSES.items():
        if best := ranking.best(metric):
            yield " ".join(
                [f"{purpose}, use {best.estimator}.", *_rivals(estimators, ranking, metric)]
            )
    naming = [(row.sides.accuracy.value, row.estimator) for row in estimators if row.sides]
    if naming:
        accuracy, estimator = max(naming)
        yield f"To name hidden sides, use {estimator}, which is right in {accuracy:.0%} of games."


def _rivals(estimators: Sequence[Performance], ranking: Ranking, metric: Metric) -> Iterator[str]:
    """Say whom the best does not clearly lead, by the paired 95% intervals of the differences."""
    gaps = {row.estimator: ranking.against_best(metric, row.estimator) for row in estimators}
    gaps |= {words: ranking.against_best(metric, name) for name, words in _BASELINES.items()}
    leads = {name: _lead(gap, metric) for name, gap in gaps.items() if gap}
    unbeaten = [name for name in _BASELINES.values() if name in leads and leads[name].value <= 0]
    if level := [name for name, lead in leads.items() if not lead.low > 0 and name not in unbeaten]:
        yield f"Its lead over {some(level)} could be chance."
    elif leads and not unbeaten:
        yield "Its lead over each of the others is clear."
    if unbeaten:
        yield f"But no estimator beats {' or '.join(unbeaten)}."


def _lead(gap: Figure, metric: Metric) -> Figure:
    """Turn a difference from the best into the best one's lead. Only angles are better low."""
    return gap if metric == "angle" else gap.negated()

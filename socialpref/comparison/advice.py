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
    names = [row.estimator for row in estimators]
    gaps = {name: ranking.against_best(metric, name) for name in (*names, *_BASELINES)}
    is_level = {name: not _is_behind(gap, metric) for name, gap in gaps.items() if gap}
    others = [name for name in names if name in is_level]
    if level := [name for name in others if is_level[name]]:
        yield f"Its lead over {some(level)} could be chance."
    elif others:
        yield "Its lead over each of the others is clear."
    if unbeaten := [words for name, words in _BASELINES.items() if is_level.get(name)]:
        yield f"But no estimator clearly beats {' or '.join(unbeaten)}."


def _is_behind(gap: Figure, metric: Metric) -> bool:
    return gap.low > 0 if metric == "angle" else gap.high < 0

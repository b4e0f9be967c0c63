"""Which pairs in a league favour each other, with control of false discoveries."""

from dataclasses import replace
from typing import Any

from socialpref.base.errors import InputError, SpecError, quote
from socialpref.inference.estimators.estimator import Estimator
from socialpref.inference.estimators.logit import ConditionalLogit
from socialpref.inference.findings.claims import ranking, with_findings
from socialpref.inference.results.assembly import NO_FIT
from socialpref.inference.results.fit import Fit
from socialpref.inference.results.pair_ranking import PairRanking


def rank_pairs(data: Any, fdr: float = 0.05) -> PairRanking:
    """Rank pairs by how clearly they favour each other.

    Args:
        data: ``Choices``, logs or a path; or a fitted estimator, whose keys then apply.
        fdr: The expected share of false flags among all flags.
    """
    check_fdr(fdr)
    fitted = data if isinstance(data, Estimator) else ConditionalLogit().partial_fit(data)
    screening = fitted.fitting_.screening
    if not screening.problem.data.sample.among_players:
        raise InputError("ranking pairs needs a game log, or a payoff column named for each player")
    if not len(screening.problem.data) or not len(screening.tests.z):
        raise InputError(
            "no player's options ever differed in another's score, so no pair is ranked"
        )
    return ranking(screening, fdr)


def findings_alone(fitted: Estimator) -> Fit:
    """Give the results of the tests without a matrix, which saves the time of estimating one."""
    screening = fitted.fitting_.screening
    players = screening.players
    return with_findings(replace(NO_FIT, players=players, columns=players), screening)


def check_fdr(fdr: float) -> None:
    if not (isinstance(fdr, float) and 0 < fdr < 1):
        raise SpecError(f"the false-discovery rate must lie between 0 and 1, not {quote(fdr)}")

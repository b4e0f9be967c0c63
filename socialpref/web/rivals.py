"""What a player's page says: a verdict, and what was found with each of their rivals."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from socialpref.display.wording import some
from socialpref.inference import Fit
from socialpref.inference.findings.claims import detectable
from socialpref.inference.findings.screening import Screening
from socialpref.inference.results.effect_words import EFFECT_WORDS
from socialpref.inference.results.findings import Finding
from socialpref.inference.results.reading import missed, popularity
from socialpref.report.relations import by_pair, is_flagged, verdict
from socialpref.web.catalogue import Catalogue


class Rival(NamedTuple):
    name: str
    games: int
    findings: list[Finding]


def rivals_of(player: str, catalogue: Catalogue, findings: Iterable[Finding]) -> list[Rival]:
    """Flagged pairs first, then other findings, then by the games shared, then by name."""
    found = defaultdict(list)
    for finding in findings:
        if player in (finding.player, finding.toward):
            found[finding.toward if finding.player == player else finding.player].append(finding)
    rivals = (Rival(name, games, found[name]) for name, games in catalogue.met(player).items())
    return sorted(rivals, key=lambda it: (not is_flagged(it.findings), not it.findings, -it.games))


def verdict_on(player: str, fit: Fit, screening: Screening | None) -> Iterator[str]:
    """Say what was found of a player, and what their own moves were too few to show."""
    pairs = by_pair(finding for finding in fit.findings if player in finding[:2])
    if pairs:
        yield f"{some([verdict(ways) for ways in pairs])}."
    if all(finding.player != player for ways in pairs for finding in ways):
        yield f"Nothing was found in how {player} treats anyone."
    if screening is not None:
        errors = screening.tests.error[screening.tests.source == screening.numbers.get(player, -1)]
        size = detectable(screening, errors)
        words = missed(fit, np.inf if size is None else size)
        yield f"Going by {player}'s own games, {words[0].lower()}{words[1:]}"
    yield from popularity(fit, [player])
    if stance := fit.stances.get(player):
        if stance.high < 0:
            yield f"{player} holds back rivals in general, which can be how one wins."
        elif stance.low > 0:
            yield f"{player} goes easy on rivals in general, whoever they are."


def is_telling(screening: Screening, fit: Fit, error: float) -> bool:
    """Whether a test with this error could find a favour of any real size."""
    size = detectable(screening, np.array([error]))
    return size is not None and size < EFFECT_WORDS[fit.effect_unit].largest

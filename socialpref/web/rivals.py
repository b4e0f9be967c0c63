"""Everyone whom a player met, with what was found between them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from socialpref.inference.results.findings import Finding
from socialpref.report.relations import is_flagged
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

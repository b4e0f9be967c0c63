"""Everyone whom a player met, with the tests of how each treats the other."""

from collections import Counter, defaultdict
from typing import NamedTuple

from socialpref.inference.results.findings import Finding
from socialpref.report.favours import Test, look_up_test
from socialpref.report.relations import is_flagged
from socialpref.web.catalogue import Catalogue
from socialpref.web.review import Review


class Rival(NamedTuple):
    """``tests`` are by who made the moves and toward whom."""

    name: str
    games: int
    findings: list[Finding]
    tests: dict[tuple[str, str], Test]


def rivals_of(player: str, catalogue: Catalogue, review: Review) -> list[Rival]:
    """Flagged pairs first, then other findings, then by the games shared."""
    met = Counter(name for game in catalogue.games_of[player] for name in catalogue[game].players)
    del met[player]
    found = defaultdict(list)
    for finding in review.fit.findings if review.fit else ():
        if player in (finding.player, finding.toward):
            found[finding.toward if finding.player == player else finding.player].append(finding)

    def rival(name: str) -> Rival:
        ways = {
            way: test
            for way in ((player, name), (name, player))
            if review.screening and (test := look_up_test(review.screening, *way))
        }
        return Rival(name, met[name], found[name], ways)

    def rank(it: Rival) -> tuple[bool, bool, int, int]:
        return not is_flagged(it.findings), not it.findings, -it.games, catalogue.number_of[it.name]

    return sorted(map(rival, met), key=rank)

"""What the library says of one table, beside the truth about it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from sklearn.base import clone

from socialpref.inference import Choices, Estimator, Teams, rank_pairs
from socialpref.inference.results.sections import Split

Pairs: TypeAlias = set[frozenset[str]]

_SURE = 0.95


def of_findings(estimator: Estimator, choices: Choices, allies: Pairs) -> dict[str, bool]:
    """Allies do treat the others worse than each other, so only a bystander's finding is false."""
    findings = clone(estimator).fit(choices).result_.to_json().get("findings", [])
    claims = {"finding": bool(findings)}
    if allies:
        favoured = {frozenset((f["from"], f["to"])) for f in findings if f["kind"] == "favours"}
        claims["allies found"] = allies <= favoured
        claims["bystander accused"] = bool({f["from"] for f in findings}.difference(*allies))
    return claims


def of_pairs(choices: Choices, allies: Pairs) -> dict[str, bool]:
    flagged = {frozenset(pair.players) for pair in rank_pairs(choices).flagged}
    return {"flagged pair": bool(flagged)} | (
        {"allies flagged": allies <= flagged} if allies else {}
    )


def of_teams(choices: Choices, allies: Pairs) -> dict[str, bool]:
    tables = Teams().fit(choices).estimate_.sections.splits
    sure = set(_sure_teams(tables[0] if tables else ()))
    return {"sure team": bool(sure)} | ({"allies teamed": allies <= sure} if allies else {})


def _sure_teams(splits: Iterable[Split]) -> Iterator[frozenset[str]]:
    """A team is as likely as all the splits that have it."""
    chances: defaultdict[frozenset[str], float] = defaultdict(float)
    for split in splits:
        for team in split.teams:
            chances[frozenset(team)] += split.probability
    return (team for team, chance in chances.items() if len(team) > 1 and chance > _SURE)

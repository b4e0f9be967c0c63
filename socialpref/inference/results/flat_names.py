"""Reading a saved fit that has names and sentences, but no labels or codes.

The first release wrote such files, and people write them by hand. Only here is a name or a sentence
taken apart to learn what it is.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from socialpref.inference.data.roles import Role
from socialpref.inference.model.curves import SIGMA
from socialpref.inference.results import notices
from socialpref.inference.results.findings import ModelCheck
from socialpref.inference.results.notice import Notice
from socialpref.inference.results.parameters import (
    FAMILY_SCALES,
    PAIR_RECIPROCITY,
    Label,
    Scale,
    type_odds,
    type_share,
)
from socialpref.inference.results.sections import Sections
from socialpref.rules.saved_mix import PREFIX

_OF_A_TYPE = re.compile(r"type ([1-9]\d{0,5}): (.+)")
_OF_A_POPULATION = re.compile(r"(sd|cor|cov)\((.+?)(?:, (.+))?\)")


def labels_of(
    names: Collection[str], players: Collection[str], roles: Mapping[str, Role], sections: Sections
) -> dict[str, Label]:
    """Work out what each parameter is. Every label gives back the name that it was made from."""
    players = set(players)
    has_family = any(name.rpartition(": ")[2] == SIGMA for name in names)

    def coefficient(name: str) -> Label:
        role = roles.get(name)
        term, _, covariate = name.partition(":")
        if role is Role.SLOPE and covariate:
            return Label(term, covariate)
        is_of_the_family = has_family and role is not Role.CONTROL
        return Label(
            name, scale=FAMILY_SCALES.get(name, Scale.REAL) if is_of_the_family else Scale.REAL
        )

    def label(name: str) -> Label:
        if owner := _owner(name, players):
            return coefficient(name.removeprefix(f"{owner}: "))._replace(owner=owner)
        if name.startswith(PREFIX):
            return Label(name.removeprefix(PREFIX), kind="mix")
        if sections.types is not None and (found := _OF_A_TYPE.fullmatch(name)):
            number, rest = int(found[1]), found[2]
            if rest == "share":
                return type_share(number)
            if rest.startswith("odds:"):
                return type_odds(number, rest.removeprefix("odds:"))
            return coefficient("share" if rest == "own share" else rest)._replace(type=number)
        if sections.population is not None and name not in roles:
            if name == PAIR_RECIPROCITY.name:
                return PAIR_RECIPROCITY
            if found := _OF_A_POPULATION.fullmatch(name):
                first, second = coefficient(found[2]), Label(found[3] or "")
                kinds = {"sd": first.sd(), "cor": first.cor(second)}
                return kinds.get(found[1], first._replace(kind="cov"))
        return coefficient(name)

    labels = {name: label(name) for name in names}
    return {name: each if each.name == name else Label(name) for name, each in labels.items()}


def notices_of(
    warnings: Iterable[str], notes: Iterable[str], check: ModelCheck | None
) -> Iterator[Notice]:
    """Keep each sentence as it is. Those that pages and tables look for get their codes back."""
    weak_fit = check and notices.weak_fit(check.explained)
    for line in warnings:
        yield weak_fit if weak_fit and weak_fit.lines == (line,) else Notice("saved", True, (line,))
    for line in notes:
        notice = Notice("saved", False, (line,))
        if line.startswith("Errors"):
            is_clustered = line.startswith("Errors are clustered")
            notice = replace(notice, code="clustered_errors" if is_clustered else "model_errors")
        yield notice


def _owner(name: str, players: Collection[str]) -> str:
    """A player's name may itself hold the separator, so the longest that fits is the owner."""
    while name := name.rpartition(": ")[0]:
        if name in players:
            break
    return name

"""What a user says about how to read a choice table, checked before any file is opened."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from socialpref.base.errors import SpecError, quote
from socialpref.base.hints import argument
from socialpref.tables.formulas import Formula
from socialpref.tables.header import Wanted, key_of, text_of
from socialpref.tables.roles import KNOWN, NAMING, USUAL_PLAYERS, VOTING

_RANGE = re.compile(r"(.+?)\.\.(.+?)(?:\s+by\s+(.+)|\s+in\s+([1-9]\d{0,8})(?:\s+steps)?)?")


class Steps(NamedTuple):
    """Actions from ``low`` to ``high``, both included.

    With ``is_continuous``, ``step`` is how many there are, and a choice counts as the nearest.
    """

    low: Formula
    high: Formula
    step: Formula
    is_continuous: bool = False

    @property
    def formulas(self) -> tuple[Formula, Formula, Formula]:
        return self.low, self.high, self.step


@dataclass(frozen=True)
class Recipe:
    """The keywords of ``read_choices``, parsed. ``columns`` has the usual names as keys."""

    payoffs: list[str] | None
    columns: dict[str, str]
    actions: list[str] | Steps | None
    definitions: list[tuple[str, Formula]]
    where: Formula | None
    votes: str | None = None
    needs_answers: bool = True
    skip_broken: bool = False

    @classmethod
    def parse(
        cls,
        payoffs: Any,
        columns: Mapping[str, str] | None,
        actions: Any,
        define: Any,
        where: Any,
        votes: str | None = None,
    ) -> "Recipe":
        if votes not in (None, "for", "against"):
            raise SpecError(f"{argument('votes')} takes for or against, not {quote(votes)}")
        if votes and (payoffs is not None or actions is not None):
            flags = f"{argument('payoffs')} or {argument('actions')}"
            raise SpecError(f"a vote is a choice among people, so it takes no {flags}")
        return cls(
            None if payoffs is None else _payoffs(payoffs),
            _columns(columns or {}, {*NAMING, *VOTING} if votes else KNOWN),
            None if actions is None else _actions(actions),
            _definitions(define or {}),
            None if where is None else Formula(str(where), argument("where")),
            votes,
        )

    @property
    def named(self) -> set[str]:
        """The keys of the columns that the user gave a part. Their names imply no other."""
        return {*map(key_of, [*(self.payoffs or ()), *self.columns.values()])}

    def wanted(self) -> Wanted:
        formulas = [formula for _, formula in self.definitions] + [self.where]
        formulas += self.actions.formulas if isinstance(self.actions, Steps) else ()
        read = {name for formula in formulas if formula for name in formula.names}
        read -= {"action", *(name for name, _ in self.definitions)}
        theirs = {role: [name, *name.split("+")] for role, name in self.columns.items()}
        given = [*(self.payoffs or ()), *read, *(name for each in theirs.values() for name in each)]
        names = [name for role in NAMING for name in theirs.get(role, [role])]
        known = KNOWN.union(map(key_of, given), VOTING if self.votes else ())
        return Wanted(known, {*map(key_of, names), *USUAL_PLAYERS})


def _payoffs(payoffs: Iterable[str] | str) -> list[str]:
    names = [*map(text_of, payoffs.split(",") if isinstance(payoffs, str) else payoffs)]
    if not names or len({*map(key_of, names)}) < len(names):
        raise SpecError(f"{argument('payoffs')} must name each column once")
    return names


def _columns(columns: Mapping[str, str], roles: Collection[str]) -> dict[str, str]:
    for name in columns:
        if key_of(name) not in roles:
            known = ", ".join(sorted(roles))
            hint = f", which needs {argument('votes')}" if key_of(name) in VOTING else ""
            raise SpecError(f"{argument('columns')} renames {known}; not {quote(name)}{hint}")
    if len({*map(key_of, columns.values())}) < len(columns):
        raise SpecError(f"{argument('columns')} gives one column two meanings")
    return {key_of(ours): text_of(theirs).strip("`") for ours, theirs in columns.items()}


def _actions(actions: Iterable[Any] | str) -> list[str] | Steps:
    if isinstance(actions, str) and (found := _RANGE.fullmatch(actions.strip())):
        ends = found[1], found[2], found[3] or found[4] or "1"
        low, high, step = (Formula(end, argument("actions")) for end in ends)
        return Steps(low, high, step, is_continuous=bool(found[4]))
    items = actions.split(",") if isinstance(actions, str) else actions
    listed = [text_of(item).strip("'\"") for item in items]
    if len(listed) < 2 or not all(listed) or len({*map(str.casefold, listed)}) < len(listed):
        raise SpecError(
            f"{argument('actions')} takes two or more different actions, such as accept,reject "
            f"or 0..100; not {quote(actions)}"
        )
    return listed


def _definitions(define: Mapping[str, Any] | Iterable[str] | str) -> list[tuple[str, Formula]]:
    if isinstance(define, Mapping):
        define = [f"{name}={expression}" for name, expression in define.items()]
    definitions = []
    for item in [define] if isinstance(define, str) else define:
        name, _, expression = (part.strip() for part in item.partition("="))
        if not name or not expression or expression[0] == "=" or name == "action":
            example = argument("define", ("self", "10-action"))
            raise SpecError(f"give a name and a formula, as in {example}; not {quote(item)}")
        definitions.append((name.strip("`"), Formula(expression, argument("define"), name)))
    return definitions

"""A fit together with the estimator that still holds its moves."""

from dataclasses import dataclass, replace
from functools import cached_property

from socialpref.inference import Estimator, Fit
from socialpref.inference.data.decisions import LoggedGame
from socialpref.inference.results.figures import Pairs
from socialpref.inference.results.leanings import leaning_index, leanings
from socialpref.report.evidence import NONE_FOUND, explain
from socialpref.report.exhibits import Evidence

_MOST_FLAGGED = 3  # pairs to explain, each in both directions


@dataclass(frozen=True)
class Study:
    fit: Fit
    estimator: Estimator | None = None

    @cached_property
    def files(self) -> list[str]:
        """Those that the games came from."""
        sources = self.estimator._fitted().choices.sources if self.estimator else ()
        places = (it.record.place for it in sources if isinstance(it, LoggedGame))
        return list(dict.fromkeys(place[0] for place in places if place))

    @cached_property
    def leanings(self) -> Pairs:
        return leanings(self.fit)

    @cached_property
    def flagged(self) -> list[tuple[str, str]]:
        """The pairs that a search for collusion flagged, if there was one."""
        ranked = self.fit.details.get("ranking", {}).get("pairs", ())
        return [tuple(pair["players"]) for pair in ranked if pair["flagged"]]

    @cached_property
    def evidence(self) -> list[Evidence]:
        """For the flagged pairs, or else for the surest weights."""
        if self.estimator is None:
            return []
        ways = [way for pair in self.flagged[:_MOST_FLAGGED] for way in (pair, pair[::-1])]
        # The ranking has a model of its own, so this fit may see no leaning in a flagged pair.
        shown = [way for way in ways if leaning_index(self.fit, self.leanings, *way) is not None]
        return explain(self.estimator, shown or None)

    def explained(self) -> Fit:
        """The fit, with the evidence among the keys of its JSON."""
        evidence = [each.to_json() for each in self.evidence]
        return replace(self.fit, details={**self.fit.details, "evidence": evidence})

    def explanation(self) -> str:
        return "\n" + ("\n\n".join(map(str, self.evidence)) or NONE_FOUND)

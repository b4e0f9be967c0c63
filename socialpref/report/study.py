"""A fit together with the estimator that still holds its moves."""

from dataclasses import dataclass, replace
from functools import cached_property

from socialpref.inference import Estimator, Fit
from socialpref.inference.analyses.evidence import NONE_FOUND, explain
from socialpref.inference.analyses.exhibits import Evidence

_MOST_FLAGGED = 3  # pairs to explain, each in both directions


@dataclass(frozen=True)
class Study:
    fit: Fit
    estimator: Estimator | None = None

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
        flagged = self.flagged[:_MOST_FLAGGED] if self.fit.players == self.fit.columns else []
        pairs = [way for one, other in flagged for way in ((one, other), (other, one))]
        return explain(self.estimator, pairs or None)

    def explained(self) -> Fit:
        """The fit, with the evidence among the keys of its JSON."""
        evidence = [each.to_json() for each in self.evidence]
        return replace(self.fit, details={**self.fit.details, "evidence": evidence})

    def explanation(self) -> str:
        return "\n" + ("\n\n".join(map(str, self.evidence)) or NONE_FOUND)

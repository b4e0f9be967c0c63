"""A fit whose model has the slope for reciprocity, with each player's memory learned first."""

from dataclasses import replace
from functools import cached_property

from socialpref.base.parallel import one_thread
from socialpref.inference.fitting import Fitting
from socialpref.inference.model.reciprocity import Reciprocity
from socialpref.inference.results.assembly import amended
from socialpref.inference.results.fit import Fit
from socialpref.inference.solvers.reciprocity import profile_reciprocity


class ReciprocalFitting(Fitting):
    def __post_init__(self) -> None:
        others = (term for term in self.model.terms if not isinstance(term, Reciprocity))
        self._steady = replace(self.model, terms=(*others,))
        self._use(Reciprocity())
        super().__post_init__()

    @cached_property
    def estimate(self) -> Fit:
        with one_thread():
            profile = profile_reciprocity(self._steady, self.choices)
            self._use(profile.term)
            return amended(self._solve(self.matrix), profile.report)

    def _use(self, term: Reciprocity) -> None:
        self.model = replace(self._steady, terms=(*self._steady.terms, term))
        for stale in ("matrix", "prior"):
            vars(self).pop(stale, None)

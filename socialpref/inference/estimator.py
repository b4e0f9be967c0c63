"""What every estimator shares: scikit-learn's conventions, and what agents ask of a belief."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from socialpref.base.arrays import Floats, Ints
from socialpref.base.errors import InputError, warn
from socialpref.base.parallel import one_thread
from socialpref.base.specs import Spec, build
from socialpref.inference.data.choices import Choices, View
from socialpref.inference.data.sources import as_choices
from socialpref.inference.likelihood.design import Design, log_probabilities
from socialpref.inference.likelihood.lookahead import look_ahead
from socialpref.inference.likelihood.newton import Prior, maximise, typical_spreads
from socialpref.inference.results.fit import Fit, PlayerModels
from socialpref.inference.results.rows import no_fit

_NEGLIGIBLE = 0.02


class Estimator(BaseEstimator, ABC):  # type: ignore[misc]
    """Learns rows from ``Choices``, ``Logs``, records, paths or a frame.

    A subclass is a dataclass whose fields are its keys, and needs only ``_estimate``. The data are
    kept, and ``partial_fit`` leaves the work until a result is asked for. Whatever else a subclass
    learns belongs in a ``cached_property``, which ``fit`` clears.

    Attributes:
        name: Its name in specs.
        view: Whether options are valued from the ``full`` state, or from what the ``player`` saw.
    """

    name: ClassVar[str]
    view: View = "full"
    _REFITTED: ClassVar[tuple[str, ...]] = ("_result", "_temperature")  # when more data come

    if TYPE_CHECKING:

        def get_params(self, deep: bool = True) -> dict[str, Any]: ...

    @abstractmethod
    def _estimate(self, choices: Choices) -> Fit:
        """Fit all the data so far, usually ending in ``rows.assemble``."""

    def _check_keys(self) -> None:
        """Raise ``SpecError`` for a bad key. This checks types; a subclass adds ranges."""
        build(type(self), Spec(self.name, self.get_params(deep=False)))

    def _features(self, choices: Choices) -> Choices:
        """What the rows apply to: the scores, or other features (``Choices.with_columns``)."""
        return choices

    def fit(self, data: Any, y: None = None) -> Self:
        """Forget everything, fit ``data``, and give the fit's warnings."""
        for name in list(vars(self)):
            if isinstance(getattr(type(self), name, None), cached_property):
                delattr(self, name)
        result = self.partial_fit(data).result_
        if result.skipped:
            warn(f"skipped {len(result.skipped):,} of the records, first {result.skipped[0]}")
        for message in result.warnings:
            warn(message)
        return self

    def partial_fit(self, data: Any, y: None = None) -> Self:
        """Add to what has been seen, such as one move from ``Choices.from_move``."""
        if not self._parts:
            self._check_keys()
        self._parts.append(as_choices(data, self.view))
        for stale in self._REFITTED:
            self.__dict__.pop(stale, None)
        return self

    @property
    def result_(self) -> Fit:
        if not self._parts:
            raise NotFittedError(f"this {type(self).__name__} has not been fitted yet")
        return self._result

    @property
    def players_(self) -> list[str]:
        return list(self.result_.players)

    @property
    def orientation_(self) -> Floats:
        """Rows of unit length, in the order of ``players_``. NaN is unknown."""
        return self.result_.matrix

    @property
    def low_(self) -> Floats:
        """The lower end of each weight's 95% interval."""
        return self.result_.low

    @property
    def high_(self) -> Floats:
        return self.result_.high

    @property
    def spec(self) -> str:
        """Its name, with the keys that differ from their defaults."""
        defaults = inspect.signature(type(self)).parameters
        keys = self.get_params(deep=False)
        changed = {
            key: "fit" if isinstance(keys[key], Fit) else keys[key]
            for key in defaults
            if keys[key] != defaults[key].default
        }
        return str(Spec(self.name, changed))

    def summary(self) -> str:
        return self.result_.summary()

    def log_proba(self, data: Any) -> Floats:
        """For each row of ``Choices.values``, the log probability of one move with that value."""
        return self._forecast(as_choices(data, self.view))[0]

    def log_likelihood(self, data: Any) -> Floats:
        """For each decision, the log probability of the move that was made."""
        return self._forecast(as_choices(data, self.view))[1]

    def predict_proba(self, data: Any) -> Floats:
        """The probability of each option, ``(decisions, most options)``, padded with zeros."""
        choices = as_choices(data, self.view)
        exists = np.arange(choices.sizes.max(initial=0)) < choices.sizes[:, None]
        table = np.zeros(exists.shape)
        table[exists] = np.exp(self.log_proba(choices)) * choices.counts
        return table

    def predict(self, data: Any) -> Ints:
        """For each decision, the option that holds the likeliest move, as in ``Choices.chosen``."""
        choices = as_choices(data, self.view)
        decision = np.arange(len(choices)).repeat(choices.sizes)
        firsts = choices.starts[:-1]
        likeliest: Ints = np.lexsort((-self.log_proba(choices), decision))[firsts] - firsts
        return likeliest

    def score(self, data: Any, y: None = None) -> float:
        """The mean log probability of the moves made, forced ones aside."""
        choices = as_choices(data, self.view)
        if not choices.is_free.any():
            raise InputError("there is no decision to score: every move was forced")
        return float(self.log_likelihood(choices)[choices.is_free].mean())

    def rows(self, players: Sequence[str]) -> Floats:
        """The best guess at these players' rows over one another: the prior where unknown."""
        return (self._result if self._parts else no_fit()).rows(players)

    def sample(self, players: Sequence[str], count: int, rng: np.random.Generator) -> PlayerModels:
        """Draws of how these players choose, which show the estimate's doubt."""
        return (self._result if self._parts else no_fit()).sample(players, count, rng)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        """In a notebook, a fitted estimator shows its matrix."""
        return {"text/html": self.result_._repr_html_()} if self._parts else {}

    def __sklearn_is_fitted__(self) -> bool:
        return bool(self._parts)

    def _forecast(self, choices: Choices) -> tuple[Floats, Floats]:
        """``log_proba`` and ``log_likelihood``. Looking ahead tells apart the moves of an option.

        A ``depth`` between 1 and 2 is a player who may be either.
        """
        by_option = self._log_proba(choices)
        by_decision = by_option[choices.taken]
        fit = self.result_
        depths = fit.trait("depth", fit.player_indices(choices.players)[choices.player], 1)
        deep = np.flatnonzero((depths > 1 + _NEGLIGIBLE) & choices.is_free)
        if not len(deep):
            return by_option, by_decision
        ahead, options = look_ahead(choices, deep, fit, int(np.ceil(depths.max())))
        further = self._log_proba(ahead)
        summed = np.full(len(by_option), -np.inf)
        np.logaddexp.at(summed, options, further + np.log(ahead.counts))
        share = np.zeros(len(choices))
        share[deep] = np.minimum(depths[deep] - 1, 1)
        by_decision[deep] = _mix(by_decision[deep], further[ahead.taken], share[deep])
        by_option = _mix(by_option, summed - np.log(choices.counts), share.repeat(choices.sizes))
        return by_option, by_decision

    def _log_proba(self, choices: Choices) -> Floats:
        """By the fitted rows and traits. Without a ``precision``, one is fitted for everyone."""
        fit = self.result_
        features = self._features(choices)
        known = fit.player_indices(features.players)[features.player]
        has_precision = "precision" in fit.traits
        precision = fit.trait("precision", known, 0 if has_precision else self._temperature)
        thetas = self._weights_in(features) * precision[:, None]
        return log_probabilities(features, thetas, fit.trait("slip", known, 0))

    def _weights_in(self, features: Choices) -> Floats:
        """The chooser's unit row over each decision's columns, 0 where unknown: ``(D, m)``."""
        fit = self.result_
        sources = fit.player_indices(features.players)[features.player]
        targets = np.append(fit.column_indices(features.columns), -1)[features.parties]
        return np.nan_to_num(fit.look_up(fit.pairs.weight, sources[:, None], targets))

    @property
    def _choices(self) -> Choices:
        """Everything seen so far."""
        self._parts[:] = [Choices.concatenate(self._parts)]
        return self._parts[0]

    @cached_property
    def _parts(self) -> list[Choices]:
        return []

    @cached_property
    def _result(self) -> Fit:
        with one_thread():
            return self._estimate(self._choices)

    @cached_property
    def _temperature(self) -> float:
        """The one precision under which the fitted rows best explain the data."""
        features = self._features(self._choices)
        if not len(features):
            return 0.0
        weights = self._weights_in(features).repeat(features.sizes, axis=0)
        utility = np.einsum("vm,vm->v", features.values, weights)
        utilities = features.with_columns(["utility"], utility[:, None])
        mode = maximise(Design.of(utilities), Prior.weak(typical_spreads(utilities)))
        return max(float(mode.theta[0]), 0.0)


def _mix(first: Floats, second: Floats, share: Floats) -> Floats:
    """Mix two sets of log probabilities, giving ``share`` to the second."""
    with np.errstate(divide="ignore"):
        mixed: Floats = np.logaddexp(first + np.log1p(-share), second + np.log(share))
    return mixed

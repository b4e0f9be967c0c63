"""What every estimator shares: scikit-learn's conventions, and what agents ask of a belief."""

import inspect
from collections.abc import Callable, Sequence
from functools import wraps
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar, cast

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from socialpref.base.arrays import Floats, Ints
from socialpref.base.errors import InputError, warn
from socialpref.base.locks import Lock
from socialpref.base.parallel import Workers
from socialpref.base.specs import Spec, build
from socialpref.files import PathLike
from socialpref.files.spelling import tidy
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.listing import View
from socialpref.inference.data.shards import Shards
from socialpref.inference.data.sources import as_choices, as_menus, as_shards
from socialpref.inference.estimators.combinations import check_combination, view_for
from socialpref.inference.fitting.fitting import Fitting
from socialpref.inference.model.model import Model
from socialpref.inference.model.terms import Term
from socialpref.inference.results.figures import PlayerModels
from socialpref.inference.results.fit import Fit
from socialpref.inference.solvers.moments import ByFunction

Method = TypeVar("Method", bound=Callable[..., Any])


def entry_point(method: Method) -> Method:
    """Let one thread in at a time, and take scikit-learn's ``X=`` for ``data=``."""

    @wraps(method)
    def guarded(self: "Estimator", *arguments: Any, **keys: Any) -> Any:
        if "X" in keys and "data" not in keys:
            keys["data"] = keys.pop("X")
        with self.__dict__.setdefault("_lock", Lock()):
            return method(self, *arguments, **keys)

    return cast(Method, guarded)


class Estimator(BaseEstimator):  # type: ignore[misc]
    """Learns rows from ``Choices``, ``Logs``, records, paths or a frame.

    A subclass is a dataclass whose fields are its keys. They are checked and converted when data
    arrive, and later changes to them take effect with the next data. ``partial_fit`` keeps the
    data, and leaves the work until a result is asked for.

    Attributes:
        name: Its name in specs.
        view: Whether options are valued from the ``full`` state, or from what the ``player`` saw.
            ``auto`` is the player's view in logs of the card games, and takes ``Choices`` as given.
    """

    name: ClassVar[str]
    view: View = "auto"

    if TYPE_CHECKING:

        def get_params(self, deep: bool = True) -> dict[str, Any]: ...

    def fit_row(self, choices: Choices) -> Any:
        """For an estimator of your own: one player's weight on each of ``choices.columns``, at any
        scale; or a tuple of those and their covariance, which gives intervals.
        """
        raise NotImplementedError(f"{type(self).__name__} must define fit_row")

    def terms(self) -> Sequence[Term]:
        """For a subclass: further terms of its model."""
        return ()

    def plan(self) -> Fitting:
        """For a subclass: turn the keys, already converted, into a model, a solver and stages."""
        return Fitting(Model(terms=(*self.terms(),)), ByFunction(self.fit_row))

    @entry_point
    def fit(
        self,
        data: Any,
        y: None = None,
        *,
        jobs: int | None = 1,
        scheduler: str | None = None,
        cache: PathLike | None = None,
    ) -> Self:
        """Forget everything, fit ``data``, and give the fit's warnings.

        The players are shared among ``jobs`` processes (None is every core, if the work is worth
        it), or over the Dask cluster at ``scheduler``. The result is the same. A ``cache``
        folder keeps the work on logs, so that the next fit does only what new games call for.
        """
        fitting = self.new_fitting()
        fitting.workers = Workers(jobs, scheduler)
        fitting.add(_as_data(data, fitting, fitting.workers, cache=cache))
        fit = fitting.estimate
        self._fitting = fitting
        if fit.skipped:
            warn(f"skipped {len(fit.skipped):,} of the records, first {fit.skipped[0]}")
        for message in fit.warnings:
            warn(message)
        return self

    @entry_point
    def partial_fit(
        self,
        data: Any,
        y: None = None,
        *,
        jobs: int | None = 1,
        scheduler: str | None = None,
        cache: PathLike | None = None,
    ) -> Self:
        """Add to what has been seen, such as one move from ``Choices.from_move``.

        The work waits until a result is asked for, and is then shared as in :meth:`fit`.
        """
        fitting = self._current()
        if fitting.keys != self.get_params():
            fitting, earlier = self.new_fitting(), fitting.parts
            for part in earlier:
                fitting.add(as_choices(part.whole(), fitting.view))
        workers = Workers(jobs, scheduler)
        fitting.add(_as_data(data, fitting, workers, cache=cache, after=fitting.parts))
        fitting.workers = workers
        self._fitting = fitting
        return self

    @property
    @entry_point
    def result_(self) -> Fit:
        return self.fitting_.result

    @property
    @entry_point
    def estimate_(self) -> Fit:
        """The result without its findings, which take as long again."""
        return self.fitting_.estimate

    @property
    def fitting_(self) -> Fitting:
        """The fit in progress, with its data, its model and its tests of names."""
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"this {type(self).__name__} has not been fitted yet")
        return self._fitting

    @property
    def players_(self) -> list[str]:
        return list(self.estimate_.players)

    @property
    def orientation_(self) -> Floats:
        """Rows of unit length, in the order of ``players_``. NaN is unknown."""
        return self.estimate_.matrix

    @property
    def low_(self) -> Floats:
        """The lower end of each weight's 95% interval."""
        return self.estimate_.low

    @property
    def high_(self) -> Floats:
        return self.estimate_.high

    @property
    def spec(self) -> str:
        """Its name, with the keys that differ from their defaults."""
        defaults = inspect.signature(type(self)).parameters
        keys = self._converted().get_params(deep=False)
        changed = {
            key: "fit" if isinstance(keys[key], Fit) else keys[key]
            for key in defaults
            if keys[key] != defaults[key].default
        }
        return str(Spec(self.name, changed))

    def summary(self) -> str:
        return self.result_.summary()

    @entry_point
    def log_proba(self, data: Any) -> Floats:
        """For each row of ``Choices.values``, the log probability of one move with that value."""
        fitting = self.fitting_
        return fitting.forecast(as_choices(data, fitting.view)).by_option

    @entry_point
    def log_likelihood(self, data: Any) -> Floats:
        """For each decision, the log probability of the move that was made."""
        fitting = self.fitting_
        return fitting.forecast(as_choices(data, fitting.view)).by_decision

    @entry_point
    def predict_proba(self, data: Any) -> Floats:
        """The probability of each option, ``(decisions, most options)``, padded with zeros.

        A table needs no answers, and a broken decision of it gets a row of NaN.
        """
        choices, is_sound = as_menus(data, self.fitting_.view)
        exists = np.arange(choices.sizes.max(initial=0)) < choices.sizes[:, None]
        table = np.full((len(is_sound), exists.shape[1]), np.nan)
        chances = np.zeros(exists.shape)
        chances[exists] = np.exp(self.log_proba(choices)) * choices.counts
        table[is_sound] = chances
        return table

    @entry_point
    def predict(self, data: Any) -> Ints:
        """For each decision, the option that holds the likeliest move, as in ``Choices.chosen``.

        A table needs no answers, and a broken decision of it gets -1.
        """
        choices, is_sound = as_menus(data, self.fitting_.view)
        decision, firsts = np.arange(len(choices)).repeat(choices.sizes), choices.starts[:-1]
        likeliest = np.full(len(is_sound), -1)
        likeliest[is_sound] = np.lexsort((-self.log_proba(choices), decision))[firsts] - firsts
        return likeliest

    @entry_point
    def score(self, data: Any, y: None = None) -> float:
        """The mean log probability of the moves made, forced ones aside."""
        choices = as_choices(data, self.fitting_.view)
        if not choices.is_free.any():
            raise InputError("there is no decision to score: every move was forced")
        return float(self.log_likelihood(choices)[choices.is_free].mean())

    @entry_point
    def rows(self, players: Sequence[str]) -> Floats:
        """The best guess at these players' rows over one another: the prior where unknown."""
        return self._current().rows([tidy(str(name)) for name in players])

    @entry_point
    def sample(self, players: Sequence[str], count: int, rng: np.random.Generator) -> PlayerModels:
        """Draws of how these players choose, which show the estimate's uncertainty."""
        return self._current().sample([tidy(str(name)) for name in players], count, rng)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        """In a notebook, a fitted estimator shows its matrix."""
        return {"text/html": self.result_._repr_html_()} if self.__sklearn_is_fitted__() else {}

    def __sklearn_is_fitted__(self) -> bool:
        return "_fitting" in vars(self)

    def new_fitting(self) -> Fitting:
        """Start a fit of no data yet. Raises ``SpecError`` for a bad key."""
        converted = self._converted()
        fitting = converted.plan()
        keys = {**converted.get_params(deep=False), "fits_curves": fitting.solver.fits_curves}
        check_combination(self.name, keys)
        fitting.spec, fitting.keys = self.spec, self.get_params()
        if fitting.view == "auto":
            fitting.view = view_for(keys)
        return fitting

    def _current(self) -> Fitting:
        return self._fitting if self.__sklearn_is_fitted__() else self.new_fitting()

    def _converted(self) -> Self:
        return build(type(self), Spec(self.name, self.get_params(deep=False)))


def _as_data(data: Any, fitting: Fitting, workers: Workers, **keys: Any) -> Shards:
    keys |= workers._asdict()
    return as_shards(data, fitting.view, measures=fitting.needs_measures, **keys)

"""From a spec to an estimator."""

from typing import Any

from socialpref.base.errors import SpecError, quote
from socialpref.base.specs import Registry, Spec, build
from socialpref.inference.estimators.estimator import Estimator

ESTIMATORS: Registry[type[Estimator]] = Registry(
    "estimator",
    {
        "bayes": "socialpref.inference.estimators.bayes:Bayes",
        "delta": "socialpref.inference.estimators.delta:Delta",
        "logit": "socialpref.inference.estimators.logit:ConditionalLogit",
        "mixture": "socialpref.inference.estimators.mixture:Mixture",
        "pairwise": "socialpref.inference.estimators.pairwise:Pairwise",
        "ridge": "socialpref.inference.estimators.ridge:Ridge",
        "sides": "socialpref.inference.estimators.sides:Sides",
        "teams": "socialpref.inference.estimators.teams:Teams",
    },
)


def make_estimator(estimator: str | Spec | Estimator = "logit", /, **keys: Any) -> Estimator:
    """Make an estimator from a spec such as ``"bayes:drift=auto"``.

    Keyword arguments add to the spec's keys. An ``Estimator`` without any is returned as it is.
    """
    if isinstance(estimator, Estimator):
        keys = estimator.get_params(deep=False) | keys if keys else {}
        made = build(type(estimator), Spec(estimator.name, keys)) if keys else estimator
    elif isinstance(estimator, str | Spec):
        spec = Spec.parse(estimator) if isinstance(estimator, str) else estimator
        made = build(ESTIMATORS.load(spec.name), Spec(spec.name, {**spec.options, **keys}))
    else:
        raise SpecError(f"expected an estimator or its spec, not {quote(estimator)}")
    made.new_fitting()
    return made

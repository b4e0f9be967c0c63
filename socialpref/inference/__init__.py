"""From the choices that players made to the rows that explain them."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from socialpref.inference.choices import Choices
    from socialpref.inference.delta import Delta
    from socialpref.inference.estimator import Estimator
    from socialpref.inference.fit import Fit, PlayerModels
    from socialpref.inference.fit_file import load_fit
    from socialpref.inference.logit import ConditionalLogit
    from socialpref.inference.registry import make_estimator

__all__ = [
    "Choices",
    "ConditionalLogit",
    "Delta",
    "Estimator",
    "Fit",
    "PlayerModels",
    "load_fit",
    "make_estimator",
]

_HOMES = {
    "Choices": "choices",
    "ConditionalLogit": "logit",
    "Delta": "delta",
    "Estimator": "estimator",
    "Fit": "fit",
    "PlayerModels": "fit",
    "load_fit": "fit_file",
    "make_estimator": "registry",
}


def __getattr__(name: str) -> object:
    """Import on first use, so that a worker or an agent with a saved fit loads no scikit-learn."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

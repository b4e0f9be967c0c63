"""From the choices that players made to the rows that explain them."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from socialpref.inference.bayes import Bayes
    from socialpref.inference.choices import Choices
    from socialpref.inference.collusion import PairRanking, rank_pairs
    from socialpref.inference.delta import Delta
    from socialpref.inference.estimator import Estimator
    from socialpref.inference.fit import Fit, PlayerModels
    from socialpref.inference.fit_file import load_fit
    from socialpref.inference.from_tables import read_choices
    from socialpref.inference.logit import ConditionalLogit
    from socialpref.inference.mixture import Mixture
    from socialpref.inference.pairwise import Pairwise
    from socialpref.inference.registry import make_estimator
    from socialpref.inference.ridge import Ridge
    from socialpref.inference.slider import SliderScore, score_slider
    from socialpref.inference.spectrum import place_on_spectrum
    from socialpref.inference.teams import Teams

__all__ = [
    "Bayes",
    "Choices",
    "ConditionalLogit",
    "Delta",
    "Estimator",
    "Fit",
    "Mixture",
    "PairRanking",
    "Pairwise",
    "PlayerModels",
    "Ridge",
    "SliderScore",
    "Teams",
    "load_fit",
    "make_estimator",
    "place_on_spectrum",
    "rank_pairs",
    "read_choices",
    "score_slider",
]

_HOMES = {
    "Bayes": "bayes",
    "Choices": "choices",
    "ConditionalLogit": "logit",
    "Delta": "delta",
    "Estimator": "estimator",
    "Fit": "fit",
    "Mixture": "mixture",
    "PairRanking": "collusion",
    "Pairwise": "pairwise",
    "PlayerModels": "fit",
    "Ridge": "ridge",
    "SliderScore": "slider",
    "Teams": "teams",
    "load_fit": "fit_file",
    "make_estimator": "registry",
    "place_on_spectrum": "spectrum",
    "rank_pairs": "collusion",
    "read_choices": "from_tables",
    "score_slider": "slider",
}


def __getattr__(name: str) -> object:
    """Import on first use, so that a worker or an agent with a saved fit loads no scikit-learn."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

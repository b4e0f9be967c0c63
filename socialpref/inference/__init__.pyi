from .analyses.collusion import rank_pairs as rank_pairs
from .analyses.groups import group_bias as group_bias
from .analyses.power import check_design as check_design
from .data.choices import Choices as Choices
from .data.from_tables import read_choices as read_choices
from .estimators.bayes import Bayes as Bayes
from .estimators.delta import Delta as Delta
from .estimators.estimator import Estimator as Estimator
from .estimators.logit import ConditionalLogit as ConditionalLogit
from .estimators.mixture import Mixture as Mixture
from .estimators.pairwise import Pairwise as Pairwise
from .estimators.registry import make_estimator as make_estimator
from .estimators.ridge import Ridge as Ridge
from .estimators.sides import Sides as Sides
from .estimators.teams import Teams as Teams
from .model.terms import Term as Term
from .results.figures import PlayerModels as PlayerModels
from .results.fit import Fit as Fit, load_fit as load_fit
from .results.groups import GroupBias as GroupBias
from .results.pair_ranking import PairRanking as PairRanking
from .results.sides import GameSides as GameSides
from .results.slider import SliderScore as SliderScore, score_slider as score_slider
from .results.spectrum import place_on_spectrum as place_on_spectrum

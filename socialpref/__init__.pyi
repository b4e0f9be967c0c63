from .agents import Agent as Agent, make_agent as make_agent
from .arena import play as play
from .base.errors import InputError as InputError, SocialprefWarning as SocialprefWarning
from .comparison import compare as compare
from .inference import Choices as Choices, make_estimator as make_estimator
from .logs import GameRecord as GameRecord, read_logs as read_logs, write_logs as write_logs
from .rules import (
    Game as Game,
    State as State,
    check_game as check_game,
    make_game as make_game,
    with_evaluation as with_evaluation,
)

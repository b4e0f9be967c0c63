"""Players in both directions."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
import pyspiel

from socialpref.agents import Agent, make_agent
from socialpref.base.errors import InputError, SpecError
from socialpref.base.specs import check_range
from socialpref.openspiel.game import OpenSpielGame
from socialpref.openspiel.rules import SEEDS, resample
from socialpref.rules.game import Game
from socialpref.rules.sealed import SealedMoves, without_sealed_moves
from socialpref.rules.state import State
from socialpref.search.result import SearchResult

_MAX_SIMULATIONS = 10**9
_TREE_MIB = 1024


@dataclass(kw_only=True, eq=False)
class OpenSpielAgent(Agent):
    """One of OpenSpiel's bots, for ``openspiel`` games.

    Attributes:
        bot: ``auto`` is ``ismcts`` where something is hidden, and otherwise ``mcts``. From Python,
            any ``function(pyspiel_game, seat, seed)`` that makes a bot.
        simulations: For each move of ``mcts`` and ``ismcts``.
        exploration: Their UCT constant, for returns between -1 and 1; it is scaled to the game's.
    """

    bot: Literal["auto", "mcts", "ismcts", "random"] | Callable[[Any, int, int], Any] = "auto"
    simulations: int = 1000
    exploration: float = 2.0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("simulations", self.simulations, 2, _MAX_SIMULATIONS)
        check_range("exploration", self.exploration, 0)

    def choose(self, state: State) -> str:
        self._take_turn(state)
        position = State._wrap(self._game, state._words)
        if self._game.simultaneous:
            position = without_sealed_moves(position, int(self.rng.integers(SEEDS)))
        action = self._bot.step(self._game.unwrap(position).clone())
        return self._game.moves_by_action(position).get(action, f"action {action}")

    def observe(self, state: State, move: str) -> None:
        if state.mover != self.seating.seat:
            position = State._wrap(self._game, state._words)
            native, action = self._game.unwrap(position).clone(), self._game.action(position, move)
            self._bot.inform_action(native, native.current_player(), action)

    def _prepare(self, game: Game) -> None:
        while hasattr(game, "base"):  # The bots have no use for a user's evaluation.
            game = game.base
        if not isinstance(game, OpenSpielGame):
            raise SpecError(f"OpenSpiel's bots play only openspiel:game=NAME, not {game}")
        if self.bot == "mcts" and game.hidden:
            raise SpecError(f"bot=mcts would see what {game} hides from the player: use bot=ismcts")
        self._game = game

    def _begin(self) -> None:
        native, seat, seed = self._game.native, self.seating.seat, int(self.rng.integers(SEEDS))
        exploration = self.exploration * (native.max_utility() - native.min_utility()) / 2
        if callable(self.bot):
            self._bot = self.bot(native, seat, seed)
        elif self.bot == "random":
            self._bot = pyspiel.make_uniform_random_bot(seat, seed)
        elif self.bot == "ismcts" or self._game.hidden:
            self._bot = _ismcts(self._game, exploration, self.simulations, seed)
        else:
            evaluator = pyspiel.RandomRolloutEvaluator(1, seed)
            self._bot = pyspiel.MCTSBot(
                native, evaluator, exploration, self.simulations, _TREE_MIB, False, seed, False
            )

    def _search(self, state: State) -> SearchResult:
        move = self.choose(state)
        return SearchResult(move, state.play(move).scores())

    def __getstate__(self) -> dict[str, Any]:
        return {key: kept for key, kept in super().__getstate__().items() if key != "_bot"}


class AgentBot(pyspiel.Bot):  # type: ignore[misc]
    """One of our agents as a ``pyspiel.Bot``. It learns from ``inform_action``, if that is called.

    Where players move at once, it learns from each state's history instead.

    Args:
        game: A ``pyspiel.Game``, or an ``OpenSpielGame`` to choose its options.
        agent: An agent or its spec.
    """

    def __init__(self, game: Any, seat: int, agent: Any, seed: int = 0) -> None:
        super().__init__()
        self.game = game if isinstance(game, OpenSpielGame) else OpenSpielGame(game)
        self.agent = make_agent(agent)
        self._seat, self._rng = seat, np.random.default_rng(seed)
        self.restart()

    def player_id(self) -> int:
        return self._seat

    def restart(self) -> None:
        self._sealed, self._moves_read = SealedMoves(), 0
        self.agent.begin(self.game, self._seat, seed=int(self._rng.integers(SEEDS)))

    def restart_at(self, state: Any) -> None:
        self.restart()

    def inform_action(self, state: Any, player_id: int, action: int) -> None:
        if self.game.simultaneous:
            return
        position = self.game.wrap(state)
        moves = self.game.moves_by_action(position)
        if action not in moves:
            raise InputError(f"action {action} is not legal: pass the state from before it")
        self.agent.observe(position, moves[action])

    def step(self, state: Any) -> int:
        if self.game.simultaneous:
            position = self._catch_up(state)
            return self.game.action(position, self.agent.choose(position))
        position = self.game.wrap(state)
        move = self.agent.choose(position)
        self.agent.observe(position, move)
        return self.game.action(position, move)

    def _catch_up(self, native: Any) -> State:
        """Tell the agent of the stages that are over, and return its turn in this one."""
        position, made = self.game._replay(native)  # noqa: SLF001 (its own game)
        for each in made[self._moves_read :]:
            for revealed in self._sealed.reveal(*each):
                self.agent.observe(*revealed)
        self._moves_read = len(made)
        while native.is_simultaneous_node() and 0 <= position.mover < self._seat:
            position = position.play(position.moves()[0])
        return without_sealed_moves(position, len(made))


def _ismcts(game: OpenSpielGame, exploration: float, simulations: int, seed: int) -> Any:
    """The bot in Python, because the one in C++ seeds its samples from the clock."""
    from open_spiel.python.algorithms import ismcts, mcts

    draws, rng = np.random.RandomState(seed), np.random.default_rng(seed)
    evaluator = mcts.RandomRolloutEvaluator(random_state=draws)
    most_visited = ismcts.ISMCTSFinalPolicyType.MAX_VISIT_COUNT
    bot = ismcts.ISMCTSBot(
        game.native,
        evaluator,
        exploration,
        simulations,
        random_state=draws,
        final_policy_type=most_visited,
    )

    def resample_stage(native: Any, seat: int) -> Any:
        return game.unwrap(game.wrap(native).sample_hidden(seat, int(rng.integers(SEEDS))))

    bot.set_resampler(resample_stage if game.simultaneous else partial(resample, rng=rng))
    return bot

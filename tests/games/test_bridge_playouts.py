import numpy as np
import pytest

import socialpref as sp
from socialpref.games.cards import layout
from socialpref.games.cards.playouts import draw_table


def tricks(state):
    return np.array([int(at).bit_count() // 4 for at in state.words[layout.TAKEN :][:4]])


def played_out(state, draws):
    """The mean of the two horizons, by the game's own moves."""
    after_trick = None
    while True:
        words = state.words
        place = int(words[layout.TABLE]).bit_count()
        if after_trick is None and not place:
            after_trick = tricks(state)
        if state.is_over:
            share = (state.game.hand_size - after_trick.sum()) / 4
            return (after_trick + share + tricks(state)) / 2
        moves, left = state.moves(), int(words[layout.HANDS + state.mover]).bit_count()
        state = state.play(moves[int(draws[left - 1, place]) * len(moves) >> 16])


@pytest.mark.parametrize(("cards", "playouts"), [(13, 1), (3, 33)])
def test_play_outs_in_lanes_are_those_made_one_by_one(cards, playouts):
    game, rng = sp.make_game(f"bridge:cards={cards},playouts={playouts}"), np.random.default_rng(0)
    table = draw_table(playouts).view(np.uint16).reshape(playouts, -1, 4)
    for seed in range(6):
        state = game.start(seed=seed)
        while not state.is_over:
            expected = np.mean([played_out(state, draws) for draws in table], axis=0)
            assert state.scores() == pytest.approx(expected)
            state = state.play(state.random_move(rng))

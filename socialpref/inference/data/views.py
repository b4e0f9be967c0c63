"""Valuing moves from what their player could see, so that bad luck does not read as spite."""

from dataclasses import replace

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.inference.data.choices import Choices, starts_of
from socialpref.inference.data.option_kernels import tally
from socialpref.inference.data.soundness import states_to_search
from socialpref.rules import calls
from socialpref.rules.jit import kernel
from socialpref.rules.kernels import Kernels
from socialpref.rules.primitives import mix

SAMPLES = 16


def as_seen(choices: Choices) -> Choices:
    """The same decisions, each value being a mean over states that the mover cannot tell apart."""
    width = choices.values.shape[1]
    values, counts = [choices.values[:0]], [choices.counts[:0]]
    chosen, before = choices.chosen.copy(), choices.before.copy()
    for decision, state in enumerate(states_to_search(choices, range(len(choices)), "view=player")):
        game, listed = state.game, slice(*choices.starts[decision : decision + 2])
        if not game.hidden:
            values.append(choices.values[listed])
            counts.append(choices.counts[listed])
            continue
        most = game.max_branching
        room = np.empty((2, most), dtype=np.int64), np.zeros((3, most + 1, game.width))
        out = np.zeros((most, width)), np.zeros(most), before[decision]
        with game.running():
            size, chosen[decision] = _average_options(
                game.kernels, state.words, choices.code[decision], game.new_states(2), room, out
            )
        values.append(out[0][:size].copy())
        counts.append(out[1][:size].copy())
    return replace(
        choices,
        starts=starts_of([len(some) for some in counts[1:]]),
        values=np.concatenate(values),
        counts=np.concatenate(counts),
        chosen=chosen,
        before=before,
        view="player",
    )


@kernel
def _average_options(
    game: Kernels,
    state: Ints,
    code: int,
    spare: Ints,
    room: tuple[Ints, Floats],
    out: tuple[Floats, Floats, Floats],
) -> tuple[int, int]:
    """Write one decision's ``values``, ``counts`` and ``before``. Returns its size and choice.

    ``room`` has two lists of moves, and three zeroed tables of scores with a row to spare.
    """
    legal, found = room[0][0], room[0][1]
    scores, sums, samples = room[1][0], room[1][1], room[1][2]
    values, counts, before = out
    seat, count = calls.mover(game, state), calls.moves(game, state, legal)
    for sample in range(SAMPLES):
        calls.sample_hidden(game, state, seat, mix(count, sample) & (2**62 - 1), spare[0])
        listed = calls.options(game, spare[0], found, scores, spare[1])
        calls.evaluate(game, spare[0], scores[listed])
        for option in range(listed + 1):
            row = count if option == listed else -1
            for move in range(count):
                if option < listed and legal[move] == found[option]:
                    row = move
            for column in range(game.players if row >= 0 else 0):
                sums[row, column] += scores[option, column]
                samples[row, column] += 1
    end = taken = 0
    for move in range(count + 1):
        for column in range(game.players):
            sums[move, column] /= max(samples[move, column], 1.0)
            before[column] = sums[move, column]  # The last row is the state's own.
        if move < count:
            row = tally(sums[move], game.players, values, counts, 0, end, 0)
            end = max(end, row + 1)
            taken = row if legal[move] == code else taken
    return end, taken

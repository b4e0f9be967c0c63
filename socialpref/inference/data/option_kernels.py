"""Kernels that list a position's options, storing each distinct value once."""

from typing import NamedTuple

from socialpref.base.arrays import Floats, Ints
from socialpref.rules import calls
from socialpref.rules.jit import helper, kernel
from socialpref.rules.kernels import Kernels
from socialpref.rules.primitives import mix

_ROUNDING = 1e-12


class Scratch(NamedTuple):
    """Two lists of moves; tables of scores with a row to spare; two states; one state's measures
    of pairs; and one variant.
    """

    moves: Ints
    scores: Floats
    states: Ints
    pair_measures: Floats
    variant: Floats


class Listing(NamedTuple):
    """As in ``Decisions`` and ``Context``. A variant is its option's number, then its controls,
    then which move of the game's repertoire it is, then anything further.

    ``sizes`` and ``chosen`` have a column for options and one for variants.
    """

    values: Floats
    counts: Floats
    variants: Floats
    variant_counts: Floats
    sizes: Ints
    chosen: Ints
    before: Floats
    measures: Floats


@kernel
def list_options(
    game: Kernels,
    states: Ints,
    codes: Ints,
    samples: int,
    repertoire: Ints,
    further: Floats,
    scratch: Scratch,
    out: Listing,
) -> int:
    """List the options of each state, in which move ``codes[d]`` was made.

    ``further`` has a row for each move in turn, unless it has no columns. Returns their number.
    """
    found, scores, variant = scratch.moves[0], scratch.scores[0], scratch.variant
    end = last = listed = 0
    for decision in range(len(states)):
        state = states[decision]
        _measure(game, state, scratch.pair_measures, out.measures[decision])
        if samples:
            count = _average_options(game, state, samples, scratch, out.before[decision])
        else:
            calls.evaluate(game, state, out.before[decision])
            count = calls.options(game, state, found, scores, scratch.states[0])
        start, option, first, kind = end, end, last, last
        for move in range(count):
            option = tally(scores[move], game.players, out.values, out.counts, start, end, option)
            variant[0] = option - start
            calls.controls(game, state, found[move], variant[1:])
            for column in range(len(repertoire)):
                variant[1 + game.control_count + column] = found[move] == repertoire[column]
            for column in range(further.shape[1]):
                variant[len(variant) - further.shape[1] + column] = further[listed + move, column]
            kind = tally(variant, len(variant), out.variants, out.variant_counts, first, last, kind)
            end, last = max(end, option + 1), max(last, kind + 1)
            if found[move] == codes[decision]:
                out.chosen[decision, 0], out.chosen[decision, 1] = option - start, kind - first
        out.sizes[decision, 0], out.sizes[decision, 1] = end - start, last - first
        listed += count
    return listed


@kernel
def list_measures(
    game: Kernels, states: Ints, samples: int, scratch: Scratch, after: Floats, before: Floats
) -> int:
    """Add every measure of every seat after each move in turn, and before, into zeroed arrays.

    With ``samples``, each is a mean over the same states as an option's scores. Returns how many
    moves there were.
    """
    legal, found = scratch.moves[0], scratch.moves[1]
    sample, child, measures = scratch.states[0], scratch.states[1], scratch.variant
    kinds, listed = len(measures) // game.players, 0
    for decision in range(len(states)):
        state = states[decision]
        count = calls.moves(game, state, legal)
        for move in range(count + 1):  # The last is the state's own.
            sums, seen = after[listed + move] if move < count else before[decision], 0
            for index in range(max(samples, 1)):
                if samples:
                    calls.sample_hidden(
                        game, state, calls.mover(game, state), _seed(count, index), sample
                    )
                start = sample if samples else state
                if move < count:
                    if samples and not _is_legal(game, sample, legal[move], found):
                        continue
                    calls.play(game, start, legal[move], child)
                calls.measures(game, child if move < count else start, kinds, measures)
                seen += 1
                for cell in range(len(measures)):
                    sums[cell] += (measures[cell] - sums[cell]) / seen
        listed += count
    return listed


@helper
def _is_legal(game: Kernels, state: Ints, move: int, found: Ints) -> bool:
    is_legal = False
    for index in range(calls.moves(game, state, found)):
        is_legal |= found[index] == move
    return is_legal


@helper
def _seed(moves: int, sample: int) -> int:
    seed: int = mix(moves, sample) & (2**62 - 1)
    return seed


@helper
def _measure(game: Kernels, state: Ints, of_pairs: Floats, measures: Floats) -> None:
    """Write the cheap measures of each seat, and then how each stands to the mover."""
    of_seats, mover = len(measures) - len(of_pairs), calls.mover(game, state)
    calls.measures(game, state, of_seats, measures)
    calls.pair_measures(game, state, of_pairs)
    for measure in range(len(of_pairs)):
        for seat in range(game.players):
            measures[of_seats + measure, seat] = of_pairs[measure, mover, seat]


@helper
def _average_options(
    game: Kernels, state: Ints, samples: int, scratch: Scratch, before: Floats
) -> int:
    """As ``calls.options`` into ``scratch``, with means over what the mover cannot see."""
    legal, found, sample = scratch.moves[0], scratch.moves[1], scratch.states[0]
    sums, scores, seen = scratch.scores[0], scratch.scores[1], scratch.scores[2]
    seat, count = calls.mover(game, state), calls.moves(game, state, legal)
    for move in range(count + 1):  # The last row is the state's own.
        for column in range(game.players):
            sums[move, column] = seen[move, column] = 0
    for index in range(samples):
        calls.sample_hidden(game, state, seat, _seed(count, index), sample)
        listed = calls.options(game, sample, found, scores, scratch.states[1])
        calls.evaluate(game, sample, scores[listed])
        for option in range(listed + 1):
            row = count if option == listed else -1
            for move in range(count):
                if option < listed and legal[move] == found[option]:
                    row = move
            for column in range(game.players if row >= 0 else 0):
                sums[row, column] += scores[option, column]
                seen[row, column] += 1
    for move in range(count + 1):
        for column in range(game.players):
            sums[move, column] /= max(seen[move, column], 1.0)
            before[column] = sums[move, column]
    return count


@helper
def tally(
    value: Floats, width: int, values: Floats, counts: Floats, start: int, end: int, guess: int
) -> int:
    """Count ``value`` among ``values[start:end]``, or store it at ``end``. Returns its row."""
    if guess < end and equal(value, values[guess], width):
        counts[guess] += 1
        return guess
    for row in range(start, end):
        if equal(value, values[row], width):
            counts[row] += 1
            return row
    for column in range(width):
        values[end, column] = value[column]
    counts[end] = 1
    return end


@helper
def equal(first: Floats, second: Floats, width: int) -> bool:
    same = True
    for column in range(width):
        same &= first[column] == second[column]
    return same


@kernel
def measure_spreads(starts: Ints, values: Floats, spreads: Floats) -> None:
    """Write each decision's highest value of each column minus its lowest."""
    for decision in range(len(spreads)):
        options = values[starts[decision] : starts[decision + 1]]
        for column in range(values.shape[1]):
            low = high = options[0, column]
            for option in range(len(options)):
                value = options[option, column]
                low, high = value if value < low else low, value if value > high else high
            spreads[decision, column] = (high - low) * (high - low > _ROUNDING * abs(high))

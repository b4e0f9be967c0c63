"""Kernels that list a position's options, storing each distinct value once."""

from typing import NamedTuple

from socialpref.base.arrays import Floats, Ints
from socialpref.rules import calls
from socialpref.rules.jit import helper, inlined, kernel
from socialpref.rules.kernels import Kernels
from socialpref.rules.primitives import mix

TRUE_STATE = -1  # in place of the number of a sampled deal

_ROUNDING = 1e-12


class Scratch(NamedTuple):
    """Room for two lists of moves, a table of scores with a row to spare, two states, one state's
    measures of pairs, and one variant.
    """

    moves: Ints
    scores: Floats
    states: Ints
    pair_measures: Floats
    variant: Floats


class Listing(NamedTuple):
    """As in ``Choices`` and ``Context``. A variant is its option's number, then its controls,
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


class Sums(NamedTuple):
    """Outcomes added up over deals: ``after`` each move in turn, which was legal in ``counts`` of
    the deals, and ``before`` each state's moves.
    """

    after: Floats
    counts: Floats
    before: Floats


@kernel
def list_options(
    game: Kernels,
    states: Ints,
    codes: Ints,
    stakes: Floats,
    repertoire: Ints,
    known_scores: Floats,
    further: Floats,
    scratch: Scratch,
    out: Listing,
) -> int:
    """List the options of each state, in which move ``codes[d]`` was made.

    ``known_scores`` and ``further`` have a row for each move in turn, unless they have no columns.
    If the scores are known, so is ``out.before``. All these are divided by the ``stakes``. Returns
    how many moves there were.
    """
    found, latest_kind = scratch.moves[0], scratch.moves[1]
    scores, variant = scratch.scores, scratch.variant
    controls = variant[1:]
    end = last = listed = 0
    for decision in range(len(states)):
        state = states[decision]
        _measure(game, state, scratch.pair_measures, out.measures[decision])
        if known_scores.shape[1]:
            count, scores = calls.moves(game, state, found), known_scores[listed:]
        else:
            calls.evaluate(game, state, out.before[decision])
            count = calls.options(game, state, found, scores, scratch.states[0])
        if stakes[decision] != 1:
            _divide(scores[:count], stakes[decision])
            _divide(further[listed : listed + count], stakes[decision])
            _divide(out.before[decision : decision + 1], stakes[decision])
        start, option, first = end, end, last
        for move in range(count):
            option = tally(scores[move], game.players, out.values, out.counts, start, end, option)
            variant[0] = option - start
            calls.controls(game, state, found[move], controls)
            for column in range(len(repertoire)):
                variant[1 + game.control_count + column] = found[move] == repertoire[column]
            for column in range(further.shape[1]):
                variant[len(variant) - further.shape[1] + column] = further[listed + move, column]
            # A new option has no variants to search, and an old one's latest is the likeliest.
            since, kind = (last, last) if option == end else (first, latest_kind[option - start])
            kind = tally(variant, len(variant), out.variants, out.variant_counts, since, last, kind)
            latest_kind[option - start] = kind
            end, last = max(end, option + 1), max(last, kind + 1)
            if found[move] == codes[decision]:
                out.chosen[decision, 0], out.chosen[decision, 1] = option - start, kind - first
        out.sizes[decision, 0], out.sizes[decision, 1] = end - start, last - first
        listed += count
    return listed


@kernel
def add_outcomes(
    game: Kernels, states: Ints, deal: int, measures: int, scratch: Scratch, sums: Sums
) -> int:
    """Add every seat's measures in one sampled deal of each state, or their scores if ``measures``
    is 0. Returns how many moves there were.
    """
    legal, found, child = scratch.moves[0], scratch.moves[1], scratch.states[1]
    scores, outcome, listed = scratch.scores, scratch.variant, 0
    for decision in range(len(states)):
        state = sample = states[decision]
        count = calls.moves(game, state, legal)
        if deal != TRUE_STATE:
            sample = scratch.states[0]
            calls.sample_hidden(game, state, calls.mover(game, state), _seed(count, deal), sample)
        if measures:
            offered = calls.moves(game, sample, found)
            calls.measures(game, sample, measures, outcome)
        else:
            offered = calls.options(game, sample, found, scores, child)
            outcome = scores[offered]
            calls.evaluate(game, sample, outcome)
        _add(outcome, sums.before[decision])
        for option in range(offered):
            move = _index_of(found[option], legal, count, option)
            if move < 0:
                continue
            if measures:
                calls.play(game, sample, found[option], child)
                calls.measures(game, child, measures, outcome)
            _add(outcome if measures else scores[option], sums.after[listed + move])
            sums.counts[listed + move] += 1
        listed += count
    return listed


@helper
def _add(outcome: Floats, sums: Floats) -> None:
    for cell in range(len(sums)):
        sums[cell] += outcome[cell]


@helper
def _divide(rows: Floats, divisor: float) -> None:
    for row in range(len(rows)):
        for column in range(rows.shape[1]):
            rows[row, column] /= divisor


@helper
def _index_of(move: int, legal: Ints, count: int, guess: int) -> int:
    """Find a sample's move among the true state's, or return -1."""
    if guess < count and legal[guess] == move:
        return guess
    for index in range(count):
        if legal[index] == move:
            return index
    return -1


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


@inlined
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
    for column in range(width):  # noqa: SIM110 (numba has no generator expressions)
        if first[column] != second[column]:
            return False
    return True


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

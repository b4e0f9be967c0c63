"""How each player treats everyone."""

from functools import partial

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.parallel import shared_map
from socialpref.inference.data.choices import Choices
from socialpref.inference.model.batches import player_batches
from socialpref.inference.model.model import Model
from socialpref.inference.model.units import TypicalSpreads
from socialpref.inference.results.findings import Stance
from socialpref.inference.solvers.mode import Newton

_BATCH = 50_000  # decisions


def stances(choices: Choices, model: Model) -> dict[str, Stance]:
    """Estimate each player's weight on rivals in general.

    Returns nothing for constant-sum games, where it is not identified.
    """
    if choices.constant_sum:
        return {}
    controls = model.controls if choices.is_table else Model().controls
    anonymous = Model(controls=controls, grouping="anonymous", slip="auto")
    batches, spreads = player_batches(choices.by_player(), _BATCH), TypicalSpreads()
    scores = choices.replace(context=None, sources=(), skipped=())
    for first in range(0, len(choices), _BATCH):
        matrix = anonymous.matrix(scores[np.arange(first, min(first + _BATCH, len(choices)))])
        spreads.add(matrix, matrix.columns_sharing_a_unit)
    work = partial(_stances, anonymous, spreads.units())
    found = shared_map(work, (scores[batch] for batch in batches), len(batches))
    return {name: stance for each in found for name, stance in each.items()}


def _stances(anonymous: Model, units: Floats, choices: Choices) -> dict[str, Stance]:
    estimates = Newton().solve(anonymous.matrix(choices).in_units(units), anonymous.prior)
    rows = {each.layout.player: each.row() for each in estimates if each.evidence[1]}
    return {name: Stance(*(float(part[1]) for part in row[:3])) for name, row in rows.items()}

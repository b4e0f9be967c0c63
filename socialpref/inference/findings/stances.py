"""How each player treats everyone."""

from socialpref.inference.data.choices import Choices
from socialpref.inference.model.model import Model
from socialpref.inference.results.findings import Stance
from socialpref.inference.solvers.mode import Newton


def stances(choices: Choices, model: Model) -> dict[str, Stance]:
    """None where scores have a constant sum, as gaining is then the same as holding back."""
    if choices.constant_sum:
        return {}
    controls = model.controls if choices.is_table else Model().controls
    anonymous = Model(controls=controls, grouping="anonymous", slip="auto")
    estimates = Newton().solve(anonymous.matrix(choices), anonymous.prior)
    rows = {each.layout.player: each.row() for each in estimates if each.evidence[1]}
    return {name: Stance(*(float(part[1]) for part in row[:3])) for name, row in rows.items()}

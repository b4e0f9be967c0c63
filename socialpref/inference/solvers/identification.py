"""What a design's options can tell apart, whatever is chosen."""

from dataclasses import replace

import numpy as np

from socialpref.base.arrays import Bools, Floats
from socialpref.base.errors import InputError
from socialpref.inference.data.choices import Choices
from socialpref.inference.model.design import MOST_DENSE, Design
from socialpref.inference.model.model import Model
from socialpref.inference.model.utilities import FAMILIES, Family
from socialpref.inference.results.assembly import Remedy
from socialpref.inference.solvers.newton import Optimum

_NULL = 1e-9  # an eigenvalue of the information, as a share of the largest
_INVOLVED = 1e-6


def unidentified(design: Design, mode: Optimum | None = None) -> Floats:
    """Find the combinations of tested coefficients that no choice depends on.

    Returns one in each row, in standard units. That which a constant sum hides is left out.
    """
    known = np.flatnonzero(design.evidence)
    if design.size > MOST_DENSE or len(known) < 2:
        return np.empty((0, len(design.targets)))
    centred = design.layout.in_row[known] & design.layout.centred

    def search(informations: Floats) -> Floats:
        information = design.gather_matrix(informations)[np.ix_(known, known)]
        information += np.outer(centred, centred) * information.trace() / len(known) ** 2
        sizes, directions = np.linalg.eigh(information)
        found = np.zeros((len(known), len(design.targets)))
        found[:, known] = directions.T
        return np.asarray(found[sizes <= _NULL * sizes[-1]])

    # At the mode, an option that is never taken can seem absent. At zero, none does.
    if mode and not design.matrix.curve and not len(none := search(mode.at.informations)):
        return none
    linear = replace(design, matrix=design.matrix.replace(curve=None))
    blind = search(linear.derivatives(np.zeros(design.size)).informations)
    if not (curve := design.matrix.curve):
        return blind
    is_unknown = involved(blind)
    is_unknown[: curve.size] |= is_unknown[0]  # Without σ, nothing else has a scale.
    return np.eye(len(is_unknown))[is_unknown]


def involved(blind: Floats) -> Bools:
    """Mark the coefficients that take part in any of some unidentified combinations."""
    return np.asarray((abs(blind) > _INVOLVED).any(axis=0))


def identifies(family: Family, choices: Choices) -> bool:
    """Whether all these decisions together test each of a family's parameters."""
    try:
        design = Design.of(Model(family, grouping="everyone").matrix(choices))
    except InputError:
        return False
    return bool(design.evidence.all() and not len(unidentified(design)))


def remedy(family: Family, choices: Choices) -> Remedy:
    """Find what would help where a family's parameters are unknown."""
    if identifies(family, choices):
        return Remedy(pooling_helps=True)
    able = tuple(name for name, each in FAMILIES.items() if identifies(each, choices))
    return Remedy(needs=family.needs, identified=able)

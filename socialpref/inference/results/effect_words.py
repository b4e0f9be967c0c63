"""How the size of an effect is put in words, in each of its units."""

from typing import NamedTuple

from socialpref.inference.results.findings import EffectUnit


class EffectWords(NamedTuple):
    """The wording of one unit.

    Attributes:
        label: The heading of a column or an axis.
        phrase: An effect within a sentence, with ``{}`` for its size.
        meaning: A sentence that defines the unit.
        largest: No real favour is larger, so a test that needs more can find nothing.
    """

    label: str
    phrase: str
    meaning: str
    largest: float


EFFECT_WORDS: dict[EffectUnit, EffectWords] = {
    "weight": EffectWords(
        "extra weight",
        "an extra weight of {}",
        "An extra weight is how much more, or less, a player cares for one rival's score than for "
        "any other's in the same situation. At +0.4, they would give up about 4 points of their "
        "own to gain that rival 10.",
        largest=2,  # The widest gap within a row of unit length.
    ),
    "log odds": EffectWords(
        "log odds",
        "an effect of {} in log odds",
        "No choice here costs the chooser anything, so effects are in log odds: at +0.7, a typical "
        "gain to this rival raises an option's odds twice as much as the same gain to another.",
        largest=5,  # Odds of 150 to 1.
    ),
}

"""The colours of the seats, in every picture of a game."""

# The first six are from Okabe and Ito's palette, which colour-blind readers can tell apart.
SEAT_COLOURS = (
    *("#e69f00", "#56b4e9", "#009e73", "#cc79a7", "#f0e442", "#e8794a"),
    *("#b7a5f0", "#bbbbbb", "#b5d96a", "#7fdccf"),
)

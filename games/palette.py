"""The colours of the seats, in every picture of a game."""

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
SEAT_COLOURS = ("#e69f00", "#56b4e9", "#009e73", "#cc79a7")

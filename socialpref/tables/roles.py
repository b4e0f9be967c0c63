"""The usual names of a choice table's columns."""

SELF, OTHER = "self", "other"
NAMING = ("player", "partner", "game")
ROLES = (*NAMING, "decision", "chosen", "choice", "available")
CIRCUMSTANCES = ("kind", "unkind")  # Numbers that utility families read, but nobody's payoff.
KNOWN = frozenset({*ROLES, *CIRCUMSTANCES, SELF, OTHER})
USUAL_PLAYERS = ("participant_code", "responseid")  # of oTree and Qualtrics

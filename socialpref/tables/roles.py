"""The usual names of a choice table's columns."""

SELF, OTHER = "self", "other"
NAMING = ("player", "partner", "game")
ROLES = (*NAMING, "decision", "chosen", "choice", "available")
CIRCUMSTANCES = ("kind", "unkind")  # Numbers that utility families read, but nobody's payoff.
VOTING = ("round", "candidates", "points")
KNOWN = frozenset({*ROLES, *CIRCUMSTANCES, SELF, OTHER})
EXPORTED_PLAYERS = ("participant_code", "responseid")  # These are oTree's and Qualtrics'.
_PEOPLE = ("subject", "subj", "participant", "person", "respondent")
_ENDINGS = ("id", "nr", "no", "num", "number", "code")
# The columns that stand for a missing ``player``: subject, SubjectID, worker_id and so on.
USUAL_PLAYERS = frozenset({*EXPORTED_PLAYERS, *_PEOPLE}) | {
    word + gap + ending
    for word in (*_PEOPLE, "player", "user", "worker")
    for gap in ("", "_")
    for ending in _ENDINGS
}

"""Where Chinese Checkers keeps things in its constants, its states and its move codes."""

from ..race import OWN_CONSTANTS, OWN_STATE

MAX_PLAYERS = 6
MAX_HOLES = 128
DIRECTIONS = 6
WIN_BONUS = 20

# A move's code is its first hole times MAX_HOLES, plus its last.
PASS = MAX_HOLES**2

# Constants. Sets of holes take two words each.
SCORES_HOPS, STAYS_IN_TARGET, BLOCKERS_COUNT = range(OWN_CONSTANTS, OWN_CONSTANTS + 3)
WORST_DISTANCE = BLOCKERS_COUNT + 1
TARGETS = WORST_DISTANCE + 1  # a set for each seat
NEIGHBOURS = TARGETS + 2 * MAX_PLAYERS  # a set for each hole
STEPS_TO_GO = NEIGHBOURS + 2 * MAX_HOLES  # for each seat, from each hole to its target's tip
TARGET_OF = STEPS_TO_GO + MAX_PLAYERS * MAX_HOLES  # for each hole: a seat, or NOBODY
# For each hole and direction: the hole hopped over times MAX_HOLES, plus the one landed in.
HOPS = TARGET_OF + MAX_HOLES
CONSTANTS = HOPS + MAX_HOLES * DIRECTIONS
NOWHERE = MAX_HOLES - 1  # No board has this hole, so no piece is ever there to hop over.

# A state.
OCCUPIED = OWN_STATE
PIECES = OCCUPIED + 2  # a set for each seat
DISTANCES = PIECES + 2 * MAX_PLAYERS  # for each seat, the steps that its pieces have left in all
STATE_SIZE = DISTANCES + MAX_PLAYERS

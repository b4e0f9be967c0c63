"""Where every trick game keeps things in its constants and its states.

A name in the plural that is followed by ``+ seat`` has a word for each seat. Sets of cards are
masks, as in ``deck.py``. A game's own slots start at ``OWN_CONSTANTS`` and ``OWN_STATE``.
"""

MAX_PLAYERS = 4
MAX_CARDS = 17  # in a hand
MAX_PLAYOUTS = 10_000
MAX_HANDS = 500  # in a game
DRAW_BITS = 16  # A word of DRAWS holds a random number for each card of a trick.

# Constants.
PLAYERS, CARDS, PLAYOUTS, TARGET = range(4)
OPENING = 4  # the card that must start a hand
GUARDED, BREAKERS = 5, 6  # GUARDED may not be led until one of BREAKERS has been played
BARRED_AT_FIRST = 7  # what may not be thrown on the first trick
OWN_CONSTANTS = 8
DRAWS = 16  # MAX_CARDS words for each play-out

# A state: first what changes with every card.
MOVER, LEADER = range(2)
TABLE, LED, GONE = range(2, 5)  # this trick's cards; all of its suit; all that have been played
HANDS, PLAYED, TAKEN, LACKS = range(5, 5 + 4 * MAX_PLAYERS, MAX_PLAYERS)  # LACKS: as all have seen
DECK = LACKS + MAX_PLAYERS  # the cards that could have been dealt
TRUMPS, HANDS_LEFT, HANDS_DONE, OWN_STATE = range(DECK + 1, DECK + 5)

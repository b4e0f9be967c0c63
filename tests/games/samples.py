"""One board of bridge, in both notations."""

PBN = """\
[Event "Club night"]
[Board "1"]
[West "Di"]
[North "Ann"]
[East "Ben"]
[South "Cy"]
[Deal "E:KQ2.T98.765.A432 543.AKQ.T982.765 JT9.765.AKQ.KQJT A876.J432.J43.98"]
[Declarer "W"]
[Contract "2CX"]
[Auction "N"]
Pass Pass 1D 2C
X AP
[Play "N"]
SA S2 S3 S9
H2 H8 HA H5
D3 D5 DT DQ
- - - CK
*
"""
LIN = (
    "pn|Cy,Di,Ann,Ben|st||md|3S543HAKQDT982C765,SJT9H765DAKQCKQJT,SA876HJ432DJ43C98,|sv|o|"
    "mb|p|mb|p|mb|1D|an|natural|mb|2C!|mb|d|mb|p|mb|p|mb|p|pg||pc|SA|pc|S2|pc|S3|pc|S9|pg||"
    "pc|H2|pc|H8|pc|HA|pc|H5|pg||pc|DT|pc|DQ|pc|D3|pc|D5|pg||pc|CK|mc|8|\n"
)

# One hand of poker, in three formats.
ACPC = "STATE:7:ccc/cr300fc/cr700f:AhKd|7c2d|QsQh/2c7dJh/3s:-300|400|-100:Ann|Bo|Cy\n"
PHH = """variant = "NT"
antes = [0, 0, 0]
blinds_or_straddles = [50, 100, 0]
min_bet = 100
starting_stacks = [10000, 10000, 10000]
actions = [
  "d dh p1 AhKd", "d dh p2 7c2d", "d dh p3 QsQh", # the deal
  "p3 cc", "p1 cc", "p2 cc",
  "d db 2c7dJh", "p1 cc", "p2 cbr 200 # a bet", "p3 f", "p1 cc",
  "d db 3s", "p1 cc", "p2 cbr 400", "p1 f",
]
players = ["Ann", "Bo", "Cy"]
"""
STARS = """PokerStars Hand #7: Hold'em No Limit ($50/$100 USD) - 2020/03/07 3:46:40 ET
Table 'Vesta' 6-max Seat #1 is the button
Seat 1: Cy ($10000 in chips)
Seat 3: Ann ($10000 in chips)
Seat 4: Bo ($10000 in chips)
Ann: posts small blind $50
Bo: posts big blind $100
*** HOLE CARDS ***
Dealt to Ann [Ah Kd]
Dealt to Bo [7c 2d]
Dealt to Cy [Qs Qh]
Cy: calls $100
Ann: calls $50
Bo: checks
*** FLOP *** [2c 7d Jh]
Ann: checks
Cy said, "Bo: folds"
Bo: bets $200
Cy: folds
Ann: calls $200
*** TURN *** [2c 7d Jh] [3s]
Ann: checks
Bo: bets $400
Ann: folds
Uncalled bet ($400) returned to Bo
Bo collected $700 from pot
*** SUMMARY ***
"""

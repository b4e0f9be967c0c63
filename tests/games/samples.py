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

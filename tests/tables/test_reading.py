import gzip
import io
import re
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

from socialpref import InputError
from socialpref.inference import read_choices
from socialpref.inference.data.sources import as_choices
from socialpref.tables import workbooks

CLEAN = """\
decision,player,chosen,self,other
1,Zoë,1,1450.5,20
1,Zoë,0,210,-720
2,Ben,0,0.25,3
2,Ben,0,7,8
2,Ben,1,9,10
"""
VALUES = [[1450.5, 20], [210, -720], [0.25, 3], [7, 8], [9, 10]]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
HEADER, *ROWS = CLEAN.splitlines(keepends=True)


def frame():
    return pd.read_csv(io.StringIO(CLEAN))


def saved(write):
    stream = io.BytesIO()
    write(stream)
    return stream.getvalue()


def marked(yes, no):
    return re.sub(r"(?<=[ën]),[01],", lambda cell: f",{yes if '1' in cell[0] else no},", CLEAN)


def assert_is_clean(choices):
    assert choices.values.tolist() == VALUES
    assert (choices.players, choices.columns) == (("Zoë", "Ben"), ("self", "other"))
    assert (choices.sizes.tolist(), choices.chosen.tolist()) == ([2, 3], [0, 2])
    assert not choices.skipped


RESPELLINGS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "spaces": CLEAN.replace(",", "   "),
    "decimal commas": GERMAN,
    "quoted decimal commas": re.sub(r"(\d+)\.(\d+)", r'"\1,\2"', CLEAN),
    "thousands points": GERMAN.replace("1450", "1.450"),
    "thousands spaces": GERMAN.replace("1450", "1\xa0450"),
    "thousands commas": CLEAN.replace("1450.5", '"1,450.5"'),
    "typeset minus": CLEAN.replace("-", "−"),
    "brackets for minus": CLEAN.replace("-720", "(720)"),
    "utf-8 with a mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "windows-1252": CLEAN.encode("cp1252"),
    "decomposed accent": CLEAN.replace("ë", "e\u0308", 1),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode()),
    "titles": 'Study 3; "pilot\nPlayer,all\n\n' + CLEAN,
    "excel's separator line": "sep=;\n" + GERMAN,
    "code fence": f"```csv\n{CLEAN}```\n",
    "empty rows": CLEAN.replace("\n2", "\n\n , ,,,\n  \n2") + ",,,,\n",
    "repeated header": "".join([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "padded capitals": " Decision , PLAYER,Chosen ,SELF, Other\n" + "".join(ROWS),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "a column of notes": CLEAN.replace("\n", ',"two\nlines"\n').replace('"two\nlines"', "note", 1),
    "rows apart": "".join([HEADER, ROWS[0], ROWS[2], ROWS[3], ROWS[1], ROWS[4]]),
    "numbering restarts for each player": CLEAN.replace("\n2,", "\n1,"),
    "ids with a point": CLEAN.replace("\n2,", "\n2.0,", 1),
    "yes and no": marked("Yes", "no"),
    "true and false": marked("TRUE", "FALSE"),
    "x and nothing": marked("x", ""),
    "pandas' index": frame().to_csv(),
    "xlsx": saved(lambda stream: frame().to_excel(stream, startrow=3, startcol=2, index=False)),
    "parquet": saved(frame().astype({"chosen": bool, "player": "category"}).to_parquet),
    "stata": saved(lambda stream: frame().to_stata(stream, version=118)),
    "old stata": saved(lambda stream: frame().to_stata(stream, version=114)),
}


@pytest.mark.parametrize("name", RESPELLINGS)
def test_a_respelling_reads_as_the_clean_file(read, name):
    assert_is_clean(read(RESPELLINGS[name]))


def test_a_frame_with_an_index_and_nullable_columns():
    assert_is_clean(read_choices(frame().convert_dtypes().set_index(["player", "decision"])))


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(RESPELLINGS["xlsx"])))
    assert_is_clean(read_choices("-"))


def test_a_workbook_is_read_from_the_sheet_that_holds_the_table(read):
    def write(stream):
        with pd.ExcelWriter(stream) as book:
            pd.DataFrame({"About": ["a study"]}).to_excel(book, sheet_name="Notes")
            frame().replace({0.25: "oops"}).to_excel(
                book, sheet_name="Data", startrow=2, index=False
            )

    (skipped,) = read(saved(write), "t.xlsx", skip_broken=True).skipped
    assert str(skipped).endswith("t.xlsx, row 6: 'self' is 'oops', not a finite number")


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("NaN", "'self' is 'NaN', not a finite number"),
        ("inf", "'self' is 'inf', not a finite number"),
        ("1_0", "'self' is '1_0', not a finite number"),
        ("", "'self' is empty"),
        ("7,5", "6 cells, but the header has 5"),
    ],
)
def test_a_broken_row_costs_its_decision_and_is_named_by_its_line(read, cell, cause):
    text = "A title\n\n" + CLEAN.replace("Zoë", '"Z\no"').replace(
        "\n2,Ben,0,7", f"\n\n2,Ben,0,{cell}"
    )
    choices = read(text, skip_broken=True)
    assert choices.values.tolist() == VALUES[:2]
    assert f"t.csv, line 10: {cause}" in str(*choices.skipped)
    with pytest.raises(InputError, match="line 10"):
        read(text, strict=True)


def test_a_decision_that_may_have_lost_a_row_is_not_used(read):
    more = "".join(f"{at},Cy,{int(k == 0)},{k},1\n" for at in (3, 4, 5) for k in range(3))
    choices = read(HEADER + more.replace("4,Cy,0,1", ",Cy,0,1"), skip_broken=True)
    assert choices.sizes.tolist() == [3, 3]
    assert len(choices.skipped) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        (HEADER, "no rows below the header"),
        (CLEAN.replace("chosen", "picked"), "no column 'chosen' among .*columns=..chosen"),
        (CLEAN.replace("decision", "nr"), "no column 'decision'"),
        (CLEAN.replace("other", "Self"), "two columns are called 'Self'"),
        (marked("1", "1"), "line 2: 2 of this decision's 2 options are chosen"),
        (marked("maybe", "0"), "line 2: 'chosen' is 'maybe'"),
        (CLEAN.replace("1,Zoë,0", '1,"Zoë,0'), "line 3: a quote opens here"),
        ("decision,chosen,note\n1,1,a\n1,0,b\n", "no column of numbers"),
        (CLEAN + "," * 30_000, "line 7: more than 20,000 cells"),
        (CLEAN + '3,"' + "a\n" * 70_000, "line 7: .*is a quote never closed"),
        (b"\0\1\2\3\4\5", "not a text file"),
        (b"PK\x03\x04 and no more", "damaged xlsx"),
        (RESPELLINGS["parquet"][:-20], "damaged Parquet"),
        (RESPELLINGS["stata"][:200], "damaged Stata"),
        (b"\xd0\xcf\x11\xe0", "save it as plain xlsx or CSV"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_an_unusable_table_gets_one_line_with_its_cause(read, text, message):
    with pytest.raises(InputError, match=message) as caught:
        read(text)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("separator", "cells", "values"),
    [
        (",", ["1.250", "450"], [1.25, 450]),
        ("\t", ["1.250", "2.500"], [1.25, 2.5]),
        (";", ["1,250", "2,500"], [1.25, 2.5]),
        (";", ["1.250", "4,5"], [1250, 4.5]),
        (";", ["1.250", "0.125"], [1.25, 0.125]),
        (";", ["1.250", "1.000.000"], [1250, 1e6]),
        (",", ['"1,250"', "4.5"], [1250, 4.5]),
    ],
)
def test_other_cells_tell_thousands_from_decimals(read, separator, cells, values):
    rows = [["decision", "chosen", "self"], ["1", "1", cells[0]], ["1", "0", cells[1]]]
    assert read("\n".join(map(separator.join, rows))).values[:, 0].tolist() == values


def test_a_number_in_doubt_is_asked_about(read):
    text = "decision;chosen;self\n1;1;450\n1;0;1.250\n"
    with pytest.raises(InputError, match=r"line 3: '1.250' may mean 1.250 or 1250.*decimal="):
        read(text)
    assert [read(text, decimal=mark).values[1, 0] for mark in ".,"] == [1.25, 1250]


def test_a_wide_table_with_an_option_that_is_not_always_offered(read):
    text = """\
Player,Self_A,Self_B,Self_C,other_a,other_b,other_c,Choice
Zoë,1450.5,210,,20,-720,,A
Ben,0.25,7,9,3,8,10,c
"""
    assert_is_clean(read(text))
    for row, cause in [
        ("Cy,1,2,3,4,5,6,d", "is 'd', not a or b or c"),
        ("Cy,1,,,4,5,,a", "'Self_B'"),
    ]:
        assert re.search(f"line 4: .*{cause}", str(*read(text + row, skip_broken=True).skipped))


def test_columns_are_picked_and_renamed(read):
    text = CLEAN.replace("decision,player,chosen,self,other", "nr,Person,pick,mine,yours")
    names = {"decision": "nr", "player": "person", "chosen": "pick"}
    choices = read(text, columns=names, payoffs=["yours"])
    assert choices.columns == ("yours",)
    assert choices.extras["mine"].tolist() == [row[0] for row in VALUES]
    assert_is_clean(read(text, columns=names | {"self": "mine", "other": "yours"}))


def test_columns_named_for_players_make_a_square_matrix(read):
    choices = read(CLEAN.replace("self,other", "BEN,zoë"))
    assert choices.players == choices.columns == ("Ben", "Zoë")
    assert choices.own.tolist() == [1, 0]


def test_tables_are_joined_by_column_name_and_their_games_kept_apart():
    first = frame().assign(game=1)
    choices = read_choices(first, first[first.columns[::-1]])
    assert choices.values.tolist() == VALUES * 2
    assert choices.games == 2


def test_a_workbook_with_one_far_cell_is_refused(read):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    with pytest.raises(InputError, match="span more than 50,000,000 cells"):
        read(saved(book.save))


@pytest.mark.parametrize("stated", [None, 10])
def test_a_workbook_that_unpacks_too_far_is_refused(read, monkeypatch, stated):
    monkeypatch.setattr(workbooks, "MAX_DOCUMENT_BYTES", 2**20)

    def write(stream):
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("xl/workbook.xml", b" " * 2**23)
            archive.infolist()[0].file_size = stated or 2**23

    with pytest.raises(InputError, match="unpacks to more than 1 MiB"):
        read(saved(write))


@settings(max_examples=60)
@given(
    values=st.lists(st.integers(-(10**9), 10**9), min_size=2, max_size=6),
    separator=st.sampled_from(",;\t|"),
    marks=st.sampled_from([",.", ".,", " ,", "'."]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_any_way_of_writing_numbers_reads_back(
    tmp_path_factory, values, separator, marks, encoding
):
    cells = (f"{value / 100:,.2f}".translate(str.maketrans(",.", marks)) for value in values)
    rows = [["1", str(int(not at)), f'"{cell}"'] for at, cell in enumerate(cells)]
    path = tmp_path_factory.getbasetemp() / "numbers.csv"
    text = "\n".join(map(separator.join, [["decision", "chosen", "self"], *rows]))
    path.write_text(text, encoding)
    assert np.array_equal(read_choices(path).values[:, 0], np.array(values) / 100)


WIDE = b"player,self_x,self_y,other_x,other_y,kind,choice\nA,1,2,3,4,0,x\nB,5,6,7,8,1,y\n"
MOVES = b"game_id,game,ply,player,move,options\n1,quoridor,1,A,e2,players=2\n1,quoridor,2,B,e8,\n"
SEEDS = [
    CLEAN.encode(),
    GERMAN.encode(),
    WIDE,
    MOVES,
    RESPELLINGS["xlsx"],
    RESPELLINGS["old stata"],
]
SCRAPS = [b"", b",", b";", b'"', b"\n", b"\0", b"_", b"-", b".", b"1e999", b"\xff", b"self", b"{"]


@settings(max_examples=300)
@given(
    data=st.sampled_from(SEEDS),
    edits=st.lists(
        st.tuples(
            st.floats(0, 1), st.integers(0, 12), st.sampled_from(SCRAPS) | st.binary(max_size=4)
        ),
        max_size=4,
    ),
)
@pytest.mark.filterwarnings("ignore")
def test_a_damaged_table_is_read_or_refused(tmp_path_factory, data, edits):
    for share, length, scrap in edits:
        at = int(share * len(data))
        data = data[:at] + scrap + data[at + length :]
    path = tmp_path_factory.getbasetemp() / "damaged.csv"
    path.write_bytes(data)
    try:
        choices = as_choices(path)
    except InputError:
        return
    assert np.isfinite(choices.values).all()
    assert np.all((choices.chosen >= 0) & (choices.chosen < choices.sizes))

"""From bytes to a rectangle: encodings, separators, headers, sheets and stored numbers."""

import csv
import io
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings, strategies as st

import socialpref as sp
from socialpref import InputError
from socialpref.inference import Choices, read_choices
from socialpref.tables.header import Wanted
from socialpref.tables.opening import open_table, table_in_text

CASES = Path(__file__).parent / "cases"
GIVING = {
    "columns": {"player": "subject", "choice": "gave"},
    "actions": "0..endowment",
    "define": {"self": "endowment-action", "other": "mult*action"},
}
BASE = (CASES / "base.csv").read_text()
HEADER, *ROWS = BASE.splitlines(keepends=True)
MOVES = [["game_id", "game", "player", "move"]] + [
    [1, "quoridor:players=2", player, move] for player, move in [("Ann", "e2"), ("Ben", "e8")]
]


def assert_is_base(choices):
    base = read_choices(CASES / "base.csv", **GIVING)
    assert choices.players == base.players
    assert np.array_equal(choices.values, base.values)
    assert np.array_equal(choices.chosen, base.chosen)
    assert not choices.skipped


def workbook(sheets, merged=()):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    book.save(stream)
    return stream.getvalue()


@pytest.mark.parametrize("name", ["r_write_table.txt", "r_write_table_na.tsv", "merged.xlsx"])
def test_row_names_and_merged_cells_change_nothing(name):
    assert_is_base(read_choices(CASES / name, **GIVING))


def test_rows_that_end_in_a_separator_have_no_row_names(read):
    for mark in ",\t":
        text = "id,self_x,self_y,choice\n1,5,6,x,\n2,7,8,y,\n".replace(",", mark)
        choices = read(text)
        assert choices.values.ravel().tolist() == [5, 6, 7, 8]
        assert "'id' starts with '1'" in choices.warnings[0]


def test_a_remark_is_never_the_header():
    tenth = {"actions": "0..10", "define": {"self": "10-action", "other": "action"}}
    gave = {"choice": "player.gave"}
    assert len(read_choices(CASES / "otree_comment.csv", columns=gave, **tenth)) == 8
    assert len(read_choices(CASES / "survey_comment.csv", columns={"player": "ID"}).players) == 3


WORDS = ["player", "self", "other", "choice", "chosen", "1", " ", ",", ";", "\t", "|", "\n", '"']


@settings(max_examples=150)
@given(
    separator=st.sampled_from(",;\t| "),
    mark=st.sampled_from(".,"),
    titles=st.lists(st.sampled_from(["", "Study 3, pilot", "player; self", '"Pilot']), max_size=3),
    remarks=st.lists(st.lists(st.sampled_from(WORDS), max_size=12), min_size=4, max_size=9),
)
def test_no_words_in_a_cell_move_the_header_or_the_separator(separator, mark, titles, remarks):
    stream, header = io.StringIO(), ["a", "b", "c", "d", "e"]
    rows = [[at, "x", f"{at}{mark}5", 7, "".join(["so", *each])] for at, each in enumerate(remarks)]
    csv.writer(stream, delimiter=separator, lineterminator="\n").writerows([header, *rows])
    text = "\n".join([*titles, stream.getvalue()])
    table = table_in_text([text], "t", Wanted({*WORDS}))
    assert (table.header, table.separator) == (header, separator)
    assert table.numbers(2).tolist() == [at + 0.5 for at in range(len(rows))]


@pytest.mark.parametrize(
    "above",
    [
        "Date,2024\nLab,3\nPeople,12\nWave,2\n",
        "My study,,,,,\nSession,3,,,,\n,,,,,\n",
        ",,,Budget,,Answer\n",
        "Exported,today,by,Ann,Lee,Oslo\n\n",
        "subject, round, arm, endowment, mult, gave, and so on\n",
    ],
)
def test_titles_of_any_shape_stand_above_the_header(read, above):
    assert_is_base(read(above + BASE, **GIVING))


def test_rows_may_all_stop_short_of_the_header(read):
    text = HEADER.replace("\n", ', "a note\non two lines"\n') + "".join(ROWS)
    assert_is_base(read(text, **GIVING))
    assert "line 219" in str(*read(text + "".join(ROWS * 2) + "1,9,x,10,1,?", **GIVING).skipped)


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (BASE.replace(",", ":"), {"separator": ":"}),
        (BASE.replace(",", "\t"), {"separator": "tab"}),
        (f"Who,When,Group,Had,Factor,Sent\n{BASE}", {"header": 2}),
        ("a remark\n" * 300 + BASE, {"header": "301"}),
        (workbook({"s": [[], [*"abcdef"], *csv.reader(io.StringIO(BASE))]}), {"header": 3}),
    ],
    ids=["colons", "tab", "two headers", "far down", "workbook"],
)
def test_the_user_can_name_the_separator_and_the_header(read, text, told):
    assert_is_base(read(text, **GIVING, **told))


@pytest.mark.parametrize("data", ["".join(ROWS), workbook({"s": csv.reader(ROWS)})], ids=type)
def test_a_table_may_have_no_header(read, data):
    with pytest.raises(InputError, match="not the headings, pass header= or separator="):
        read(data, **GIVING)
    numbered = {
        "columns": {"player": "column1", "choice": "column6"},
        "actions": "0..column4",
        "define": {"self": "column4-action", "other": "column5*action"},
    }
    assert_is_base(read(data, header="none", **numbered))


@pytest.mark.parametrize(
    "told", [{"header": 0}, {"header": "top"}, {"header": 999}, {"separator": ";;"}]
)
def test_a_layout_that_cannot_be_is_refused(read, told):
    with pytest.raises(InputError, match=r"header|separator"):
        read(BASE, **GIVING, **told)


def test_a_heading_may_be_merged_beside_one_that_spans_others(read):
    rows = [["Study"], ["decision", "chosen", "Payoffs"], [None, None, "self", "other"]]
    rows += [[1, 1, 5, 6], [None, 0, 7, 8]]
    choices = read(workbook({"s": rows}, ["A1:D1", "A2:A3", "B2:B3", "C2:D2", "A4:A5"]))
    assert choices.values.tolist() == [[5, 6], [7, 8]]


def test_like_sheets_are_refused_until_one_is_named(cli, tmp_path):
    assert "--table" in cli("fit", CASES / "two-sheets.xlsx").err
    path = tmp_path / "moves.xlsx"
    path.write_bytes(workbook({"May": MOVES[:2], "June": MOVES}))
    with pytest.raises(InputError, match=r"'May' and 'June'.*table="):
        list(sp.read_logs(path))
    assert cli("fit", path, "--table", "June", "--json").json["players"] == ["Ann", "Ben"]


def test_a_table_of_moves_takes_a_separator_and_a_header(tmp_path):
    lines = ["~".join(map(str, row)) for row in [[*"abcd"], *MOVES]]
    (tmp_path / "moves.csv").write_text("\n".join(lines))
    (game,) = sp.read_logs(tmp_path / "moves.csv", separator="~", header=2)
    assert game.moves == ["e2", "e8"]


@pytest.mark.parametrize("name", ["f32.dta", "f32.parquet"])
def test_a_filter_sees_the_decimal_that_was_typed(name):
    assert len(read_choices(CASES / name, **GIVING, where="mpcr>0.4")) == 36


def test_single_precision_is_read_as_typed_even_once_widened(tmp_path):
    typed = [0.4, -12.35, 1e-5, 2.0**30, 1234567.125, np.nan]
    single = pd.DataFrame({"x": np.array(typed, np.float32), "row": range(6)})
    pyreadstat.write_sav(single, tmp_path / "t.sav")
    for source in single, single.astype({"x": "Float32"}), str(tmp_path / "t.sav"):
        np.testing.assert_array_equal(open_table(source, Wanted(())).numbers(0), typed)


def test_categories_arrive_with_their_order():
    arms = pd.Categorical(["low", "high", None], ["none", "low", "high"])
    (cells, _) = open_table(pd.DataFrame({"arm": arms, "row": range(3)}), Wanted(())).cells
    assert (cells.categories.tolist(), cells.codes.tolist()) == ([*arms.categories], [1, 2, -1])


def test_pandas_index_in_parquet_is_no_column():
    table = open_table(str(CASES / "sorted.parquet"), Wanted(()))
    assert table.header == ["decision", "player", "chosen", "self", "other"]


@pytest.mark.parametrize(
    ("name", "recipe", "as_read", "player"),
    [
        ("cp1254.csv", GIVING, "Iþýl", "Işıl"),
        ("mac_roman.csv", {}, "JŸrgen", "Jürgen"),
        ("cp1250.dta", {}, "Micha³", "Michał"),
    ],
)
def test_the_answer_says_what_the_text_was_taken_for(name, recipe, as_read, player):
    (warning,) = read_choices(CASES / name, **recipe).warnings
    assert all(part in warning for part in ("Windows-1252", repr(as_read), "encoding="))
    named = read_choices(CASES / name, **recipe, encoding=Path(name).stem)
    assert player in named.players
    assert not named.warnings


def test_polish_text_is_never_garbled_without_a_word(cli):
    flags = "--columns player=subject,choice=gave --actions 0..endowment --define self=-action"
    assert "--encoding" in cli("fit", CASES / "cp1250.csv", *flags.split()).err
    assert "Łukasz" in read_choices(CASES / "cp1250.csv", **GIVING, encoding="cp1250").players


def test_the_fit_of_a_log_says_what_its_text_was_taken_for(tmp_path):
    lines = [";".join(map(str, row)) for row in MOVES]
    (tmp_path / "moves.csv").write_bytes("\n".join(lines).replace("Ann", "Ольга").encode("cp1251"))
    assert "'Îëüãà'" in Choices.from_logs(tmp_path / "moves.csv").warnings[0]


@pytest.mark.parametrize("encoding", ["cp1250", "iso-8859-2", "mac_roman"])
def test_spss_takes_an_encoding(read, tmp_path, encoding):
    frame = pd.DataFrame({"player": ["JQQQ"], "self_x": [1], "self_y": [2], "choice": ["x"]})
    pyreadstat.write_sav(frame, tmp_path / "t.sav")
    data = (tmp_path / "t.sav").read_bytes().replace(b"JQQQ", "Jörg".encode(encoding))
    assert read(data, encoding=encoding).players == ("Jörg",)


def test_serve_takes_an_encoding(cli, tmp_path, monkeypatch):
    from socialpref.web import logged

    def stop_with_the_names(_, logs, **__):
        raise InputError(" ".join(next(iter(logs)).players))

    monkeypatch.setattr(logged.LoggedGames, "__init__", stop_with_the_names)
    text = "\n".join(";".join(map(str, row)) for row in MOVES).replace("Ann", "Ольга")
    (tmp_path / "moves.csv").write_bytes(text.encode("cp1251"))
    flags = ["--encoding", "cp1251", "--port", "0", "--folder", tmp_path]
    assert "Ольга Ben" in cli("serve", tmp_path / "moves.csv", *flags).err


@pytest.mark.parametrize("first", ["Ann", "1", "TRUE"])
def test_names_stay_as_typed_however_far_down_they_look_like_numbers(first):
    names = [first] * 200 + ["007", "7", "7.0", "1e3"] * 150_000
    text = "player,gave\n" + "".join(f"{name},1\n" for name in names)
    table = table_in_text([text], "t", Wanted((), {"player"}))
    assert table.texts(0).tolist() == names

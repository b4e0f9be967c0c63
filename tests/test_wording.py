from socialpref.display.wording import aligned, counted, some


def test_columns_line_up_whatever_the_script():
    rows = [["王小明", "1"], ["Zoe\u0308", "22"], ["a\x1b", "3"]]
    assert aligned(rows) == ["王小明   1", "Zoe\u0308     22", "a\\x1b    3"]


def test_counts_and_lists_read_as_english():
    assert [counted(count, "game") for count in (0, 1, 1000)] == [
        "0 games",
        "1 game",
        "1,000 games",
    ]
    assert [some("ABCDEFG"[:count]) for count in (1, 3, 7)] == [
        "A",
        "A, B and C",
        "A, B, C, D, E and 2 more",
    ]

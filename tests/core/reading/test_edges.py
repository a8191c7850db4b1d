"""Where a table begins and ends: rows that could be cases, or names, headings and notes."""

import pytest

from tests.core.reading.opening import cells, contents, read

PAIRS = " / 5,7 / 3,9 / 8,2 / 6,6"
NAMED = " / Ann,5,7 / Bob,3,9 / Cy,8,2 / Di,6,6"
SORTED = " / a,5,7 / b,3,9 / a,8,2 / b,6,6"
WIDE = " / 5,1,7,2,9 / 3,8,8,1,4 / 6,2,9,7,3"


def shape(text, **options):
    table = read(text, **options).table
    return ",".join("" if name.startswith("Column") else name for name in table.by_name), table.rows


@pytest.mark.parametrize(
    "text",
    [
        "<5,<5" + PAIRS,
        "2020,2020" + PAIRS,
        "0,5" + PAIRS,
        "1990,1995 / 1991,1999 / 1985,2001",
        ",5,7" + NAMED,
        "a,2019,2020" + SORTED,
        "c,4,6" + SORTED,
        "Ed,1,2" + NAMED,
        "1,,,," + WIDE,
        "3,9,10,14,15" + WIDE,
        "50,40,30,20,10" + WIDE,
        "$1,$2,$3,$4,$5" + WIDE,
        "1,2,3 / 5,7,1 / 8,2,6",
        "1,,b / 2,c,d / 3,e,f",
    ],
)
def test_a_first_row_that_is_a_case(text):
    names, rows = shape(text)
    assert (names.strip(","), rows) == ("", text.count(" / ") + 1)
    assert "looks like data" in read(text).notes[0]


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("Survey,spring /  / x,y" + PAIRS, "x,y", 4),
        ("Author:,Ann / x,y" + PAIRS, "x,y", 4),
        ("# version,2 / k,x / a,1 / b,3", "k,x", 2),
        ("# seed,5" + SORTED, ",,", 4),
        ("Title /  / 5.5,7.5 / 3.5,9.5", ",", 2),
        ("Title" + WIDE, ",,,,", 3),
        (",Title / 1,a,b,c / 2,d,e,f / 3,g,h,i", ",,,", 3),
        ("10,20,30,40,50" + WIDE, "10,20,30,40,50", 3),
        (",x,,, / 1,2,3,4,5" + WIDE, ",x,,,", 4),
        ("a,b,c,, / " + WIDE, "a,b,c,,", 3),
        ("x,y,note / cm,kg" + PAIRS, "x,y,note", 4),
        ("land,2019,area / name,t,ha" + NAMED, "land,2019,area", 4),
        ("k,x,y /  / ,cm,kg" + NAMED, "k,x,y", 4),
        ("k,x,y / text,(cm)," + NAMED, "k,x,y", 4),
        ("# made by,us / hue,shape / red,round / tan,flat", "hue,shape", 2),
        ("# of rooms,town,kind / few,Ulm,a / many,Kiel,b", "# of rooms,town,kind", 2),
        ("By,Ann /  / a,b,c / x,y,z / u,v,w", "a,b,c", 2),
        ("a,b /  / x,y / u,v", "a,b", 2),
        (",b,c / x,y,z / u,v,w", ",b,c", 2),
        ("a,b,c / x,y, /  / u,v,w / p,q,r", "a,b,c", 3),
        ("Tea,Jam / Tea,Jam / Tea, / ,Jam / Tea,Jam", "Tea,Jam", 4),
    ],
)
def test_which_row_holds_the_names(text, names, rows):
    assert shape(text) == (names, rows)


@pytest.mark.parametrize(
    "text",
    [
        "x,y / <5,n.d." + PAIRS,
        "k,x,y / Ed,lost," + NAMED,
        "k,x,y / a,lost,torn" + SORTED,
        "n,x,y / 1,lost,torn / 2,5,7 / 3,3,9 / 4,8,2 / 5,6,6",
        "x / lost / 5 / 7 / 3 / 9",
        "k,l,x / c,z,NA / a,u,5 / b,v,3 / a,u,8 / b,v,6",
        ",x,y / Ed,," + NAMED,
        "x,y / 1,2 /  / <5,<5" + PAIRS * 2,
        "k,x,y / b,1,2 /  / a,lost,torn" + SORTED * 2,
    ],
)
def test_an_odd_case_near_the_top_is_no_heading(text):
    lines = list(filter(None, text.split(" / ")))
    assert shape(text) == (lines[0], len(lines) - 1)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("x,y / 1,2 /  / x,y" + PAIRS, 5),
        ("id,k,l / 1,a,b /  / lost / 2,c,d / 3,e,f / 4,g,h / 5,i,j / 6,k,l", 7),
    ],
)
def test_cases_above_a_gap_and_a_heading_are_no_preamble(text, rows):
    assert shape(text) == (text.split(" / ")[0], rows)


@pytest.mark.parametrize(
    "text",
    [
        ",a,a / ,min,max / a,," + SORTED,
        ",a,a / ,min,max / 1,, / 2,5,7 / 3,3,9 / 4,8,2 / 5,6,6",
        "k,a,a / ,min,max / Ed,," + NAMED,
    ],
)
def test_a_first_case_without_numbers_does_not_name_the_index(text):
    assert shape(text)[1] == 5


def test_a_repeated_header_leaves_no_trace_but_a_value_that_equals_a_name_stays():
    dataset = read("hue,kind / red,kind / hue,kind / tan,rude")
    assert [c.labels for c in dataset.table.columns] == [("red", "tan"), ("kind", "rude")]
    assert "1 repeat" in dataset.notes[0]


def test_one_phrase_below_all_names_is_no_wording_of_questions():
    table = read("x,y,z / in whole days,in whole days,in whole days / 5,7,1 / 3,9,4").table
    assert (table.rows, table.columns[0].title) == (2, "")


@pytest.mark.parametrize(
    ("last", "is_case"),
    [
        ("Source: us,spring,unchecked", False),
        (" / Checked,twice by the same person,Ulm", False),
        (" / Ed,lost,lost", True),
        (" / The late Mr Ed,NA,NA", True),
        (" / *Ed,4,1", True),
        ("The late Mr Ed,4,", True),
    ],
)
def test_a_last_row_that_is_a_note_or_a_case(last, is_case):
    assert shape(f"k,x,y{NAMED} / {last}") == ("k,x,y", 4 + is_case)


def test_a_last_row_is_no_note_for_starting_as_all_rows_do():
    assert shape("k,x,y / Site: A,5,7 / Site: B,3,9 / Site: C,8,2 / Site: D")[1] == 4


def test_a_last_case_of_two_words_in_a_wide_enough_row_is_no_note():
    assert shape("k,l,x / Ann,u,5 / Bob,v,3 / The late Mr Ed,w")[1] == 3


LONG = [f"{n % 9 + 2},{n % 7 + 2},{'ab'[n % 2]}" for n in range(20)]


@pytest.mark.parametrize(
    ("odd", "is_case"),
    [
        (["Women,,"], False),
        (["left,right,c"], False),
        (["left,right,a"], True),
        (["<2,n.d.,c"], True),
        (["lost,,c"], True),
        ([",lost,"], True),
        ([f"left,right,k{n}" for n in range(8)], True),
    ],
)
def test_words_among_the_numbers_are_a_heading_or_a_case(odd, is_case):
    text = " / ".join(["x,y,k", *LONG[:10], *odd, *LONG[10:]]).replace(",k0", ",c")
    assert shape(text)[1] == 20 + len(odd) * is_case


def test_a_word_in_the_only_column_of_numbers_is_a_case():
    assert shape(" / ".join(["x", *"2345", "lost", *"6789"]))[1] == 9


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("sep=: / k:x / 1:a:", "k,x"),
        ("# a; b; c / # d; e; f / # g; h; i / x,y / 1,2", "x,y"),
        ("k,x / a,1 / b / c / d / e", "k,x"),
        ("x / 1 / 2 / 3 / a,b / 4 / 5 / 6 / c,d", None),
        ("10:30 / 11:45 / 12:15", None),
        ("ratio a:b / x:y / z / u:v", "ratio a:b"),
        ("a:b / x:y", "a:b"),
        ("remark / good / bad / so, so / well, well / fine / poor / fair", None),
        ('"full name" / "Ann Lee" / "Bob Ray" / "Cy Fox"', "full name"),
        ('"tags;all" / "a;b;c" / "a" / "b;c" / "c"', "tags;all"),
        ('"a;b" / "c;d"', "a;b"),
    ],
)
def test_the_separator_of_an_odd_file(text, names):
    if names is None:
        assert len(read(text).table.columns) == 1
    else:
        assert shape(text)[0] == names


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("Readings / 1 5 7 2 / 3 8 8 1 / 6 2 9 7", ",,,", 3),
        ("Readings / x y / 1 5 / 3 8 / 6 2", "x,y", 3),
        ("x y / 1 5 / 3 8 / 6 2 / Taken at the north gate", "x,y", 3),
        ("Run of 12 May 2024 / x y / 1 5 / 3 8 / 6 2", "x,y", 3),
        ("Readings at the north gate / 1 5 7 / 3 8 1 / 6 2 9", ",,", 3),
        ("k x / a 1 / b lost / c 3 / d 4 / e 5", "k,x", 5),
        ("k x / a 1 / 7 2 / b 3 / d 4 / e 5", "k,x", 5),
        ("motto / we are the 1 team / you are the 2 team / they are the 3 team", "motto", 3),
        ("size and kind / we are the 1 team / you are the 2 team", "size and kind", 2),
    ],
)
def test_where_a_table_in_spaced_text_lies(text, names, rows):
    assert shape(text) == (names, rows)


@pytest.mark.parametrize(
    "rows",
    [
        ["b,c,a", "a,b", "c", "b,a"],
        ["a,b,c", "b,c,a", "c,a,b"] * 3 + ["b,a"],
        ["y,n,y", "n,n", "y,y,n", "n", "y,n,n", "n,y", "y,y"],
        ["1.5,2.5", "2.5", "3.5,1.5,2.5", "2.5,3.5", "1.5", "3.5,2.5,1.5"],
    ],
    ids=["few", "of one length", "with repeats", "measurements"],
)
def test_short_rows_are_not_always_baskets(rows):
    assert len(read(" / ".join(rows)).table.columns) == 3
    assert not any("basket" in note for note in read(" / ".join(rows)).notes)


BASKETS = ["tea,jam", "egg", "jam,egg,tea", "ham,tea", "jam", "egg,ham,jam"]


@pytest.mark.parametrize(
    "rows",
    [
        ["Shopping", *BASKETS],
        ["# from the till", *BASKETS[:3], "# after lunch", *BASKETS[3:]],
        ["fig,nut", *BASKETS, "tea,jam,egg,ham"],
        ["fig,tea", "nut,jam,tea", "egg", "ham,egg", "tea,egg,jam", "jam,ham"],
        ["fig,tea", "nut,jam,tea", "fig", "nut,egg", "fig,egg,jam", "nut,tea,egg"],
    ],
)
def test_no_basket_or_item_is_lost(rows):
    bought = [row.split(",") for row in rows if row.islower() and row[0] != "#"]
    table = read(" / ".join(rows), baskets=True).table
    assert {c.name: c.values.tolist() for c in table.columns} == {
        item: [item in basket for basket in bought] for basket in bought for item in basket
    }


def test_sentences_are_no_baskets():
    lines = [
        "it was good",
        "good it was not",
        "was it",
        "not good",
        "it was not good at all",
        "so so",
    ]
    assert len(read(" / ".join(lines)).table.columns) == 1


def test_many_numbered_items_are_baskets():
    lines = [" ".join(str(10 + (n * 7 + k * 11) % 23) for k in range(1 + n % 7)) for n in range(14)]
    assert all(column.is_tick for column in read(" / ".join(lines)).table.columns)


@pytest.mark.parametrize(
    ("text", "column", "expected"),
    [
        ("k,x / # 1,5 / b,7 / # 2,3 / c,4", "k", ["# 1", "b", "# 2", "c"]),
        ('x,k / 1,"a\n# b" / 2,c / 3,d', "k", ["a\n# b", "c", "d"]),
        ("x,y / a,5,7 / a,3,9 / b,8,2", "x", ["a", "a", "b"]),
        ("x,y / 1,5,7 / 2,3,9 / 3,8,2", "x", ["5", "3", "8"]),
        ("x,y / a,5, / b,3,", "x", ["a", "b"]),
        ('k / "a\nb" / c / d', "k", ["a\nb", "c", "d"]),
        ('k,l / a,"b\nc,d" / e,f / g,h', "l", ["b\nc,d", "f", "h"]),
        ('k,l / a,"b / c,d / e,f / g,h / i,j" / m,n', "l", ['"b', "d", "f", "h", 'j"', "n"]),
        ('k,l / a,"b / c,"d" / e,f', "l", ['"b', "d", "f"]),
        ('k\tl / a\t"b\nc\nd\te" / f\tg', "l", ["b\nc\nd\te", "g"]),
        ('k,x,y / "a,1,NA / b,NA,3 / c",4,NA / d,5,6', "k", ['"a', "b", 'c"', "d"]),
        ('k,l,m / "a",b,"c / d,e,f / g,h,i', "k", ["a", "d", "g"]),
    ],
)
def test_marks_and_quotes_that_belong_to_a_cell(text, column, expected):
    assert cells(read(text).table.column(column)) == expected


def test_a_code_with_a_leading_zero_at_either_end_of_a_piece(monkeypatch):
    assert contents(read("x\n" + "12\n" * 400 + "007").table)["x"][1][-1] == "007"
    monkeypatch.setattr("narm_core.reading.readers.body._PIECE_BYTES", 1199)
    assert contents(read("x\n" + "12\n" * 400 + "007\n12\n").table)["x"][1][-2] == "007"


def test_a_grouped_number_far_below_whole_ones():
    text = "k;x;y\n" + "a;12;1,5\n" * 400 + "b;1.200;2\n"
    assert read(text).table.column("x").values[-1] == 1200

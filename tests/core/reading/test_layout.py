"""However a table is saved, it reads as the clean file does."""

import openpyxl
import pytest

from narm_core.errors import InputError
from narm_core.reading.opening import open_dataset
from narm_core.reading.readers.pieces import Parser
from tests.core.reading.opening import cells, contents, read

HEADER = ["name", "size", "weight", "kind"]
ROWS = [
    ["Zoë", 3, 1.5, "small"],
    ["Bob", 14, 22.25, "large"],
    ["Cy", 5, 0.75, "small"],
    ["Di", 16, 31.5, "large"],
    ["Ed", 7, 2.125, ""],
]
TABLE = [HEADER, *ROWS]
CLEAN = {
    "name": ("categorical", ["Zoë", "Bob", "Cy", "Di", "Ed"]),
    "size": ("numeric", ["3", "14", "5", "16", "7"]),
    "weight": ("numeric", ["1.5", "22.25", "0.75", "31.5", "2.125"]),
    "kind": ("categorical", ["small", "large", "small", "large", ""]),
}
LAYOUTS = {
    "clean": TABLE,
    "title": [["Survey 2024"], *TABLE],
    "title and gap": [["Survey", "spring"], [], *TABLE],
    "many titles": [[f"Line {n} of a long preamble"] for n in range(40)] + TABLE,
    "details": [["Exported", "2024-01-05"], ["Rows", 5], ["By", "Ann"], [], *TABLE],
    "details without gap": [["Exported", "2024-01-05"], ["Rows", 5], *TABLE],
    "full details": [["Rows", 5, 4, "columns"], [], *TABLE],
    "comments": [["# made by", "a", "long", "script"], ["# version 2"], *TABLE],
    "group names": [["", "Measures", "", "Class"], *TABLE],
    "repeated group names": [["Who", "Measures", "Measures", "Class"], *TABLE],
    "merged name": [["name", "Measures", "", ""], ["", *HEADER[1:]], *ROWS],
    "units": [HEADER, ["", "cm", "kg", ""], *ROWS],
    "units with dashes": [HEADER, ["-", "cm", "kg", "-"], *ROWS],
    "no units": [HEADER, ["", "-", "-", ""], *ROWS],
    "one unit": [HEADER, ["", "", "kg", ""], *ROWS],
    "questions": [HEADER, ["Your name?", "How tall?", "How heavy?", "Which kind?"], *ROWS],
    "ruled line": [HEADER, ["----"] * 4, *ROWS],
    "gap below header": [HEADER, [], *ROWS],
    "gaps between rows": [HEADER, ROWS[0], [], ROWS[1], ["", "", "", ""], [" "], *ROWS[2:]],
    "double spaced": [line for row in TABLE for line in (row, [])],
    "gap before last row": [*TABLE[:-1], [], ROWS[-1]],
    "offset": [[], [], *(["", "", *row] for row in TABLE)],
    "empty columns": [[*row[:2], "", *row[2:], "", ""] for row in TABLE],
    "spaces": [[f" {cell} " for cell in row] for row in TABLE],
    "short row": [*TABLE[:-1], ROWS[-1][:3]],
    "notes": [*TABLE, [], ["Collected in spring"], [], ["By Ann"]],
    "adjoining source": [*TABLE, ["Source: our survey"]],
    "adjoining remark": [*TABLE, ["All weights were taken twice"]],
    "wide note": [*TABLE, [], ["Note: rounded", "checked", "signed", "filed", "and sent"]],
    "dated note": [*TABLE, [], ["Exported:", 20240105]],
    "row count": [*TABLE, ["(5 rows)"]],
    "total set apart": [*TABLE, [], ["Total", 45, 58.125]],
    "total with a blank": [*TABLE, ["Total", 45, 58.125]],
    "bare sum": [*TABLE, ["", 45, 58.125]],
    "repeated header": [*TABLE[:3], HEADER, *ROWS[2:]],
    "ruled box": [["======"], HEADER, ["------"], *ROWS, ["======"]],
    "fence": [["```csv"], *TABLE, ["```"]],
}


def text_of(rows, separator=",", end="\n"):
    return "".join(separator.join(map(str, row)) + end for row in rows)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
def test_text_layouts(layout, separator):
    assert contents(read(text_of(LAYOUTS[layout], separator)).table) == CLEAN


@pytest.mark.parametrize("layout", LAYOUTS)
def test_sheet_layouts(layout, tmp_path):
    book = openpyxl.Workbook()
    for row in LAYOUTS[layout]:
        book.active.append([None if cell == "" else cell for cell in row])
    book.save(tmp_path / "book.xlsx")
    assert contents(open_dataset(tmp_path / "book.xlsx").table) == CLEAN


@pytest.mark.parametrize("layout", ["title", "notes", "units", "details"])
def test_skipped_rows_are_told(layout):
    notes = read(text_of(LAYOUTS[layout])).notes
    assert any(note.startswith(("Skipped", "Set aside")) for note in notes)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_encodings_and_line_ends(encoding, end):
    assert contents(read(text_of(TABLE, end=end).encode(encoding)).table) == CLEAN


@pytest.mark.parametrize(
    "word", ["Größe", "é", "Ñandú", "£5 – “x”", "µg/m³", "°C", "Ærø", "naïve café", "§§§", "€7"]
)
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_short_western_files(word, encoding):
    for padding in ("", "x"):
        table = read(f"{word},b{padding}\n1,2\n3,4\n".encode(encoding)).table
        assert table.columns[0].name == word


@pytest.mark.parametrize("word", ["Привет", "汾馏观嘉", "👨‍🔧✅", "ʤ", "Ελλάδα", "ąęłńó", "→≥±"])
def test_utf8_is_never_taken_for_a_code_page(word):
    assert cells(read(f"a,b\n{word},2\n{word},4\n").table.column("a")) == [word, word]


def test_other_code_pages_are_a_choice():
    data = "имя,b\nЖук,2\nЁж,3\n".encode("cp1251")
    assert cells(read(data, encoding="cp1251").table.column("имя")) == ["Жук", "Ёж"]
    with pytest.raises(InputError, match="--encoding"):
        read(data, encoding="utf-8")
    with pytest.raises(InputError, match="not text in klingon"):
        read(data, encoding="klingon")


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\n" + text_of(TABLE, ";"),
        text_of(TABLE, ";").replace(".", ","),
        text_of(TABLE, "\t").replace(".", ","),
        text_of([["Survey, spring, 2024"], ["Ann, Bob"], *TABLE], ";").replace(".", ","),
        text_of([[f'"{cell}"' for cell in row] for row in TABLE], ", "),
        text_of([[f'"{cell}"' for cell in row] for row in TABLE]).replace(".", ","),
        text_of([[f"{cell!s:>8}" for cell in row] for row in TABLE], " "),
        text_of([["", *row, ""] for row in [HEADER, [":---"] * 4, *ROWS]], "|"),
        text_of([HEADER, *([*row, ""] for row in ROWS)]),
        text_of(TABLE) + "\x1a",
    ],
)
def test_ways_of_separating(text):
    assert contents(read(text.encode()).table) == CLEAN


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("1.5,2,a / 2.5,3,b / 3.5,4,a", ["Column 1", "Column 2", "Column 3"], 3),
        ("1,2,3 / 4,5,6", ["Column 1", "Column 2", "Column 3"], 2),
        ("1,5;2,5 / 3,5;4,5", ["Column 1", "Column 2"], 2),
        ("<5,2,a / 7.5,3,b / 8.5,4,a / 9,4,b", ["Column 1", "Column 2", "Column 3"], 4),
        ("?,?,a / 7.5,3,b / 8.5,4,a / 9,4,b", ["Column 1", "Column 2", "Column 3"], 4),
        ("1,,a / 7.5,3,b / 8.5,4,a / 9,4,b", ["Column 1", "Column 2", "Column 3"], 4),
        ("Title /  / 1.5,2,a / 2.5,3,b", ["Column 1", "Column 2", "Column 3"], 2),
        ("p,x,s / e,x,y / p,b,s / e,b,y", ["Column 1", "Column 2", "Column 3"], 4),
        ("1999,3.5 / 2000,4.5 / 2001,2.5", ["Column 1", "Column 2"], 3),
        ("2024-01-01,3 / 2024-01-02,4", ["Column 1", "Column 2"], 2),
        ("colour,shape / red,round / blue,flat", ["colour", "shape"], 2),
        ("Fruit /  / colour,shape / red,round / blue,flat", ["colour", "shape"], 2),
        (
            "By,Ann /  / hue,shape / red,round / tan,flat / red,flat / tan,round",
            ["hue", "shape"],
            4,
        ),
        ("a,b / a,x / b,y / a,y", ["a", "b"], 3),
        ("land,2019,2020 / Peru,5,7 / Chad,3,9", ["land", "2019", "2020"], 2),
        (",2019,2020 / Peru,5,7 / Chad,3,9", ["Column 1", "2019", "2020"], 2),
        ("Crops / land,2019 / Peru,5 / Chad,3", ["land", "2019"], 2),
        ("id,400,450,525 / 1,.1,.2,.3 / 2,.4,.1,.9", ["id", "400", "450", "525"], 2),
        ("group,1,2 / a,5.5,7.1 / a,3.2,9.9 / b,1.5,1.2 / b,3.3,2.1", ["group", "1", "2"], 4),
        ("0,1,2 / .5,.1,.7 / .3,.9,.2", ["0", "1", "2"], 2),
        ("land,2024-01-01,2024-02-01 / Peru,5,7", ["land", "2024-01-01", "2024-02-01"], 1),
        (",a / 0,1.5 / 1,2.5 / 2,3.5", ["Column 1", "a"], 3),
        ("a,,,d / 1,2,3,4 / 5,6,7,9", ["a", "Column 2", "Column 3", "d"], 2),
        ("a,a,a (2),b / 1,1,1,1 / 1,1,0,0", ["a", "a (3)", "a (2)", "b"], 2),
        ('"a","b" / "r1",1.5,2 / "r2",2.5,3', ["Column 1", "a", "b"], 2),
        ('"two\nlines",b / 1,2', ["two lines", "b"], 1),
        ("x / 1,5 / 2,25 / 3", ["x"], 3),
        ("x / 1 / 2", ["x"], 2),
        ("1.5 / 2.5", ["Column 1"], 2),
        ("full name / Ann Lee / Bob Ray", ["full name"], 2),
        ("when seen / 2024-01-01 10:00 / 2024-01-02 11:00", ["when seen"], 2),
        ("weight / 12 kg / 14 kg", ["weight"], 2),
        ("name,age / Ann Lee, 31 / Bob Ray, 45", ["name", "age"], 2),
        ("id,tags / 1,a;b / 2,c;d", ["id", "tags"], 2),
        ("name,age,town / Ann,31,Rome / Bob,45,Oslo / Cy", ["name", "age", "town"], 3),
        ("name,age,town / Ann,, / Bob,45,Oslo / Cy,3,Oslo", ["name", "age", "town"], 3),
        ("x,k / n.d.,a / 2.5,b / 3.5,c / 4.5,d", ["x", "k"], 4),
        ("x,y / low,low / 2.5,1 / 3.5,2 / 4.5,3 / 5,4", ["x", "y"], 4),
        ("x,y / <5,<5 / 6.5,7 / 7.5,8 / 8.5,9 / <5,<5", ["x", "y"], 5),
        ("a,b / NA,NA / 1,2 / NA,NA / 3,4 / ,", ["a", "b"], 4),
        ("a,b,c,d / 1,2 / 3,4 / 5,6,7,8 / 9,1", ["a", "b", "c", "d"], 4),
        ("a,b,c / 1,, / 2,, / 3,, / 4,,", ["a", "b", "c"], 4),
        ('"","a","b" / "1",TRUE,x / "2",FALSE,x / "3",TRUE,y', ["Column 1", "a", "b"], 3),
        (",a,b / 1,a,b / 2,a,b / 3,c,b", ["Column 1", "Column 2", "Column 3"], 4),
        (
            "id,Old,,New, / ,lo,hi,lo,hi / 1,2,3,4,6 / 2,1,1,1,5",
            ["id", "Old lo", "Old hi", "New lo", "New hi"],
            2,
        ),
        (",a,a,b / ,lo,hi,lo / k,,, / x,1,2,7 / y,3,5,4", ["k", "a lo", "a hi", "b lo"], 2),
        (",a,a / ,min,max / k,, / x,1,2 / y,3,5", ["k", "min", "max"], 2),
        ("a b c / 4 5 / 1.5 2 3 / 10.25  20 300 / 4 5 6", ["a", "b", "c"], 4),
        ("t,t,w / s,s,kg / 1,2,4 / 2,3,9", ["t", "t (2)", "w"], 2),
        ("x,y / 1,2 / # a pause, then, more / 3,4 / # end", ["x", "y"], 2),
        ("# a, b, c, d / " * 400 + "x;y / 1;2 / 3;5", ["x", "y"], 2),
        ("+---+---+ / | a | b | / +---+---+ / | 1 | x | / | 3 | y | / +---+---+", ["a", "b"], 2),
        ("% by a script of ours / % x y / 1 2 / 3 5", ["x", "y"], 2),
        ("# made by a script / 1 2 / 3 5", ["Column 1", "Column 2"], 2),
        (
            "Air of one town / By us, in 2004 /  / year co2 / 1990 310 / 1991 311",
            ["year", "co2"],
            2,
        ),
        ('"a" "b" / "r 1" 1.5 "x y" / "r 2" NA "z"', ["Column 1", "a", "b"], 2),
        ("# x y / 1.5 2.5 / 3.5 4.5", ["x", "y"], 2),
        ("#,name / 1,Ann / 2,Bob", ["#", "name"], 2),
        ("# of cars,town / 1,Rome / 2,Oslo", ["# of cars", "town"], 2),
    ],
)
def test_names_and_rows(text, names, rows):
    table = read(text).table
    assert (list(table.by_name), table.rows) == (names, rows)


def test_the_last_row_needs_no_line_break():
    table = read("a,b / 1,1 / 1,1 / 0,0 / 0,1 / 0,1").table
    assert contents(table)["b"] == ("categorical", ["1", "1", "0", "1", "1"])


def test_choices_overrule_what_was_worked_out():
    text = "1,2 / 3,4 / 5,6 / 7,9"
    assert contents(read(text, header_row=2, skip_last=1).table) == {
        "3": ("numeric", ["5"]),
        "4": ("numeric", ["6"]),
    }
    assert read("a,b / 1,2", header_row=0).table.rows == 2
    assert read("a,b / 1,2 / Source: me", skip_last=0).table.rows == 2
    assert list(read("a:b / 1:2", separator=":").table.by_name) == ["a", "b"]
    with pytest.raises(InputError, match="--header-row"):
        read(text, header_row=9)


def test_a_total_that_could_be_data_is_kept_and_told():
    dataset = read("item,n / a,2 / b,3 / Total,5")
    assert dataset.table.rows == 3
    assert "Kept 1 row that may" in dataset.notes[0]
    assert read("k,n / a,2 / b,3 / a,1 / b,1 / Total,7").table.rows == 4
    assert read("k,n / a,2 / Total,2 / a,1 / Total,1").table.rows == 4
    assert read("k,n / a,2 / b,3 / a,1 / b,1 / ,8").table.rows == 5
    assert read("year,n / 2001,2 / 2002,3 / 2003,1 / Total,6").table.rows == 3


@pytest.mark.parametrize("good_rows", [2, 5_000])
def test_a_row_with_too_many_cells_is_refused_by_line(good_rows):
    text = "name,age\n" + "Ann,3\n" * good_rows + "Lee, Bob,4\nCy,5\n"
    with pytest.raises(InputError, match=f"Line {good_rows + 2:,} .* 3 cells"):
        read(text)


@pytest.mark.parametrize("good_rows", [2, 5_000])
def test_an_unclosed_quote_is_refused_by_line(good_rows):
    with pytest.raises(InputError, match=f"line {good_rows + 2:,} that is never closed"):
        read("age,name\n" + "3,Ann\n" * good_rows + '4,"Bob')


def test_late_empty_cells_past_the_header_are_harmless():
    assert read("a,b\n" + "1,2\n" * 1000 + "3,4,,,,\n5,6\n").table.rows == 1002


def test_notes_below_a_long_file_with_quoted_line_breaks():
    table = read("n,text\n" + '1,"two\nlines"\n' * 20_000 + "\nSource: us\n").table
    assert (table.rows, table.column("text").labels) == (20_000, ("two\nlines",))


def test_aligned_text_keeps_gaps_and_cells_of_several_words():
    text = """Staff list

name        age   pay  town
----------------------------
Ann Lee      31   2.5  New York
Bobby Ray         3.5  Rome
Cy           22        Oslo
Di Lo        50   4.5  Oslo
Source: our own books
"""
    assert contents(read(text.encode()).table) == {
        "name": ("categorical", ["Ann Lee", "Bobby Ray", "Cy", "Di Lo"]),
        "age": ("numeric", ["31", "", "22", "50"]),
        "pay": ("numeric", ["2.5", "3.5", "", "4.5"]),
        "town": ("categorical", ["New York", "Rome", "Oslo", "Oslo"]),
    }


def test_spaces_can_be_chosen_for_a_table_of_words():
    assert list(read("a b / x y / z y", separator=" ").table.by_name) == ["a", "b"]


@pytest.mark.parametrize("piece_bytes", [1, 7, 100])
@pytest.mark.parametrize("cell", ["plain", '"two\nlines"', '5" pipe', '"a ""b"",\n\n1,c"'])
def test_where_a_file_is_cut_into_pieces_does_not_matter(monkeypatch, piece_bytes, cell):
    text = "code,x,k\n" + f"12,1.5,{cell}\n\n13,,b\n14\n" * 4 + "015,2,b"
    whole = contents(read(text.encode()).table)
    assert (len(whole["code"][1]), whole["code"][1][-1]) == (13, "015")
    monkeypatch.setattr("narm_core.reading.readers.body._PIECE_BYTES", piece_bytes)
    monkeypatch.setattr("narm_core.reading.readers.text_grid._BLOCK_BYTES", piece_bytes)
    assert contents(read(text.encode()).table) == whole


@pytest.mark.parametrize("extra", [",x", ",,x", ",,,,x"])
@pytest.mark.parametrize("above", ["", "\n \n"])
def test_a_long_row_is_refused_even_as_the_first_of_a_piece(monkeypatch, extra, above):
    rows = "".join(f"{n % 7},{n % 5}.5,k{n % 3}\n" for n in range(400))
    monkeypatch.setattr(
        "narm_core.reading.readers.body._cuts", lambda b: [b.start, b.start + len(rows), b.end]
    )
    with pytest.raises(InputError, match=f"Line {402 + above.count(chr(10))} .* cells"):
        read(f"a,b,c\n{rows}{above}1,2.5,k1{extra}\n{rows}".encode())


PADDED_LINES = {"header": [0], "early": [5], "late": [380], "all": range(402)}


@pytest.mark.parametrize("padded", PADDED_LINES)
@pytest.mark.parametrize("padding", [1, 5, 3000])
def test_empty_cells_that_run_on_are_not_parsed_for_every_row(monkeypatch, padded, padding):
    lines = ["code,size,kind", *(f'{n % 7:03},{n % 5}.5,"k,""\n{n % 3}"' for n in range(401))]
    clean = contents(read("\n".join(lines).encode()).table)
    for line in PADDED_LINES[padded]:
        lines[line] += "," * padding
    widths, parts = [], Parser.parts
    monkeypatch.setattr(Parser, "parts", lambda p, piece: widths.append(p.width) or parts(p, piece))
    assert contents(read("\n".join(lines).encode()).table) == clean
    assert max(widths) <= 6


def test_a_cell_far_down_under_a_padded_header_is_kept():
    rows = [f"{n % 7},k{n % 3}" for n in range(400)]
    rows[390] += ",,,late"
    table = read("\n".join(["a,b" + "," * 50, *rows]).encode()).table
    assert (len(table.columns), table.columns[2].cell(390)) == (3, "late")


def test_empty_columns_before_a_far_name_count_towards_the_limit():
    with pytest.raises(InputError, match="5,002 columns; the limit"):
        read(b"a,b" + b"," * 5000 + b"c\n1,2\n3,4\n")


def test_among_padded_rows_an_inch_mark_is_text_and_an_open_quote_is_refused():
    rows = "size,kind\n" + "".join(f"{n},k{n % 3}{',' * 9}\n" for n in range(20))
    assert read(f'{rows}7,5" nail\n'.encode()).table.columns[1].cell(20) == '5" nail'
    with pytest.raises(InputError, match="line 22 that is never closed"):
        read(f'{rows}7,"long na'.encode())


@pytest.mark.parametrize("separator", ["\t", ";", "|", ","])
def test_one_row_with_spaces_in_its_cells_is_split_at_its_separator(separator):
    rows = [[*"abcdefg"], [45.6, "", "56 kg", "case 674627", 5, "2024-01-05 10:30", 7]]
    table = read(text_of(rows, separator).encode()).table
    assert (list(table.by_name), table.column("g").cell(0)) == (rows[0], "7")


def test_one_tab_among_aligned_numbers_is_no_separator():
    text = "".join(f'{n}.5   {n + 4}   {n * n}\t"car {n}"\n' for n in range(9))
    assert len(read(text.encode()).table.columns) == 4

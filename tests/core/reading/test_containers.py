"""Archives, JSON, databases, transport files, and what a workbook's formats show."""

import bz2
import gzip
import json
import lzma
import re
import sqlite3
import tempfile
from contextlib import closing
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
import xlwt

from narm_core.errors import InputError
from narm_core.reading.collecting import from_array
from narm_core.reading.examples import write_examples
from narm_core.reading.opening import open_dataset, read_dataset
from narm_core.reading.readers import sheet_facts
from narm_core.reading.readers.display_formats import as_sas_shows
from narm_core.reading.readers.request import Request
from narm_core.table.options import ReadOptions
from narm_core.table.questions import UnclearFile
from tests.core.reading.opening import cells, contents, read
from tests.core.reading.test_refusals import repack
from tests.support import shared

FRAME = pd.DataFrame({"dose": [2.5, None, 7], "ok": ["y", "n", "y"]})
CSV = FRAME.to_csv(index=False).encode()
CLEAN = {"dose": ("numeric", ["2.5", "", "7"]), "ok": ("categorical", ["y", "n", "y"])}


def opened(path, **options):
    return open_dataset(path, ReadOptions(**options))


def zipped(path, members):
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_a_compressed_table_opens_and_leaves_nothing_behind(tmp_path, monkeypatch, suffix, module):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (path := tmp_path / f"trial.csv.{suffix}").write_bytes(module.compress(CSV))
    dataset = opened(path)
    assert (contents(dataset.table), dataset.name, dataset.path) == (CLEAN, "trial", str(path))
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match="cut short"):
        opened(path)
    assert list(tmp_path.iterdir()) == [path]


def test_a_zip_offers_its_tables_and_their_sheets(tmp_path):
    examples = {path.name: path.read_bytes() for path in write_examples(tmp_path)}
    with xlsxwriter.Workbook(tmp_path / "b.xlsx") as book:
        for name in ("One", "Two"):
            book.add_worksheet(name).write_column(0, 0, [name, 5, 7])
    members = {"../../a.csv": CSV, "__MACOSX/._a.csv": "x", "read me.pdf": "x"}
    members |= {"d/b.xlsx": (tmp_path / "b.xlsx").read_bytes(), "c.sav": examples["table.sav"]}
    path = zipped(tmp_path / "t.zip", members)
    request = Request(path, ReadOptions())
    assert list(read_dataset(request).table.by_name) == ["One"]
    assert request.found.sheets[-2:] == ["d/b.xlsx/One", "d/b.xlsx/Two"]
    assert list(opened(path, sheet="d/b.xlsx/Two").table.by_name) == ["Two"]
    assert contents(opened(path, sheet="1").table) == CLEAN
    assert opened(path, sheet="c.sav").table.rows == 12
    with pytest.raises(UnclearFile, match='no file "e"'):
        opened(path, sheet="e")
    alone = zipped(tmp_path / "u.zip", {"b.xlsx": members["d/b.xlsx"]})
    assert list(opened(alone, sheet="Two").table.by_name) == ["Two"]


def test_archives_past_the_limit_or_without_a_table_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("narm_core.reading.readers.unpacking._HARMLESS_BYTES", 1000)
    (tmp_path / "t.gz").write_bytes(gzip.compress(b"1,2\n" * 500_000))
    for path in (tmp_path / "t.gz", zipped(tmp_path / "t.zip", {"a.csv": "1,2\n" * 500_000})):
        with pytest.raises(InputError, match="would unpack"):
            opened(path)
    with pytest.raises(InputError, match="without a table"):
        opened(zipped(tmp_path / "t.zip", {"a.png": "x", "b.png": "x"}))
    with pytest.raises(InputError, match="is a document"):
        opened(zipped(tmp_path / "t.docx", {"[Content_Types].xml": "x"}))


@pytest.mark.parametrize(
    "text",
    [
        *(FRAME.to_json(orient=orient) for orient in ("records", "columns", "split")),
        FRAME.to_json(orient="records", lines=True),
        FRAME.to_json(orient="table", index=False),
        json.dumps(FRAME.to_dict("list"), indent=2),
        json.dumps([list(FRAME), *FRAME.to_numpy().tolist()]),
        json.dumps({"count": 3, "result": {"rows": FRAME.to_dict("records")}}),
        "\ufeff" + FRAME.to_json(orient="records"),
    ],
)
def test_ways_to_write_json(text):
    assert contents(read(text.encode()).table) == CLEAN


def test_half_an_emoji_in_json_is_replaced():
    table = read(rb'[{"a": "x\ud83d"}, {"a": "\ud83d\ude00"}, {"a": "\\ud83d"}]').table
    assert cells(table.column("a")) == ["x\ufffd", "😀", r"\ud83d"]


def test_inner_records_lists_and_long_integers_of_json():
    text = '{"id": 12345678901234567891, "at": {"town": "Ulm"}, "tags": ["a", "b"]}\n{"id": 5}'
    table = read(text.encode()).table
    assert {column.name: cells(column) for column in table.columns} == {
        "id": ["12345678901234567891", "5"],
        "at.town": ["Ulm", ""],
        "tags": ["a; b", ""],
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"a": 1}\n{"a": }', "line 2"),
        ('```json\n[{"a": 1}]\n```', "line 1"),
        ('{"a": 1, "b": [2]}', "without a list of records"),
        ('{"a":' * 9_000, "nested too deeply"),
        (json.dumps([{f"k{n}": 1} for n in range(2_001)]), "limit is 2,000"),
    ],
    ids=range(5),
)
def test_json_that_is_no_table(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text.encode())


def test_a_database_offers_its_tables_and_is_only_read(tmp_path):
    path = tmp_path / "a #1 %41.db"
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        FRAME[:1].to_sql("few", database, index=False)
        FRAME.to_sql('the "trial"', database, index=False)
        database.execute("CREATE VIEW doses AS SELECT dose FROM few")
        assert contents(opened(path).table) == CLEAN  # from the log
    before = path.read_bytes()
    dataset = opened(path)
    assert contents(dataset.table) == CLEAN and '"few", "doses"' in dataset.notes[0]
    assert list(opened(path, sheet="doses").table.by_name) == ["dose"]
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)
    with pytest.raises(InputError, match="for sheets and text files"):
        opened(path, range="A1:B2")


@pytest.mark.parametrize("version", [5, 8])
def test_a_transport_file_with_two_tables(tmp_path, version):
    path, parts = tmp_path / "t.xpt", []
    for name, frame in {"ONE": FRAME, "TWO": pd.DataFrame({"x": range(20)})}.items():
        pyreadstat.write_xport(frame, path, table_name=name, file_format_version=version)
        parts.append(path.read_bytes())
    path.write_bytes(parts[0] + parts[1][240:])
    dataset = opened(path)
    assert contents(dataset.table) == CLEAN and '"TWO"' in dataset.notes[0]
    assert cells(opened(path, sheet="two").table.column("x")) == list(map(str, range(20)))


@pytest.mark.parametrize("encoding", ["utf_8", "cp1252", "mac_roman", "iso8859_2", "latin-1"])
def test_the_encoding_of_a_statistics_file_goes_by_its_usual_name(tmp_path, encoding):
    word, path = "Zürich".encode(encoding), tmp_path / "t.xpt"
    pyreadstat.write_xport(pd.DataFrame({"town": ["Q" * len(word)] * 2, "x": [5, 7]}), path)
    path.write_bytes(path.read_bytes().replace(b"Q" * len(word), word))
    assert opened(path, encoding=encoding).table.column("town").cell(0) == "Zürich"
    for wrong in ["klingon"] + [None, "utf_8"] * (encoding != "utf_8"):
        with pytest.raises(UnclearFile, match="in the encoding") as refusal:
            opened(path, encoding=wrong)
        assert "damaged" not in str(refusal.value)


def test_a_sas_format_with_a_width_keeps_its_labels(tmp_path, monkeypatch):
    path, catalog = tmp_path / "t.xpt", tmp_path / "formats.sas7bcat"
    pyreadstat.write_xport(pd.DataFrame({"w": [1, 2, 1]}), path, variable_format={"w": "SHOP8."})
    catalog.write_bytes(b"no catalog")
    dataset = opened(path)
    assert cells(dataset.table.column("w")) == ["1", "2", "1"] and "labels" in dataset.notes[0]
    facts = pyreadstat.metadata_container(value_labels={"SHOP.": {1.0: "R", 2.0: "SAS"}})
    monkeypatch.setattr(pyreadstat, "read_sas7bcat", lambda *_, **__: (None, facts))
    assert cells(opened(path).table.column("w")) == ["R", "SAS", "R"]


@pytest.mark.parametrize(
    ("format", "number"),
    [
        ("E8601LX25", 3653 * 86_400),
        ("FRADFDT", 3653 * 86_400),
        ("DEUDFDE9", 3653),
        ("YYWEEKU", 3653),
    ],
)
def test_rarer_date_formats_of_sas(format, number):
    shown = as_sas_shows(from_array("d", pd.Series([number]).to_numpy()), format)
    assert (shown.declared, shown.numbers.tolist()) == ("date", [0])


def write_formatted(path, columns):
    """Each column is a format and its numbers."""
    if path.suffix == ".xls":
        sheet = (book := xlwt.Workbook()).add_sheet("s")
    else:
        sheet = (book := xlsxwriter.Workbook(path)).add_worksheet()
    for at, (format, numbers) in enumerate(columns.items()):
        is_old = path.suffix == ".xls"
        style = xlwt.easyxf("", format) if is_old else book.add_format({"num_format": format})
        for row, value in enumerate([f"c{at}", *numbers]):
            sheet.write(row, at, value, style)
    book.save(path) if is_old else book.close()
    return path


@pytest.mark.parametrize("suffix", [".xlsx", ".xls"])
def test_codes_keep_the_zeros_that_the_sheet_shows(tmp_path, suffix):
    columns = {"0000000": [12, 4501], "000\\-00": [712, 1234567], "00": [15, 70], "000": [1.5, 2]}
    assert contents(opened(write_formatted(tmp_path / f"t{suffix}", columns)).table) == {
        "c0": ("categorical", ["0000012", "0004501"]),
        "c1": ("categorical", ["007-12", "12345-67"]),
        "c2": ("numeric", ["15", "70"]),
        "c3": ("numeric", ["1.5", "2"]),
    }


def test_codes_keep_their_zeros_in_an_ods(tmp_path):
    path = next(path for path in write_examples(tmp_path) if path.suffix == ".ods")
    cell = rb'(office:value="(\d)\.0"[^>]*?)(?:/>|>.*?</table:table-cell>)'
    padded = rb"\1><text:p>00\2</text:p></table:table-cell>"
    repack(path, "content.xml", lambda xml: re.sub(cell, padded, xml))
    assert cells(opened(path).table.column("size"))[:2] == ["003", "004"]


@pytest.mark.parametrize("without", [rb' r="[A-Z]+\d+"', rb' r="\w+"', rb' r="B\d+"'])
def test_cells_without_an_address_are_read_as_shown(tmp_path, monkeypatch, without):
    monkeypatch.setattr(sheet_facts, "_BLOCK_BYTES", 300)
    path = write_formatted(tmp_path / "t.xlsx", {"0.0": [0.5] * 20, "0%": [0.25] * 20})
    repack(path, "xl/worksheets/sheet1.xml", lambda xml: re.sub(without, b"", xml))
    assert [set(cells(column)) for column in opened(path).table.columns] == [{"0.5"}, {"25"}]


def test_an_xls_opens_though_its_formats_cannot_be_read(tmp_path, monkeypatch):
    monkeypatch.setattr(sheet_facts, "_xls_book", lambda _request: 1 / 0)
    dataset = opened(write_formatted(tmp_path / "t.xls", {"0%": [0.25, 0.5]}))
    assert dataset.table.rows == 2 and "library" in dataset.notes[0]


def test_an_xls_with_a_wrong_count_of_strings_keeps_its_percentages():
    table = opened(shared("data/cases/wrong-string-count.xls")).table
    assert (table.rows, len(table.columns)) == (42, 26)
    assert 40 < table.columns[14].extent[0] < table.columns[14].extent[1] < 100


def test_a_sheet_that_describes_the_data_is_passed_over(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        about, data = book.add_worksheet(), book.add_worksheet()
        for n in range(25):
            about.write_row(n, 0, [f"v{n}", f"meaning of measure number {n}", "cm", n * n / 7])
        for n in range(401):
            data.write_row(n, 0, [n % 7, n % 9 + 0.5] if n else ["a", "b"])
    assert opened(tmp_path / "t.xlsx").table.rows == 400

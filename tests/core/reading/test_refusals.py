import gzip
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
import xlsxwriter

from narm_core.errors import InputError
from narm_core.reading.examples import write_examples
from narm_core.reading.opening import open_dataset, read_dataset
from narm_core.reading.readers.request import Request
from narm_core.table import limits
from narm_core.table.options import ReadOptions
from tests.core.reading.opening import read


@pytest.fixture
def examples(tmp_path):
    return {path.suffix: path for path in write_examples(tmp_path)}


def repack(path, member, change):
    with ZipFile(path) as package:
        members = {name: package.read(name) for name in package.namelist()}
    members[member] = change(members[member])
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as package:
        for name, content in members.items():
            package.writestr(name, content)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b" \n\n", "is empty"),
        (b"\xef\xbb\xbf", "no rows"),
        (b"a,b\n", "no rows"),
        (b",,\n,,\n", "no rows"),
        (np.random.default_rng(0).bytes(5000), "not text"),
        (bytes(5000), "binary"),
        ("a,b\n1,2\n".encode("utf-16-le"), "encoding"),
        (gzip.compress(gzip.compress(b"a,b\n1,2\n")), "Unpack"),
        (gzip.compress(b"X\n\0\0\0\3\0\4"), r"write.csv\(readRDS\(.t.csv"),
        (b"RDX3\nX\n\0\0\0\3", "In R, run load"),
        (b"%PDF-1.7", "PDF"),
        (b"<html><table>", "web page"),
        (b'[{"a": 1}, ', "JSON"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        (b"PARE\x15\x00", "encrypted"),
        (b",".join([b"a"] * 2001) + b"\n" + b",".join([b"1"] * 2001), "limit is 2,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_table_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        open_dataset(tmp_path / "t.csv")


def test_a_missing_file_a_folder_and_a_locked_file(tmp_path, examples, monkeypatch):
    with pytest.raises(InputError, match="There is no file"):
        open_dataset(tmp_path / "gone.csv")
    with pytest.raises(InputError, match="a folder"):
        open_dataset(tmp_path)

    def locked(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "open", locked)
    with pytest.raises(InputError, match="locked"):
        open_dataset(examples[".xlsx"])


@pytest.mark.parametrize("suffix", [".xlsx", ".xls", ".ods", ".sav", ".dta", ".parquet", ".dbf"])
@pytest.mark.parametrize("share", [0.1, 0.4, 0.9])
def test_a_truncated_file_is_refused(examples, suffix, share):
    data = examples[suffix].read_bytes()
    examples[suffix].write_bytes(data[: int(len(data) * share)])
    with pytest.raises(InputError, match="damaged or cut short"):
        open_dataset(examples[suffix])


@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_ROWS", 11), ("MAX_COLUMNS", 2), ("MAX_CELLS", 35)]
)
def test_every_format_obeys_each_limit_exactly(examples, monkeypatch, limit, value):
    for path in examples.values():
        monkeypatch.setattr(limits, limit, value)
        with pytest.raises(InputError, match=f"limit (of|is) {value}"):
            open_dataset(path)
        monkeypatch.setattr(limits, limit, value + 1)
        assert open_dataset(path).table.rows == 12


def test_a_large_text_file_past_the_limit_is_refused_before_it_is_held(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 2000)
    assert read(b"a,b\n" + b'1,"x\n\ny"\n\n' * 1000).table.rows == 1000
    monkeypatch.delattr("narm_core.reading.readers.delimited._utf8")
    with pytest.raises(InputError, match="more cells"):
        read(b"a,b\n" + b"1,2\n" * 2000)


def test_short_rows_below_a_wide_header_are_refused_on_the_way(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 100_000)
    monkeypatch.delattr("narm_core.reading.readers.body.joined")
    header = ",".join(f"c{n}" for n in range(100))
    with pytest.raises(InputError, match="more cells"):
        read(f"{header}\n" + "1,2\n" * 5000)


def test_a_small_archive_that_unpacks_to_a_huge_one(examples):
    repack(examples[".xlsx"], "xl/sharedStrings.xml", lambda xml: xml + bytes(70 << 20))
    with pytest.raises(InputError, match="would unpack"):
        open_dataset(examples[".xlsx"])


@pytest.mark.parametrize("corner", ["XFD1048576", "CA1000000"])
def test_a_far_cell_cannot_exhaust_memory(tmp_path, corner):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "a")
        sheet.write(corner, 1)
    with pytest.raises(InputError, match="limit"):
        open_dataset(tmp_path / "far.xlsx")


def test_a_far_cell_that_is_only_formatted_is_harmless(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["a", 1, 2])
        sheet.write_blank("XFD1048576", None, book.add_format({"bold": True}))
    assert open_dataset(tmp_path / "far.xlsx").table.rows == 2


def test_repeated_rows_of_an_ods_cannot_exhaust_memory(examples):
    repeated = b'<table:table-row table:number-rows-repeated="900000000">'
    repack(examples[".ods"], "content.xml", lambda xml: xml.replace(b"<table:table-row>", repeated))
    with pytest.raises(InputError, match="limit"):
        open_dataset(examples[".ods"])


def test_reading_can_be_stopped_and_reports_progress(examples):
    for path in examples.values():
        request = Request(path, ReadOptions())
        read_dataset(request)
        assert request.found.fraction_read > 0.5
        request.stop.request()
        with pytest.raises(InputError, match="cancelled"):
            read_dataset(request)


def test_a_parquet_file_that_crashes_its_library_is_refused(tmp_path):
    """The byte makes the length of a column negative."""
    data = bytearray(Path(__file__).with_name("ordered_int96.parquet").read_bytes())
    data[544] = 255
    (tmp_path / "f").write_bytes(data)
    with pytest.raises(InputError, match="damaged"):
        open_dataset(tmp_path / "f")

"""What a sheet holds beside its values, and the library that reads them leaves out.

calamine lays a sheet out as one rectangle in memory, and ends the process if that fails. A tiny
file can ask for billions of cells, so each sheet is also measured here, in a stream.
"""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from io import StringIO
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile

from narm_core.errors import InputError
from narm_core.reading.readers.request import Request
from narm_core.reading.readers.unpacking import member_named
from narm_core.table.cell_range import column_letters, column_number
from narm_core.table.limits import check_size

_HARMLESS_CELLS = 10_000_000
_BLOCK_BYTES = 1 << 21
_MOST_LETTERS = 6
"""Of a column's name. Any more are as surely past the limit, and slow to add up."""
PERCENT = "%"

_LITERAL = re.compile(r'"[^"]*"|[\\_*].')
_CODE_FORMAT = re.compile(r"0{2,20}(?:[-/ ]0{1,9}){0,5}")
_FILLED_CELL = re.compile(rb""" r=["']([A-Z]+)(\d+)["'][^>]*+(?<!/)>""")
_VALUELESS = re.compile(
    rb'<c r="([A-Z]+)(\d+)"'
    rb'(?:[^>]* t="e"|(?![^>]* t="str")[^>]*><f>[^<]*</f>(?:<v ?/>|<v></v>|</c>))'
)
_FORMULA_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*><f(?:[^>]*/>|[^>]*>[^<]*</f>)<v>([^<]+)<')
_HIDDEN_ROW = re.compile(rb"""row(?=[^>]* hidden=["'][1t])[^>]* r=["'](\d+)""")
_STYLED_CELL = rb"""c(?=[^>]* s=["'](%s)["'])[^>]* r=["']([A-Z]+)(\d+)"""
_MERGED = re.compile(rb"""mergeCell[^>]* ref=["']([A-Z]+)(\d{1,9}):[A-Z]+(\d{1,9})""")
_PLACED_TAG = re.compile(rb"""<(?:\w+:)?(c|row)(?=[\s/>])(?:(?=[^>]* r=["']([A-Z]*)(\d{1,9})))?""")
_UNPLACED_TAG = re.compile(rb"<(?:\w+:)?(?:c|row)(?! r=)(?=[\s/>])(?![^>]* r=)")
_ODS_TAG = re.compile(
    rb"<table:(table|table-row|table-cell|covered-table-cell)(?=[\s/>])([^>]*)>"
    rb"(?:\s*<text:p>(0\d{1,19})</)?"
)
_ODS_REPEATS = re.compile(rb"""-repeated=["'](\d+)""")
_ODS_SPAN = re.compile(rb"""rows-spanned=["'](\d{1,9})""")
_ODS_HIDDEN = re.compile(rb"""visibility=["'](?:collapse|filter)""")


def _rows_by_column() -> "dict[int, array[int]]":
    return defaultdict(partial(array, "i"))


@dataclass
class SheetFacts:
    """Rows and columns are counted from 0."""

    valueless: list[tuple[int, int]] = field(default_factory=list)
    """The cells with an error or an uncalculated formula, which read as empty."""
    uncalculated: "dict[int, array[int]]" = field(default_factory=_rows_by_column)
    """The cells whose formula was saved with a 0 in place of its value."""
    formats: "dict[str, dict[int, array[int]]]" = field(
        default_factory=partial(defaultdict, _rows_by_column)
    )
    """The cells that are shown as a percentage, or with a pattern of zeros such as 000-00."""
    hidden_rows: list[range] = field(default_factory=list)
    merged: dict[int, list[tuple[int, int]]] = field(default_factory=partial(defaultdict, list))
    """The first and last row of the cells that are merged downwards in each column."""


def xlsx_facts(request: Request, package: ZipFile, sheet: str) -> SheetFacts:
    facts, calculated = SheetFacts(), set[int]()
    book = package.read(member_named(package, "xl/workbook.xml") or "")
    is_stale = re.search(rb"""fullCalcOnLoad=["'][1t]""", book) is not None
    styles = _styles(package)
    styled = re.compile(_STYLED_CELL % b"|".join(styles))
    rows = columns = cells = 0
    member = _sheet_member(package, book, sheet)
    for block in _addressed(_blocks(request, package, member, b"c>")):
        if found := _FILLED_CELL.findall(block):
            letters, numbers = map(set, zip(*found, strict=True))
            rows = max(rows, *map(int, numbers))
            columns = max(columns, 1 + max(map(_column_of, letters)))
            cells += len(found)
            _check_extent(request, rows, columns, cells)
        if b' t="e"' in block or b"</f>" in block:
            facts.valueless += [(int(n) - 1, _column_of(c)) for c, n in _VALUELESS.findall(block)]
        for letter, row, value in _FORMULA_CELL.findall(block) if is_stale else ():
            facts.uncalculated[_column_of(letter)].append(int(row) - 1)
            if value != b"0":
                calculated.add(_column_of(letter))
        for style, letter, row in styled.findall(block) if styles else ():
            facts.formats[styles[style]][_column_of(letter)].append(min(int(row), rows + 1) - 1)
        for letter, top, last in _MERGED.findall(block) if b"mergeCell" in block else ():
            facts.merged[_column_of(letter)].append((int(top) - 1, int(last) - 1))
        if b" hidden=" in block:
            facts.hidden_rows += [range(int(n) - 1, int(n)) for n in _HIDDEN_ROW.findall(block)]
    for column in calculated:
        del facts.uncalculated[column]
    return facts


def ods_facts(request: Request, package: ZipFile) -> list[SheetFacts]:
    """Of every sheet, since the library unpacks them all at once."""
    sheets = [SheetFacts()]
    first = row = column = rows = columns = cells = 0
    for block in _blocks(request, package, "content.xml", b"-cell>"):
        for tag, attributes, padded in _ODS_TAG.findall(block):
            repeats = int(found[1]) if (found := _ODS_REPEATS.search(attributes)) else 1
            if tag == b"table":
                sheets.append(SheetFacts())
                row = rows = columns = cells = 0
            elif tag == b"table-row":
                first, row, column = row, row + repeats, 0
                if _ODS_HIDDEN.search(attributes):
                    sheets[-1].hidden_rows.append(range(first, row))
            else:
                column += repeats
                if b"value" in attributes:
                    rows, columns = row, max(columns, column)
                    cells += 1
                    _check_extent(request, rows, columns, cells)
                    if span := _ODS_SPAN.search(attributes):
                        sheets[-1].merged[column - 1].append((first, first + int(span[1]) - 1))
                    format = PERCENT if b'"percentage"' in attributes else "0" * len(padded)
                    for at in range(column - repeats, column) if format else ():
                        sheets[-1].formats[format][at].extend(range(first, row))
    return sheets[1:]


def xls_facts(request: Request, sheet: str) -> SheetFacts:
    from xlrd import XL_CELL_ERROR

    facts = SheetFacts()
    try:
        book = _xls_book(request)
        cells = book.sheet_by_name(sheet)
    except (InputError, MemoryError, OSError):
        raise
    except Exception:
        request.note(
            f'The library that reads the formats of cells failed on sheet "{sheet}". Percentages '
            "are fractions, and hidden rows and merged cells are not known. Saving as .xlsx helps."
        )
        return facts
    facts.hidden_rows = [range(n, n + 1) for n, row in cells.rowinfo_map.items() if row.hidden]
    for top, bottom, column, _ in cells.merged_cells:
        facts.merged[column].append((top, bottom - 1))
    formats = {key: _kind_of(format.format_str) for key, format in book.format_map.items()}
    styles = {place: formats.get(style.format_key) for place, style in enumerate(book.xf_list)}
    for row in range(cells.nrows):
        for column, cell in enumerate(cells.row(row)):
            if cell.ctype == XL_CELL_ERROR:
                facts.valueless.append((row, column))
            elif format := styles.get(cell.xf_index):
                facts.formats[format][column].append(row)
    return facts


def _xls_book(request: Request) -> Any:
    """Opened without its table of strings, which is not needed, and which xlrd often refuses."""
    from xlrd.book import XL_WORKBOOK_GLOBALS, Book

    book = Book()
    choices = ("formatting_info", "on_demand", "ragged_rows", "ignore_workbook_corruption")
    book.biff2_8_load(
        file_contents=request.read(), logfile=StringIO(), **dict.fromkeys(choices, True)
    )
    book.handle_sst, book._sharedstrings = lambda _data: None, defaultdict(str)
    book.biff_version = book.getbof(XL_WORKBOOK_GLOBALS)
    book.parse_globals()
    book._sheet_list = [None] * len(book.sheet_names())
    return book


def _kind_of(number_format: str | None) -> str | None:
    """PERCENT, a pattern of zeros, or None. A % in quotes is only a letter."""
    if "%" in _LITERAL.sub("", number_format or ""):
        return PERCENT
    positive = (number_format or "").partition(";")[0]
    pattern = re.sub(r'[\\"]|\[[^]]*\]|_.', "", positive)
    return pattern if _CODE_FORMAT.fullmatch(pattern) else None


def _styles(package: ZipFile) -> dict[bytes, str]:
    """The kind of format of each style that has one."""
    if (member := member_named(package, "xl/styles.xml")) is None:
        return {}
    styles = ElementTree.fromstring(package.read(member))
    own = {f.get("numFmtId"): f.get("formatCode") for f in styles.iterfind("{*}numFmts/{*}numFmt")}
    own = {"9": "0%", "10": "0.00%"} | own
    return {
        b"%d" % place: kind
        for place, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if (kind := _kind_of(own.get(style.get("numFmtId"))))
    }


def _addressed(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """A row or cell may leave out its address, and then follows the one before it."""
    row, column, earlier = 0, -1, b""

    def with_address(tag: re.Match[bytes]) -> bytes:
        nonlocal row, column
        if tag[1] == b"row":
            row, column = int(tag[3] or row + 1), -1
            return tag[0] if tag[3] else b'%b r="%d"' % (tag[0], row)
        row, column = int(tag[3] or row), _column_of(tag[2]) if tag[2] else column + 1
        return tag[0] if tag[3] else b'%b r="%b%d"' % (tag[0], column_letters(column).encode(), row)

    for block in blocks:
        if _UNPLACED_TAG.search(block):
            _PLACED_TAG.sub(with_address, earlier)
            block, earlier = _PLACED_TAG.sub(with_address, block), b""
        else:
            earlier = block
        yield block


def _sheet_member(package: ZipFile, book: bytes, sheet: str) -> str:
    entries = ElementTree.fromstring(book).iterfind(".//{*}sheet")
    entry = next(entry for entry in entries if entry.get("name") == sheet)
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    links = package.read(member_named(package, "xl/_rels/workbook.xml.rels") or "")
    target = next(e.attrib["Target"] for e in ElementTree.fromstring(links) if e.get("Id") == link)
    return member_named(package, f"xl/{target.lstrip('/').removeprefix('xl/')}") or target


@lru_cache(maxsize=1 << 14)
def _column_of(letters: bytes) -> int:
    return column_number(letters[:_MOST_LETTERS].decode())


def _check_extent(request: Request, rows: int, columns: int, cells: int) -> None:
    check_size(rows - 1, columns)
    if rows * columns > max(_HARMLESS_CELLS, 50 * cells):
        raise InputError(
            f'A sheet of "{request.name}" reaches to row {rows:,} and column {columns:,} with only '
            f"{cells:,} cells written out, which is past the limit. Delete what lies outside the "
            "table, or save it as CSV."
        )


def _blocks(request: Request, package: ZipFile, member: str, ending: bytes) -> Iterator[bytes]:
    """Pieces of an XML file that end with a tag: one that has this ending, where there is any."""
    rest = b""
    with package.open(member) as stream:
        for block in iter(partial(stream.read, _BLOCK_BYTES), b""):
            request.check_stop()
            block = rest[-_BLOCK_BYTES:] + block
            whole, end, rest = block.rpartition(ending if ending in block else b">")
            yield whole + end
    yield rest

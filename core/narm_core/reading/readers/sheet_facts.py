"""What a sheet holds beside its values, and the library that reads them leaves out.

calamine lays a sheet out as one rectangle in memory, and ends the process if that fails. A tiny
file can ask for billions of cells, so each sheet is also measured here, in a stream.
"""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from io import StringIO
from xml.etree import ElementTree
from zipfile import ZipFile

from narm_core.errors import InputError
from narm_core.reading.readers.request import Request
from narm_core.reading.readers.unpacking import member_named
from narm_core.table.limits import check_size

_HARMLESS_CELLS = 10_000_000
_BLOCK_BYTES = 1 << 21
_MOST_LETTERS = 6
"""Of a column's name. Any more are as surely past the limit, and slow to add up."""
_BUILT_IN_PERCENT = {"9", "10"}

_LITERAL = re.compile(r'"[^"]*"|[\\_*].')
_FILLED_CELL = re.compile(rb""" r=["']([A-Z]+)(\d+)["'][^>]*+(?<!/)>""")
_VALUELESS_CELL = re.compile(
    rb'<c r="(\w+)"(?:[^>]* t="e"|(?![^>]* t="str")[^>]*><f>[^<]*</f>(?:<v ?/>|<v></v>|</c>))'
)
_FORMULA_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*><f(?:[^>]*/>|[^>]*>[^<]*</f>)<v>([^<]+)<')
_HIDDEN_ROW = re.compile(rb"""row(?=[^>]* hidden=["'][1t])[^>]* r=["'](\d+)""")
_STYLED_CELL = rb"""c(?=[^>]* s=["'](?:%s)["'])[^>]* r=["']([A-Z]+)(\d+)"""
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(?=[\s/>])([^>]*)>")
_ODS_REPEATS = re.compile(rb"""-repeated=["'](\d+)""")
_ODS_SPAN = re.compile(rb"""rows-spanned=["'](\d{1,9})""")
_ODS_HIDDEN = re.compile(rb"""visibility=["'](?:collapse|filter)""")


def _rows_by_column() -> "dict[int, array[int]]":
    return defaultdict(partial(array, "i"))


@dataclass
class SheetFacts:
    """Rows and columns are counted from 0."""

    valueless: list[str] = field(default_factory=list)
    """The cells with an error or an uncalculated formula, which read as empty."""
    uncalculated: "dict[int, array[int]]" = field(default_factory=_rows_by_column)
    """The cells whose formula was saved with a 0 in place of its value."""
    percentages: "dict[int, array[int]]" = field(default_factory=_rows_by_column)
    hidden_rows: list[range] = field(default_factory=list)
    merged: list[tuple[tuple[int, int], tuple[int, int]]] = field(default_factory=list)
    """The first and last cell of what an OpenDocument sheet merges downwards."""


def xlsx_facts(request: Request, package: ZipFile, sheet: str) -> SheetFacts:
    facts, calculated = SheetFacts(), set[int]()
    book = package.read(member_named(package, "xl/workbook.xml") or "")
    is_stale = re.search(rb"""fullCalcOnLoad=["'][1t]""", book) is not None
    styles = "|".join(_percent_styles(package)).encode()
    rows = columns = cells = 0
    for block in _blocks(request, package, _sheet_member(package, book, sheet), b"c>"):
        if found := _FILLED_CELL.findall(block):
            letters, numbers = map(set, zip(*found, strict=True))
            rows = max(rows, *map(int, numbers))
            columns = max(columns, 1 + max(map(_column_of, letters)))
            cells += len(found)
            _check_extent(request, rows, columns, cells)
        if b' t="e"' in block or b"</f>" in block:
            facts.valueless += map(bytes.decode, _VALUELESS_CELL.findall(block))
        for letter, row, value in _FORMULA_CELL.findall(block) if is_stale else ():
            facts.uncalculated[_column_of(letter)].append(int(row) - 1)
            if value != b"0":
                calculated.add(_column_of(letter))
        for letter, row in re.findall(_STYLED_CELL % styles, block) if styles else ():
            facts.percentages[_column_of(letter)].append(min(int(row), rows + 1) - 1)
        if b" hidden=" in block:
            facts.hidden_rows += [range(int(n) - 1, int(n)) for n in _HIDDEN_ROW.findall(block)]
    for column in calculated:
        del facts.uncalculated[column]
    return facts


def ods_facts(request: Request, package: ZipFile) -> list[SheetFacts]:
    """Of every sheet, since the library unpacks them all at once."""
    sheets = [SheetFacts()]
    first = row = column = rows = columns = cells = 0
    for block in _blocks(request, package, "content.xml", b">"):
        for tag, attributes in _ODS_TAG.findall(block):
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
                        last = first + int(span[1]) - 1
                        sheets[-1].merged.append(((first, column - 1), (last, column - 1)))
                    for at in (
                        range(column - repeats, column) if b'"percentage"' in attributes else ()
                    ):
                        sheets[-1].percentages[at].extend(range(first, row))
    return sheets[1:]


def xls_facts(request: Request, sheet: str) -> SheetFacts:
    import xlrd

    facts = SheetFacts()
    with request.open() as stream:
        book = xlrd.open_workbook(
            file_contents=stream.read(),
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,
            logfile=StringIO(),
        )
    cells = book.sheet_by_name(sheet)
    facts.hidden_rows = [range(n, n + 1) for n, row in cells.rowinfo_map.items() if row.hidden]
    percent = {key for key, format in book.format_map.items() if _is_percent(format.format_str)}
    styles = {place for place, style in enumerate(book.xf_list) if style.format_key in percent}
    for row in range(cells.nrows):
        for column, cell in enumerate(cells.row(row)):
            if cell.ctype == xlrd.XL_CELL_ERROR:
                facts.valueless.append(xlrd.cellname(row, column))
            elif cell.xf_index in styles:
                facts.percentages[column].append(row)
    return facts


def _is_percent(number_format: str | None) -> bool:
    """A % in quotes is only a letter, and leaves the number as it is."""
    return "%" in _LITERAL.sub("", number_format or "")


def _percent_styles(package: ZipFile) -> list[str]:
    if (member := member_named(package, "xl/styles.xml")) is None:
        return []
    styles = ElementTree.fromstring(package.read(member))
    own = {f.get("numFmtId"): f.get("formatCode") for f in styles.iterfind("{*}numFmts/{*}numFmt")}
    return [
        str(place)
        for place, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if (key := style.get("numFmtId")) in _BUILT_IN_PERCENT or _is_percent(own.get(key))
    ]


def _sheet_member(package: ZipFile, book: bytes, sheet: str) -> str:
    entries = ElementTree.fromstring(book).iterfind(".//{*}sheet")
    entry = next(entry for entry in entries if entry.get("name") == sheet)
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    links = package.read(member_named(package, "xl/_rels/workbook.xml.rels") or "")
    target = next(e.attrib["Target"] for e in ElementTree.fromstring(links) if e.get("Id") == link)
    return member_named(package, f"xl/{target.lstrip('/').removeprefix('xl/')}") or target


@lru_cache(maxsize=1 << 14)
def _column_of(letters: bytes) -> int:
    letters = letters[:_MOST_LETTERS]
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1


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

"""Refusing a workbook that is encrypted or too large, before the library unpacks it.

calamine lays a sheet out as one rectangle in memory, and ends the process if that fails. A tiny
file can ask for billions of cells, so each sheet is measured first, in a stream.
"""

import re
from collections.abc import Iterator
from functools import partial
from xml.etree import ElementTree
from zipfile import ZipFile

from narm_core.errors import InputError
from narm_core.reading.readers.request import Request
from narm_core.table.limits import check_size

_MAX_UNPACKED_BYTES = 4 << 30
_HARMLESS_BYTES = 64 << 20
_MAX_PACKING_RATIO = 100
_HARMLESS_CELLS = 10_000_000
_BLOCK_BYTES = 1 << 21

_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")
_FILLED_CELL = re.compile(rb""" r=["']([A-Z]+)(\d+)["'][^>]*+(?<!/)>""")
_VALUELESS_CELL = re.compile(
    rb'<c r="(\w+)"(?:[^>]* t="e"|(?![^>]* t="str")[^>]*><f>[^<]*</f>(?:<v ?/>|<v></v>|</c>))'
)
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(?=[\s/>])([^>]*)>")
_ODS_REPEATS = re.compile(rb"""-repeated=["'](\d+)""")


def password_refusal(request: Request) -> InputError:
    return InputError(
        f'"{request.name}" is encrypted with a password. Save a copy without one, and open that.'
    )


def check_package(request: Request) -> None:
    with request.open() as stream:
        if stream.read(2) != b"PK":
            if _ENCRYPTED_STREAM in stream.read():
                raise password_refusal(request)
            return
        with ZipFile(stream) as package:
            _check_members(request, package)
            if "content.xml" in package.namelist():
                if b"encryption-data" in package.read("META-INF/manifest.xml"):
                    raise password_refusal(request)
                _check_ods(request, package)


def _check_members(request: Request, package: ZipFile) -> None:
    unpacked = sum(member.file_size for member in package.infolist())
    if unpacked > min(_MAX_UNPACKED_BYTES, max(_HARMLESS_BYTES, request.size * _MAX_PACKING_RATIO)):
        raise InputError(
            f'"{request.name}" would unpack to {unpacked / 1e6:,.0f} MB, which is past the limit '
            "for a workbook of its size. If it is a real table, save it as CSV."
        )
    names = package.namelist()
    if "encrypted-package" in names or any(member.flag_bits & 1 for member in package.infolist()):
        raise password_refusal(request)
    if "xl/workbook.xml" not in names and "content.xml" not in names:
        raise InputError(
            f'"{request.name}" is an archive, but no .xlsx or .ods workbook. '
            "Unpack it, or save the table in it as CSV or .xlsx."
        )


def survey_sheet(request: Request, sheet: str) -> list[str]:
    """Checks an xlsx sheet, and names its errors and uncalculated formulas, which read as empty.

    An xls sheet is small by design, and all ods sheets are checked at once.
    """
    valueless: list[str] = []
    with request.open() as stream:
        if stream.read(2) != b"PK":
            return valueless
        with ZipFile(stream) as package:
            if "xl/workbook.xml" not in package.namelist():
                return valueless
            rows = columns = cells = 0
            for block in _blocks(request, package, _sheet_member(package, sheet)):
                if found := _FILLED_CELL.findall(block):
                    letters, numbers = map(set, zip(*found, strict=True))
                    rows = max(rows, *map(int, numbers))
                    columns = max(columns, *map(_column_number, letters))
                    cells += len(found)
                    _check_extent(request, rows, columns, cells)
                if b' t="e"' in block or b"</f>" in block:
                    valueless += map(bytes.decode, _VALUELESS_CELL.findall(block))
    return valueless


def _sheet_member(package: ZipFile, sheet: str) -> str:
    book = ElementTree.fromstring(package.read("xl/workbook.xml"))
    entry = next(entry for entry in book.iterfind(".//{*}sheet") if entry.get("name") == sheet)
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    links = ElementTree.fromstring(package.read("xl/_rels/workbook.xml.rels"))
    target = next(entry.attrib["Target"] for entry in links if entry.get("Id") == link)
    member = f"xl/{target.lstrip('/').removeprefix('xl/')}".casefold()
    return next(name for name in package.namelist() if name.casefold() == member)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _check_ods(request: Request, package: ZipFile) -> None:
    row = column = rows = columns = cells = 0
    for block in _blocks(request, package, "content.xml"):
        for tag, attributes in _ODS_TAG.findall(block):
            repeats = int(found[1]) if (found := _ODS_REPEATS.search(attributes)) else 1
            if tag == b"table":
                row = rows = columns = cells = 0
            elif tag == b"table-row":
                row, column = row + repeats, 0
            else:
                column += repeats
                if b"value" in attributes:
                    rows, columns = row, max(columns, column)
                    cells += 1
                    _check_extent(request, rows, columns, cells)


def _check_extent(request: Request, rows: int, columns: int, cells: int) -> None:
    check_size(rows - 1, columns)
    if rows * columns > max(_HARMLESS_CELLS, 50 * cells):
        raise InputError(
            f'A sheet of "{request.name}" reaches to row {rows:,} and column {columns:,} with only '
            f"{cells:,} cells written out, which is past the limit. Delete what lies outside the "
            "table, or save it as CSV."
        )


def _blocks(request: Request, package: ZipFile, member: str) -> Iterator[bytes]:
    """Pieces of an XML file that end between tags."""
    rest = b""
    with package.open(member) as stream:
        for block in iter(partial(stream.read, _BLOCK_BYTES), b""):
            request.check_stop()
            whole, end, rest = (rest[-_BLOCK_BYTES:] + block).rpartition(b">")
            yield whole + end

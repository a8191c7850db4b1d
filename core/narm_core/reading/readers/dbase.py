"""dBase and FoxPro tables."""

import codecs
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from dbfread import DBF, FieldParser
from dbfread.codepages import guess_encoding

from narm_core.reading.readers.decoding import decoded
from narm_core.reading.readers.request import Request
from narm_core.reading.readers.rows import columns_from_rows
from narm_core.table.cells import Cells, Declared
from narm_core.table.limits import check_size
from narm_core.table.words import counted

_DECLARED: dict[str, Declared] = {
    **dict.fromkeys("CVM", "strings"),
    **dict.fromkeys("NFIYO+", "numeric"),
    **dict.fromkeys("DT@", "date"),
}
_NULL_FLAGS = "0"
_PADDED = "NFDL"
"""Fields that some writers fill with zero bytes where they are empty."""
_NULLABLE = 0x02
_CUT_LETTER = re.compile(rb"(?:[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})$")


def read_dbase(request: Request) -> list[Cells]:
    with request.through_library():
        # Latin-1 hands each byte on as it is.
        table = DBF(
            str(request.path),
            encoding="latin-1",
            ignorecase=False,
            parserclass=_Parser,
            recfactory=lambda pairs: [value for _, value in pairs],
            ignore_missing_memofile=True,
        )
        header, fields = table.header, table.fields
        check_size(header.numrecords, len(fields))
        if request.size < header.headerlen + header.numrecords * header.recordlen:
            raise request.damaged(f"it should hold {header.numrecords:,} records")
        try:
            decode = _decoder(request, table)
            names = [decode(name.encode("latin-1")) for name in table.field_names]
            columns = columns_from_rows(request, names, _rows(table, decode), header.numrecords)
        except (UnicodeError, LookupError) as error:
            raise request.wrong_encoding() from error
    if columns and (deleted := header.numrecords - len(columns[0].codes)) > 0:
        request.note(f"Skipped {counted(deleted, 'record')} marked as deleted.")
    return [
        replace(cells, declared=_DECLARED.get(field.type))
        for cells, field in zip(columns, fields, strict=False)
        if field.type != _NULL_FLAGS
    ]


class _Parser(FieldParser):  # type: ignore[misc]
    """Leaves text as bytes. A cell that is not of its field's type is kept, as a stray."""

    def decode_text(self, text: bytes) -> bytes:
        return text

    def parse(self, field: Any, data: bytes) -> object:
        if field.type == "V":
            return data
        if field.type in _PADDED:
            data = data.replace(b"\0", b" ")
        try:
            return super().parse(field, data)
        except ValueError:
            if field.type not in _PADDED:
                raise
            return data


def _rows(table: Any, decode: Callable[[bytes], str]) -> Iterator[Sequence[object]]:
    """FoxPro ends a record with a bit for each field that can be short, or can be null."""
    types = [field.type for field in table.fields]
    bits = []
    for place, field in enumerate(table.fields if _NULL_FLAGS in types else ()):
        bits += [(place, "short")] * (field.type in "VQ")
        bits += [(place, "null")] * bool(field.reserved1 & _NULLABLE and field.type != _NULL_FLAGS)
    for row in table:
        if _NULL_FLAGS in types:
            place = types.index(_NULL_FLAGS)
            flags, row[place] = int.from_bytes(row[place], "little"), None
            for bit, (place, meaning) in enumerate(bits):
                if flags >> bit & 1:
                    row[place] = None if meaning == "null" else row[place][: row[place][-1]]
        yield [decode(value) if type(value) is bytes else value for value in row]


def _decoder(request: Request, table: Any) -> Callable[[bytes], str]:
    request.found.encoding = name = (
        request.options.encoding or _declared_encoding(request, table) or _guessed(request, table)
    )
    decoder = codecs.getincrementaldecoder(name)
    # A field's width can cut its last letter in two; such a decoder holds the rest back.
    return lambda data: decoder().decode(data)


def _declared_encoding(request: Request, table: Any) -> str | None:
    """Map programs name it in a .cpg file beside the table; else the header may."""
    for suffix in (".cpg", ".CPG"):
        if (sidecar := request.path.with_suffix(suffix)).is_file():
            name = sidecar.read_text("utf-8-sig", "ignore").strip()
            name = re.sub(r"^(?:ANSI|OEM) ?", "", name, flags=re.IGNORECASE)
            name = re.sub(r"^(?:ISO)? ?8859[-_]?", "iso8859-", name, flags=re.IGNORECASE)
            with suppress(LookupError):
                return codecs.lookup(f"cp{name}" if name.isdigit() else name).name
    if table.header.language_driver:
        with suppress(LookupError):
            return str(guess_encoding(table.header.language_driver))
    return None


def _guessed(request: Request, table: Any) -> str:
    types = [field.type for field in table.fields]
    texts = {name.encode("latin-1") for name in table.field_names}
    for row in table:
        request.check_stop()
        texts.update(
            value
            for value, type in zip(row, types, strict=True)
            if isinstance(value, bytes) and _DECLARED.get(type) == "strings" and not value.isascii()
        )
    whole = b"\n".join(_CUT_LETTER.sub(b"", text) for text in texts)
    decoded(request, b"\n".join(texts) if whole.isascii() else whole)
    return request.found.encoding or "utf_8"

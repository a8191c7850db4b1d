"""dBase and FoxPro tables."""

from dataclasses import replace

from narm_core.reading.readers.request import Request
from narm_core.reading.readers.rows import columns_from_rows
from narm_core.table.cells import Cells
from narm_core.table.limits import check_size
from narm_core.table.questions import UnclearFile

_CHARACTERS, _NULL_FLAGS = "C", "0"


def read_dbase(request: Request) -> list[Cells]:
    from dbfread import DBF

    with request.through_library():
        try:
            table = DBF(
                str(request.path),
                encoding=request.options.encoding or _encoding(request),
                ignorecase=False,
                recfactory=lambda pairs: [value for _, value in pairs],
                ignore_missing_memofile=True,
            )
            header = table.header
            request.found.encoding = table.encoding
            check_size(header.numrecords, len(table.fields))
            if request.size < header.headerlen + header.numrecords * header.recordlen:
                raise request.damaged(f"it should hold {header.numrecords:,} records")
            columns = columns_from_rows(request, table.field_names, table, header.numrecords)
        except (UnicodeError, LookupError) as error:
            request.found.encoding = request.options.encoding or "cp1252"
            raise UnclearFile(
                f'The text in "{request.name}" is not written in {request.found.encoding}.',
                "encoding",
                "Name its code page with --encoding, such as --encoding cp850.",
            ) from error
    return [
        replace(cells, declared="labels") if field.type == _CHARACTERS else cells
        for cells, field in zip(columns, table.fields, strict=False)
        if field.type != _NULL_FLAGS
    ]


def _encoding(request: Request) -> str | None:
    """None if the table names its own. Map programs name it in a .cpg file beside the table."""
    sidecar = request.path.with_suffix(".cpg")
    if sidecar.is_file():
        name = sidecar.read_text("ascii").strip().removeprefix("ANSI ")
        return f"cp{name}" if name.isdigit() else name
    with request.open() as stream:
        language_driver = stream.read(32)[29]
    return None if language_driver else "cp1252"

"""The reader of each format."""

from pkgutil import resolve_name

from narm_core.errors import InputError
from narm_core.reading import formats
from narm_core.reading.readers.archives import unpacked
from narm_core.reading.readers.request import Request
from narm_core.reading.readers.unpacking import is_plain_zip
from narm_core.table.cells import Cells

_SIGNATURE_BYTES = 1 << 18
_WITH_PARTS = (formats.WORKBOOK, formats.JSON, formats.SQLITE, formats.SAS)
_READERS = {
    formats.TEXT: "delimited:read_delimited",
    formats.WORKBOOK: "workbook:read_workbook",
    formats.ARFF: "weka:read_arff",
    formats.SPSS: "statistics:read_spss",
    formats.STATA: "statistics:read_stata",
    formats.SAS: "statistics:read_sas",
    formats.PARQUET: "parquet:read_parquet",
    formats.DBF: "dbase:read_dbase",
    formats.JSON: "records:read_json",
    formats.SQLITE: "database:read_sqlite",
}
"""A reader and its library are imported only for a file of their format."""


def read_columns(request: Request, archive: str = "") -> list[Cells]:
    """`archive` names the file from which this one was unpacked."""
    options = request.options
    format = formats.format_of(archive or request.name, request.read(_SIGNATURE_BYTES))
    request.found.format = format
    if format is formats.ARCHIVE or (format is formats.WORKBOOK and is_plain_zip(request)):
        if archive:
            raise InputError(f'"{archive}" holds another archive. Unpack it first.')
        with unpacked(request) as inner:
            return read_columns(inner, request.name)
    if options.sheet is not None and format not in _WITH_PARTS:
        raise InputError(f'"{request.name}" is no workbook, so it has no sheets to choose from.')
    is_pointed = options.range is not None or options.heading_rows is not None
    if is_pointed and format not in (formats.TEXT, formats.WORKBOOK):
        raise InputError(
            f'"{request.name}" says itself where its table is. '
            "A range and heading rows are for sheets and text files."
        )
    columns: list[Cells] = resolve_name(f"{__package__}.{_READERS[format]}")(request)
    return columns

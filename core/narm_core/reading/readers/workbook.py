"""Excel and OpenDocument workbooks."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

from narm_core.errors import InputError, suggest
from narm_core.reading.collecting import as_text
from narm_core.reading.readers.delimited import HEAD_ROWS
from narm_core.reading.readers.footer import count_footer
from narm_core.reading.readers.header import find_header
from narm_core.reading.readers.profile import Profile, Row, filled
from narm_core.reading.readers.request import Request
from narm_core.reading.readers.rows import columns_from_rows, named
from narm_core.reading.readers.unpacking import check_package, password_refusal, survey_sheet
from narm_core.table.cells import Cells
from narm_core.table.questions import UnclearFile
from narm_core.table.words import counted, quoted, tidy_all

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

_FRONT_MATTER = re.compile(
    r"notes?|read ?me|info(?:rmation)?|about|cover|(?:table of )?contents|index|meta ?data"
    r"|instructions|legend|codebook|(?:data )?dictionary",
    re.IGNORECASE,
)


def read_workbook(request: Request) -> list[Cells]:
    from python_calamine import CalamineWorkbook, PasswordError

    with request.through_library(), request.open() as stream:
        check_package(request)
        try:
            # Given a path, calamine trusts the extension; only that way does it report a password.
            is_binary = stream.read(2) != b"PK" and request.path.suffix == ".xls"
            stream.seek(0)
            book = CalamineWorkbook.from_object(request.path if is_binary else stream)
        except PasswordError as error:
            raise password_refusal(request) from error
        with book:
            sheet = _chosen_sheet(request, book)
    return _read_sheet(request, sheet)


def _chosen_sheet(request: Request, book: "CalamineWorkbook") -> "CalamineSheet":
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    valueless: dict[str, list[str]] = {}

    def load(name: str) -> "CalamineSheet":
        request.found.sheet = name
        valueless[name] = survey_sheet(request, name)
        return book.get_sheet_by_name(name)

    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    request.found.sheets = names = [sheet.name for sheet in sheets]
    if request.options.sheet is not None:
        chosen = load(_sheet_named(request.options.sheet, names))
    else:
        visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        chosen = _first_with_table(request, visible or names, load)
    if cells := valueless[chosen.name]:
        request.note(
            f"Counted as missing: {counted(len(cells), 'cell')} with an error, or with a formula "
            f"that was never calculated ({quoted(cells)})."
        )
    return chosen


def _first_with_table(
    request: Request, names: Sequence[str], load: Callable[[str], "CalamineSheet"]
) -> "CalamineSheet":
    chosen = None
    for name in sorted(names, key=lambda name: bool(_FRONT_MATTER.fullmatch(name))):
        sheet = load(name)
        if sum(filled(_texts(row)) > 1 for row in islice(_rows(sheet), HEAD_ROWS)) > 1:
            chosen = sheet
            break
        if chosen is None or sheet.height > chosen.height:
            chosen = sheet
    if chosen is None:
        raise InputError(f'"{request.name}" has no sheet with cells.')
    request.found.sheet = chosen.name
    if others := [name for name in names if name != chosen.name]:
        request.note(
            f'This is sheet "{chosen.name}". The workbook also has {quoted(others, 6)}.',
            "--sheet NAME",
        )
    return chosen


def _sheet_named(wanted: str, names: Sequence[str]) -> str:
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    known = by_number | {name.casefold(): name for name in names}
    if wanted.casefold() not in known:
        raise UnclearFile(f'The workbook has no sheet "{wanted}".', "sheet", suggest(wanted, names))
    return known[wanted.casefold()]


def _rows(sheet: "CalamineSheet") -> Iterator[Sequence[Any]]:
    """From row 1 of the sheet, so that row numbers are those that the user sees."""
    return iter(sheet.iter_rows()) if sheet.height else iter(())


def _texts(row: Sequence[object]) -> Row:
    return tidy_all([as_text(cell) for cell in row])


def _read_sheet(request: Request, sheet: "CalamineSheet") -> list[Cells]:
    if sheet.end is None:
        return []
    height = sheet.end[0] + 1
    head_rows = HEAD_ROWS + (request.options.header_row or height - sheet.height)
    request.found.first_rows = top = [_texts(row) for row in islice(_rows(sheet), head_rows)]
    profile = Profile(top)
    header = find_header(request, top, profile)
    start = header.first_data_row
    tail_start = max(start, height - HEAD_ROWS - (request.options.skip_last or 0))
    bottom = [_texts(row) for row in islice(_rows(sheet), tail_start, None)]
    end = height - count_footer(request, bottom, profile)
    rows = _merged_filled(sheet, start, end)
    width = max(map(len, top))
    columns = columns_from_rows(request, [""] * width, rows, end - start)
    return named(request, columns, header.names)


def _merged_filled(sheet: "CalamineSheet", start: int, end: int) -> Iterator[list[Any]]:
    """A cell that is merged down over several rows holds for each of them."""
    last_rows: dict[int, dict[int, int]] = defaultdict(dict)
    left = sheet.start[1] if sheet.start else 0
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        if bottom > top and 0 <= column - left < sheet.width:
            last_rows[top][column - left] = bottom
    held: dict[int, tuple[object, int]] = {}
    for number, cells in enumerate(islice(_rows(sheet), start, end), start):
        row = [("TRUE" if cell else "FALSE") if type(cell) is bool else cell for cell in cells]
        for column, bottom in last_rows.get(number, {}).items():
            held[column] = row[column], bottom
        for column, (value, bottom) in held.items():
            if number <= bottom:
                row[column] = value
        yield row

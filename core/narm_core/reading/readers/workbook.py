"""Excel and OpenDocument workbooks."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from typing import Any
from zipfile import ZipFile

import numpy as np
from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from narm_core.errors import InputError
from narm_core.reading.collecting import as_text
from narm_core.reading.readers.baskets import read_baskets, wants_baskets
from narm_core.reading.readers.grid import HEAD_ROWS, Grid
from narm_core.reading.readers.layout import chosen_cells, find_table, may_be_baskets
from narm_core.reading.readers.profile import Profile, Row, cell_at, filled
from narm_core.reading.readers.request import Request
from narm_core.reading.readers.rows import columns_from_rows, filled_rows, named, texts_of
from narm_core.reading.readers.sheet_facts import SheetFacts, ods_facts, xls_facts, xlsx_facts
from narm_core.reading.readers.sheet_values import as_shown
from narm_core.reading.readers.unpacking import check_binary, check_package, password_refusal
from narm_core.table.cell_range import CellRange
from narm_core.table.cells import Cells, no_codes
from narm_core.table.words import counted, quoted, tidy_all

_ENOUGH_ROWS = 10
_SMALLER_BY = 5


@dataclass(frozen=True, eq=False)
class _Sheet:
    cells: CalamineSheet
    facts: SheetFacts

    @cached_property
    def top(self) -> list[Row]:
        return [_texts(row) for row in islice(_rows(self.cells), HEAD_ROWS)]

    @cached_property
    def profile(self) -> Profile:
        return Profile(self.top)

    @property
    def may_be_codebook(self) -> bool:
        profile = self.profile
        return len(self.top) < HEAD_ROWS and 2 * len(profile.value_columns) <= profile.width

    @property
    def is_table(self) -> bool:
        """Beyond doubt. Notes have few rows, and phrases or numbers that only count."""
        body = self.profile.body
        has_values = not all(map(self._counts_up, self.profile.value_columns))
        phrases = {cell for row in body for cell in row if len(cell.split()) > 3}
        has_phrases = self.may_be_codebook and 2 * len(phrases) > len(body)
        needed = _ENOUGH_ROWS if has_values else _ENOUGH_ROWS * _SMALLER_BY
        return self.profile.width > 1 and len(self.profile.rows) > needed and not has_phrases

    def _counts_up(self, column: int) -> bool:
        cells = [cell_at(row, column) for row in self.profile.body]
        are_small = all(cell.isdecimal() and len(cell) < 4 for cell in cells)
        return are_small and cells == sorted(set(cells), key=int)

    @cached_property
    def weight(self) -> float:
        """About how many cells its table has. Those of a table without numbers count for less."""
        profile = self.profile
        size = self.cells.height * profile.width * len(profile.rows) / max(1, len(self.top))
        if sum(filled(row) > 1 for row in self.top) < 2:
            size /= 2
        return size if profile.value_columns else size / (_SMALLER_BY + 1)

    def describes(self, other: "_Sheet") -> bool:
        """A codebook lists the other sheet's column names in one of its first columns."""
        names = set(next((row for row in other.top if filled(row) > 1), ())) - {""}
        listed = ({cell_at(row, column) for row in self.top} for column in range(3))
        return other is not self and any(
            2 * len(names & cells) > min(len(names), HEAD_ROWS) > 1 and len(cells) < 3 * len(names)
            for cells in listed
        )


def read_workbook(request: Request) -> list[Cells]:
    with request.through_library(), request.open() as stream, ExitStack() as stack:
        is_package = stream.read(2) == b"PK"
        facts_of = _surveyor(request, stack) if is_package else _binary_surveyor(request)
        try:
            # Given a path, calamine trusts the extension; only that way does it report a password.
            is_binary = not is_package and request.path.suffix == ".xls"
            stream.seek(0)
            book = CalamineWorkbook.from_object(request.path if is_binary else stream)
        except PasswordError as error:
            raise password_refusal(request) from error
        with book:
            sheet = _chosen_sheet(request, book, facts_of)
    return _read_sheet(request, sheet)


def _surveyor(request: Request, stack: ExitStack) -> Callable[[int, str], SheetFacts]:
    """What gives the facts of a sheet, by its place and name."""
    package = stack.enter_context(ZipFile(stack.enter_context(request.open())))
    check_package(request, package)
    if "content.xml" not in package.namelist():
        return lambda _place, name: xlsx_facts(request, package, name)
    sheets = ods_facts(request, package)
    return lambda place, _name: sheets[place] if place < len(sheets) else SheetFacts()


def _binary_surveyor(request: Request) -> Callable[[int, str], SheetFacts]:
    check_binary(request)
    return lambda _place, name: xls_facts(request, name)


def _chosen_sheet(
    request: Request, book: CalamineWorkbook, facts_of: Callable[[int, str], SheetFacts]
) -> _Sheet:
    def load(name: str) -> _Sheet:
        request.found.sheet = name
        facts = facts_of(book.sheet_names.index(name), name)
        return _Sheet(book.get_sheet_by_name(name), facts)

    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if (wanted := request.wanted_part(names, "sheet")) is not None:
        return load(wanted)
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    return _first_with_table(request, visible or names, load)


def _first_with_table(
    request: Request, names: Sequence[str], load: Callable[[str], _Sheet]
) -> _Sheet:
    """The first sheet that is no codebook, and is a table beyond doubt or not far the smaller."""
    sheets: list[_Sheet] = []
    for name in names:
        try:
            sheets.append(load(name))
        except InputError:
            # A later sheet that is past a limit is no reason to refuse an earlier table.
            request.check_stop()
            if not any(sheet.cells.height > 1 for sheet in sheets):
                raise
        if sheets[-1].is_table and not sheets[-1].may_be_codebook:
            break
    if not sheets:
        raise InputError(f'"{request.name}" has no sheet with cells.')
    tables = [sheet for sheet in sheets if not any(map(sheet.describes, sheets[:20]))] or sheets
    most = max(sheet.weight for sheet in tables)
    chosen = next(sheet for sheet in tables if sheet.is_table or _SMALLER_BY * sheet.weight >= most)
    request.tell_part(names, chosen.cells.name, "sheet")
    return chosen


def _rows(sheet: CalamineSheet) -> Iterator[Sequence[Any]]:
    """From row 1 of the sheet, so that row numbers are those that the user sees."""
    return iter(sheet.iter_rows()) if sheet.height else iter(())


def _texts(row: Sequence[object]) -> Row:
    return tidy_all([as_text(cell) for cell in row])


def _read_sheet(request: Request, sheet: _Sheet) -> list[Cells]:
    if sheet.cells.start is None or sheet.cells.end is None:
        return []
    height, left = sheet.cells.end[0] + 1, sheet.cells.start[1]
    rows = (
        [("TRUE" if cell else "FALSE") if type(cell) is bool else cell for cell in row]
        for row in _rows(sheet.cells)
    )
    whole = columns_from_rows(request, [""] * sheet.cells.width, rows, height, is_checked=True)
    whole = [Cells("", no_codes(height), ())] * left + whole
    used = filled_rows(whole)
    gaps = np.zeros(0, np.int64) if used is None else np.flatnonzero(~used)
    grid = Grid(partial(_fetch, whole), gaps, height)
    inside = grid if request.options.range else replace(grid, left=left)
    cells = chosen_cells(request, grid) if request.options.range else inside
    top = cells.head(HEAD_ROWS + (request.options.header_row or 0))
    if may_be_baskets(request, top) and wants_baskets(request, top):
        request.found.excerpt = dict(enumerate(grid.head()))
        return read_baskets(request, top, cells.all_rows())
    place = find_table(request, inside)
    body, facts = place.body, sheet.facts
    columns = [
        as_shown(cells, at, range(body.top, body.bottom), facts)
        for at, cells in enumerate(whole[body.left : body.right], body.left)
    ]
    _note_valueless(request, facts, place.area._replace(left=body.left, right=body.right))
    columns = named(request, columns, place, np.arange(body.top, body.bottom))
    hidden = np.zeros(height, np.bool_)
    for span in facts.hidden_rows:
        hidden[span.start : span.stop] = True
    request.found.hidden_rows = np.flatnonzero(hidden[request.found.file_rows]).tolist()
    return columns


def _fetch(columns: Sequence[Cells], start: int, stop: int) -> list[Row]:
    return list(zip(*(texts_of(cells, slice(start, stop)) for cells in columns), strict=True))


def _note_valueless(request: Request, facts: SheetFacts, area: CellRange) -> None:
    inside = (at for at in facts.valueless if area.holds(*at))
    if cells := [str(CellRange(*at)) for at in inside]:
        request.note(
            f"Counted as missing: {counted(len(cells), 'cell')} with an error, or with a formula "
            f"that was never calculated ({quoted(cells)})."
        )
    if count := sum(map(len, facts.uncalculated.values())):
        request.note(
            f"Counted as missing: {counted(count, 'formula')} that the file holds as 0, because "
            "they were never calculated. To get their values, open the workbook in a spreadsheet "
            "program and save it."
        )

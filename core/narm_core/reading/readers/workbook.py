"""Excel and OpenDocument workbooks."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any
from zipfile import ZipFile

import numpy as np

from narm_core.errors import InputError, suggest
from narm_core.reading.collecting import as_text
from narm_core.reading.readers.baskets import read_baskets, wants_baskets
from narm_core.reading.readers.delimited import HEAD_ROWS
from narm_core.reading.readers.footer import count_footer
from narm_core.reading.readers.header import find_header
from narm_core.reading.readers.profile import Profile, Row, cell_at, filled
from narm_core.reading.readers.request import Request
from narm_core.reading.readers.rows import columns_from_rows, named
from narm_core.reading.readers.sheet_facts import SheetFacts, ods_facts, xls_facts, xlsx_facts
from narm_core.reading.readers.sheet_values import as_shown
from narm_core.reading.readers.unpacking import check_binary, check_package, password_refusal
from narm_core.table.cells import Cells
from narm_core.table.questions import UnclearFile
from narm_core.table.words import counted, quoted, tidy_all

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

_ENOUGH_ROWS = 10
_SMALLER_BY = 5


@dataclass(frozen=True, eq=False)
class _Sheet:
    cells: "CalamineSheet"
    facts: SheetFacts

    @cached_property
    def top(self) -> list[Row]:
        return [_texts(row) for row in islice(_rows(self.cells), HEAD_ROWS)]

    @cached_property
    def profile(self) -> Profile:
        return Profile(self.top)

    @property
    def is_table(self) -> bool:
        """Beyond doubt. Notes and lists of contents have few rows, and numbers that only count."""
        has_values = not all(map(self._counts_up, self.profile.value_columns))
        needed = _ENOUGH_ROWS if has_values else _ENOUGH_ROWS * _SMALLER_BY
        return self.profile.width > 1 and len(self.profile.rows) > needed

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
    from python_calamine import CalamineWorkbook, PasswordError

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
    request: Request, book: "CalamineWorkbook", facts_of: Callable[[int, str], SheetFacts]
) -> _Sheet:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    def load(name: str) -> _Sheet:
        request.found.sheet = name
        facts = facts_of(book.sheet_names.index(name), name)
        return _Sheet(book.get_sheet_by_name(name), facts)

    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    request.found.sheets = names = [sheet.name for sheet in sheets]
    if request.options.sheet is not None:
        return load(_sheet_named(request.options.sheet, names))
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
        last = sheets[-1]
        may_be_codebook = (
            len(last.top) < HEAD_ROWS and 2 * len(last.profile.value_columns) <= last.profile.width
        )
        if last.is_table and not may_be_codebook:
            break
    if not sheets:
        raise InputError(f'"{request.name}" has no sheet with cells.')
    tables = [sheet for sheet in sheets if not any(map(sheet.describes, sheets[:20]))] or sheets
    most = max(sheet.weight for sheet in tables)
    chosen = next(sheet for sheet in tables if sheet.is_table or _SMALLER_BY * sheet.weight >= most)
    request.found.sheet = chosen.cells.name
    if others := [name for name in names if name != chosen.cells.name]:
        request.note(
            f'This is sheet "{chosen.cells.name}". The workbook also has {quoted(others, 6)}.',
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


def _read_sheet(request: Request, chosen: _Sheet) -> list[Cells]:
    sheet, facts = chosen.cells, chosen.facts
    if sheet.end is None:
        return []
    height = sheet.end[0] + 1
    head_rows = HEAD_ROWS + (request.options.header_row or height - sheet.height)
    request.found.first_rows = top = [_texts(row) for row in islice(_rows(sheet), head_rows)]
    if wants_baskets(request, top):
        return read_baskets(request, top, map(_texts, _rows(sheet)))
    profile = Profile(top)
    header = find_header(request, top, profile)
    start = header.first_data_row
    tail_start = max(start, height - HEAD_ROWS - (request.options.skip_last or 0))
    bottom = [_texts(row) for row in islice(_rows(sheet), tail_start, None)]
    end = height - count_footer(request, bottom, profile)
    rows = _merged_filled(chosen, start, end)
    width = max(map(len, top))
    columns = columns_from_rows(request, [""] * width, rows, end - start)
    columns = [
        as_shown(cells, start, facts.percentages.get(at, ()), facts.uncalculated.get(at, ()))
        for at, cells in enumerate(columns, sheet.start[1] if sheet.start else 0)
    ]
    _note_valueless(request, facts)
    hidden = np.zeros(height, np.bool_)
    for span in facts.hidden_rows:
        hidden[span.start : span.stop] = True
    return named(request, columns, header, hidden[start:end]) if columns else []


def _note_valueless(request: Request, facts: SheetFacts) -> None:
    if cells := facts.valueless:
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


def _merged_filled(chosen: _Sheet, start: int, end: int) -> Iterator[list[Any]]:
    """A cell that is merged down over several rows holds for each of them."""
    last_rows: dict[int, dict[int, int]] = defaultdict(dict)
    sheet = chosen.cells
    left = sheet.start[1] if sheet.start else 0
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or chosen.facts.merged:
        if bottom > top and 0 <= column - left < sheet.width:
            last_rows[top][column - left] = bottom
    held: dict[int, tuple[object, int]] = {}
    for number, cells in enumerate(islice(_rows(sheet), start, end), start):
        row = [("TRUE" if cell else "FALSE") if type(cell) is bool else cell for cell in cells]
        # Some programs declare more rows than they merge.
        held = {column: value for column, value in held.items() if row[column] == ""}
        for column, bottom in last_rows.get(number, {}).items():
            held[column] = row[column], bottom
        for column, (value, bottom) in held.items():
            if number <= bottom:
                row[column] = value
        yield row

"""Setting aside the rows that are no cases. Each stays in view, and the user has the last word."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import islice
from typing import cast

import numpy as np

from narm_core.arrays import Ints
from narm_core.errors import InputError
from narm_core.reading.formats import TEXT, WORKBOOK
from narm_core.reading.readers.profile import is_unmeasured
from narm_core.reading.readers.request import Reason, Request, RowAside
from narm_core.reading.readers.rows import taken, texts_of
from narm_core.reading.row_choices import OFFERS
from narm_core.reading.summaries import SHORT_TABLE, find_summaries
from narm_core.table.cells import Cells
from narm_core.table.parsing.numerals import is_number
from narm_core.table.table import Table
from narm_core.table.words import counted, listed, quoted

_CELLS_SHOWN, _NUMBERS_LISTED, _MOST_OPTIONS = 12, 5, 20
_REASONS: dict[Reason, str] = {
    "heading": "with headings or units in place of values",
    "total": "with totals of other rows",
    "statistic": "with means, extremes or other figures on the rows above",
    "hidden": "hidden in the sheet",
    "chosen": "of your choice",
}


def table_of_cases(
    request: Request, columns: Sequence[Cells], typed: Callable[[Sequence[Cells]], Table]
) -> Table:
    """The reader has marked the headings and hidden rows in `request.found`."""
    options, found, rows = request.options, request.found, len(columns[0].codes)
    for number in (*options.skip_rows, *options.keep_rows):
        if not 1 <= number <= rows:
            raise InputError(f"There is no row {number} to skip or keep: the table has {rows:,}.")
    kept = {number - 1 for number in options.keep_rows}
    reasons: dict[int, Reason] = {r: "heading" for r in range(found.heading_rows) if r not in kept}
    table, left = _without(request, columns, reasons, typed)
    # A total also counts the rows that are hidden or that the user drops, so they leave after it.
    more: dict[int, Reason] = dict.fromkeys(
        found.hidden_rows if options.skip_hidden else (), "hidden"
    )
    doubtful = {r for r in np.searchsorted(found.file_rows, found.odd_rows).tolist() if r < rows}
    doubtful = {row for row in doubtful if found.file_rows[row] in found.odd_rows}
    if found.format in (TEXT, WORKBOOK):
        summaries = find_summaries(table, at_the_end=options.skip_last != 0)
        guessed = dict.fromkeys(_headings(table), "heading") | summaries.rows
        # A few rows of a known table are too few to show anything by themselves.
        if not options.columns or table.rows > SHORT_TABLE:
            more |= {int(left[row]): cast(Reason, kind) for row, kind in guessed.items()}
        doubtful |= {int(left[row]) for row in (*guessed, *summaries.possible)}
    more |= {number - 1: "chosen" for number in options.skip_rows if number - 1 not in more}
    if more := {row: reason for row, reason in more.items() if row not in kept}:
        reasons = more | reasons
        table, _ = _without(request, columns, reasons, typed)
    found.rows_aside = [RowAside(r + 1, reasons[r], _text(columns, r)) for r in sorted(reasons)]
    found.doubtful = [row + 1 for row in sorted(doubtful - kept - reasons.keys())]
    _note(request)
    if found.doubtful:
        _note_doubts(request, columns)
    return table


def _without(
    request: Request,
    columns: Sequence[Cells],
    reasons: dict[int, Reason],
    typed: Callable[[Sequence[Cells]], Table],
) -> tuple[Table, Ints]:
    is_case = np.ones(len(columns[0].codes), np.bool_)
    is_case[list(reasons)] = False
    if not is_case.any():
        raise InputError(f'"{request.name}" has no rows of data once the others are set aside.')
    cases = [taken(cells, is_case) for cells in columns] if reasons else columns
    return typed(cases), np.flatnonzero(is_case)


def _headings(table: Table) -> list[int]:
    """Rows with words of their own where the table has numbers, and nothing that a case has."""
    typed = [column for column in table.columns if column.is_ordered]
    if len(typed) < 2 or not any(column.strays for column in typed):
        return []
    strays, is_bare = np.zeros(table.rows, np.int64), np.ones(table.rows, np.bool_)
    for column in typed:
        is_bare &= ~column.known
        if column.strays:
            is_word = [not (is_unmeasured(w) or is_number(w)) for w in column.strays.labels]
            strays += np.append(is_word, False)[column.strays.values]
    others = [column for column in table.columns if not column.is_ordered]
    categories = [c for c in others if 2 * len(c.labels) <= table.rows and not c.is_tick]
    for column in categories:
        is_bare &= ~np.isin(column.values, column.values[~is_bare & column.known])

    def is_heading(row: int) -> bool:
        words = [word for column in typed if (word := column.cell(row))]
        if 2 * strays[row] > len(typed):
            return len(set(words)) > 1  # a case can be "absent" throughout
        is_alone = len(words) == 1 and not any(column.known[row] for column in others)
        return is_alone and table.columns[0].cell(row) == words[0]

    rows = np.flatnonzero(is_bare & (strays > 0))
    return list(filter(is_heading, rows.tolist())) if 4 * len(rows) <= table.rows else []


def _text(columns: Sequence[Cells], row: int) -> str:
    texts = (texts_of(cells, slice(row, row + 1))[0] for cells in columns)
    return ", ".join(islice(filter(None, texts), _CELLS_SHOWN))


def _rows_named(numbers: Sequence[int], texts: Sequence[str]) -> str:
    first = listed(list(map(str, numbers[:_NUMBERS_LISTED])), len(numbers))
    return f"{quoted(texts, 2)} ({'rows' if numbers[1:] else 'row'} {first})"


def _note_doubts(request: Request, columns: Sequence[Cells]) -> None:
    """Its option drops them: a range if they are the last rows, and else their numbers."""
    found, numbers = request.found, request.found.doubtful
    option = " ".join(f"--skip-row {number}" for number in numbers[:_MOST_OPTIONS])
    gone = {*numbers, *(row.number for row in found.rows_aside)}
    last = next((n for n in range(len(found.file_rows), 0, -1) if n not in gone), None)
    if found.area and last and last < numbers[0]:
        option += f", or --range {found.area._replace(bottom=int(found.file_rows[last - 1]) + 1)}"
    texts = [_text(columns, number - 1) for number in numbers[:2]] + [""] * (len(numbers) - 2)
    request.note(
        f"Kept {counted(len(numbers), 'row')} that may hold headings, totals or notes in place of "
        f"cases: {_rows_named(numbers, texts)}. {OFFERS['range']}",
        option,
    )


def _note(request: Request) -> None:
    groups = defaultdict(list)
    for row in request.found.rows_aside:
        groups[row.reason].append(row)
    for reason, rows in groups.items():
        which = _rows_named([row.number for row in rows], [row.text for row in rows])
        request.note(
            f"Set aside {counted(len(rows), 'row')} {_REASONS[reason]}: {which}.",
            "" if reason == "chosen" else "--keep-row N",
        )
    # A row that heads a section has one cell, and one that heads a table has several.
    area, headings = request.found.area, enumerate(groups["heading"], 1)
    inner = [row.number for at, row in headings if row.number > at + 2 and ", " in row.text]
    if area and inner:
        end = int(request.found.file_rows[inner[0] - 1])
        request.note(
            f"Another table may begin in row {end + 1:,} of the file, and is read as part of the "
            f"first. {OFFERS['range']}",
            f"--range {area._replace(bottom=end)}",
        )
    aside = {row.number - 1 for row in request.found.rows_aside}
    if not request.options.skip_hidden and (hidden := set(request.found.hidden_rows) - aside):
        request.note(
            f"Rows that the sheet hides or filters out: {len(hidden):,}. {OFFERS['skip_hidden']}",
            "--hidden-rows skip",
        )

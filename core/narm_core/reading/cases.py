"""Setting aside the rows that are no cases. Each stays in view, and the user has the last word."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from narm_core.arrays import Ints
from narm_core.errors import InputError
from narm_core.reading.formats import TEXT, WORKBOOK
from narm_core.reading.guessing import is_unmeasured
from narm_core.reading.readers.request import Reason, Request, RowAside
from narm_core.reading.row_choices import OFFERS
from narm_core.reading.summaries import Summaries, find_summaries
from narm_core.table.cells import Cells
from narm_core.table.formatting import format_date, format_number
from narm_core.table.numerals import is_number
from narm_core.table.table import Table
from narm_core.table.words import counted, listed, quoted

_CELLS_SHOWN, _NUMBERS_LISTED = 12, 5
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
    summaries = Summaries({})
    if found.format in (TEXT, WORKBOOK):
        summaries = find_summaries(table, at_the_end=options.skip_last != 0)
        more |= {int(left[row]): "heading" for row in _headings(table)}
        more |= {int(left[row]): kind for row, kind in summaries.rows.items()}
    more |= {number - 1: "chosen" for number in options.skip_rows if number - 1 not in more}
    if more := {row: reason for row, reason in more.items() if row not in kept}:
        reasons = more | reasons
        table, _ = _without(request, columns, reasons, typed)
    found.rows_aside = [RowAside(r + 1, reasons[r], _text(columns, r)) for r in sorted(reasons)]
    _note(request)
    if summaries.possible_total is not None and (row := left[summaries.possible_total]) not in {
        *kept,
        *reasons,
    }:
        request.note(
            f"The last row, {quoted([_text(columns, row)])}, looks like a total, but counts as "
            "data. To drop it, set it aside in the reading options.",
            f"--skip-row {row + 1}",
        )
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
    cases = [_tidied(cells.take(is_case)) for cells in columns] if reasons else columns
    return typed(cases), np.flatnonzero(is_case)


def _tidied(cells: Cells) -> Cells:
    """Without the words that only the other rows had."""
    gone = cells.word_counts == 0
    if cells.declared not in ("categorical", "ordinal"):
        cells = cells.without([cells.words[code] for code in np.flatnonzero(gone).tolist()])
    return cells if cells.number_count else replace(cells, numbers=None)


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
    def shown(cells: Cells) -> str:
        if cells.numbers is not None and not np.isnan(number := cells.numbers[row]):
            return format_date(number) if cells.declared == "date" else format_number(number)
        return cells.words[cells.codes[row]] if cells.codes[row] >= 0 else ""

    return ", ".join(filter(None, map(shown, columns[:_CELLS_SHOWN])))


def _note(request: Request) -> None:
    groups = defaultdict(list)
    for row in request.found.rows_aside:
        groups[row.reason].append(row)
    for reason, rows in groups.items():
        numbers = listed([f"{row.number}" for row in rows[:_NUMBERS_LISTED]], len(rows))
        request.note(
            f"Set aside {counted(len(rows), 'row')} {_REASONS[reason]}: "
            f"{quoted([row.text for row in rows], 2)} ({'rows' if rows[1:] else 'row'} {numbers}).",
            "" if reason == "chosen" else "--keep-row N",
        )
    aside = {row.number - 1 for row in request.found.rows_aside}
    if not request.options.skip_hidden and (hidden := set(request.found.hidden_rows) - aside):
        request.note(
            f"Rows that the sheet hides or filters out: {len(hidden):,}. {OFFERS['skip_hidden']}",
            "--hidden-rows skip",
        )

"""Finding the column names among the first rows of a text file or a sheet."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest

from narm_core.reading.readers.names import (
    Header,
    filled_from,
    is_blank,
    joined_header,
    marked_header,
    names_index,
)
from narm_core.reading.readers.profile import (
    Profile,
    Row,
    cell_at,
    filled,
    is_comment,
    is_unmeasured,
    is_value,
)
from narm_core.reading.readers.request import Request
from narm_core.reading.readers.rows import note_skipped
from narm_core.reading.row_choices import OFFERS
from narm_core.table.options import ReadOptions
from narm_core.table.parsing.dates import looks_like_date
from narm_core.table.parsing.numerals import PLAIN
from narm_core.table.questions import UnclearFile

_DEEPEST_HEADER, _MOST_GROUP_ROWS = 100, 3
_BRACKETED = re.compile(r"\(.*\)|\[.*\]")
_YEAR = re.compile(r"(?:1[89]|20)\d\d")


def find_header(request: Request, rows: Sequence[Row], profile: Profile, top: int = 0) -> Header:
    """Obeys the user's choices, and notes what was skipped. `top` rows of the file come first."""
    options = request.options
    position = _chosen_position(request, rows, profile, top)
    if position is None:
        is_chosen = 0 in (options.header_row, options.heading_rows)
        is_first = options.header_row == 0 or options.range
        start = 0 if is_first else _start_without_header(rows, profile)
        header = Header((), start, start)
        if not is_chosen:
            request.note(
                f"The first row looks like data, so the columns are numbered. {OFFERS['range']}",
                "--header-row N",
            )
    else:
        first, start = position, position + 1
        while first > max(0, position - _MOST_GROUP_ROWS) and filled(rows[first - 1]) > 1:
            first -= 1
        while start < len(rows) - 1 and _is_below_header(rows[position : start + 1], profile):
            start += 1
        header = joined_header(rows, first, position, start)
        has_groups = first < position or header.names != rows[position]
        if has_groups and start < len(rows) - 1 and names_index(rows[start], header, profile):
            names = filled_from(rows[start], header.names)
            header = replace(header, names=names, first_data_row=start + 1)
    if options.heading_rows:
        first = 0 if options.range or position is None else header.first_row
        header = marked_header(rows, first, min(len(rows), first + options.heading_rows))
    request.found.header_row = 0 if position is None else top + position + 1
    if options.header_row is None:
        note_skipped(request, rows[: header.first_row], "above the table", "--header-row N")
    return header


def has_own_names(header: Header, profile: Profile) -> bool:
    """Whether they are names beyond doubt: words or periods over values, or over categories."""
    names = header.names
    if len(set(names) - {""}) < max(2, 0.7 * profile.width - (not cell_at(names, 0))):
        return False
    if not profile.value_columns:
        return profile.stands_out(names)
    values = profile.values(names)
    are_periods = len(values) > 1 and _are_periods(values)
    return are_periods or 2 * len(values) < len(profile.clashes(names))


def _chosen_position(
    request: Request, rows: Sequence[Row], profile: Profile, top: int
) -> int | None:
    """The row of names: the user's, one that repeats another table's, or else a guess."""
    options = request.options
    if 0 in (options.header_row, options.heading_rows):
        return None
    if chosen := options.header_row:
        if not (top < chosen <= top + len(rows) and any(rows[chosen - top - 1])):
            fault = "empty or outside the range" if options.range else "empty"
            raise UnclearFile(
                f'Row {chosen} of "{request.name}" is {fault}, so it cannot hold the column names.',
                "header_row",
                "Choose another with --header-row N.",
            )
        return chosen - top - 1
    if (known := known_header(options, rows)) is not None:
        # A few rows may not show which columns hold values.
        ordered = {c.name for c in options.columns if c.notation in ("number", "date")}
        profile.value_columns = [at for at, name in enumerate(rows[known]) if name in ordered]
        return known
    position = _header_position(rows, profile)
    if options.range is None:
        return position
    above = rows[:position]
    if position is not None and not any(_is_data(row, profile) for row in above):
        return position if profile.value_columns else _first_wide(rows, profile)
    if position is None and profile.value_columns and options.heading_rows is None:
        request.note(
            "The first row of the range is taken for the column names, though it looks like data. "
            + OFFERS["range"],
            "--heading-rows 0",
        )
    return _first_wide(rows, profile)


def _first_wide(rows: Sequence[Row], profile: Profile) -> int:
    return next((at for at, row in enumerate(rows) if filled(row) >= min(2, profile.width)), 0)


def known_header(options: ReadOptions, rows: Sequence[Row]) -> int | None:
    """The first row that holds most names of the table like which this one is read."""
    names = {column.name for column in options.columns}
    return next((at for at, row in enumerate(rows) if 2 * len(names & {*row}) > len(names)), None)


def _header_position(rows: Sequence[Row], profile: Profile) -> int | None:
    if not profile.value_columns:
        return _header_among_words(rows, profile)
    start = _after_preamble(rows, profile)
    data = next((i for i in range(start, len(rows)) if _is_data(rows[i], profile)), len(rows))
    best = _fullest_label_row(rows, range(start, data), profile)
    if best is not None and filled(rows[best]) >= max(profile.width - 1, min(profile.width, 2)):
        return best
    for position in range(start, min(data + 1, len(rows))):
        row = rows[position]
        # R and pandas leave the name of their row numbers blank, and there may be no other numbers.
        if profile.value_columns == [0] and _has_blank_corner(row, profile):
            return position
        if profile.values(row) and profile.is_wide(row) and not _is_comment(row):
            if _has_numbers_as_names(row, profile, is_first=best is None):
                return position
            break
    if best is None:
        return None
    # One word above a wide table is a title, unless the place of an index is left blank before it.
    is_adjoining = best == data - 1 and (
        2 * filled(rows[best]) >= profile.width or not rows[best][0]
    )
    return best if is_adjoining or profile.is_wide(rows[best]) else None


def _has_blank_corner(row: Row, profile: Profile) -> bool:
    is_full = filled(row) == len(row) - 1 >= max(1, profile.width - 1)
    return is_full and not row[0] and not any(profile.recurring(row))


def _header_among_words(rows: Sequence[Row], profile: Profile) -> int | None:
    wide = [i for i, row in enumerate(rows) if profile.is_wide(row) and not _is_comment(row)]
    if not wide:
        return next((i for i, row in enumerate(rows) if any(row)), None)
    for earlier, later in pairwise(wide[:_DEEPEST_HEADER]):
        is_detail = filled(rows[earlier]) < profile.width or profile.stands_out(rows[later])
        if is_detail and not any(rows[later - 1]):
            return later
        if filled(rows[earlier]) >= profile.width:
            break
    recurring = profile.recurring(rows[wide[0]])
    is_data = 2 * sum(recurring) > len(recurring) and not _names_ticks(rows[wide[0]], profile)
    return None if is_data else wide[0]


def _names_ticks(row: Row, profile: Profile) -> bool:
    """Each of its words is all that its column holds, between blanks."""
    cells = (pair for other in profile.rows for pair in zip_longest(row, other, fillvalue=""))
    return all(cell in ("", name) for name, cell in cells)


def _is_data(row: Row, profile: Profile) -> bool:
    values, clashes = len(profile.values(row)), len(profile.clashes(row))
    return values >= max(1, clashes) and filled(row) >= profile.width and not _is_comment(row)


def _is_comment(row: Row) -> bool:
    return is_comment(row) and filled(row) < 3


def _after_preamble(rows: Sequence[Row], profile: Profile) -> int:
    """Details such as "Rows, 150" can look like data, but a gap and a header follow them."""
    for position in range(1, min(len(rows) // 2 + 1, _DEEPEST_HEADER)):
        row = rows[position]
        if (
            not any(rows[position - 1])
            and filled(row) >= profile.width
            and len(profile.clashes(row)) == len(profile.value_columns)
            and not any(map(is_unmeasured, row))
            and not any(profile.recurring(row))
            and row not in rows[:position]
            and any(_is_data(earlier, profile) for earlier in rows[:position])
        ):
            return position
    return 0


def _fullest_label_row(rows: Sequence[Row], positions: range, profile: Profile) -> int | None:
    """Titles and group names above a header are sparser than it; so are units below it."""
    columns = {column for row in profile.body for column, cell in enumerate(row) if cell}
    best, most = None, 0
    for position in positions:
        row = rows[position]
        words = [word for word in profile.clashes(row) if not is_unmeasured(word)]
        is_remark = is_comment(row) and filled(row) == 1 < profile.width
        if not words or is_remark:
            continue
        count = sum(bool(cell_at(row, column)) for column in columns)
        is_tie = best is not None and count == most
        if count > most or (is_tie and _gives_way(rows, best or 0, row, profile)):
            best, most = position, count
    return best


def _gives_way(rows: Sequence[Row], position: int, later: Row, profile: Profile) -> bool:
    """Whether a row is a title or holds group names, though it is as full as a later one."""
    row = [cell for cell in rows[position] if cell]
    is_title = not any(rows[position + 1]) or row[0].startswith("#") or row[0].endswith(":")
    # A logger's line of details has more cells than any row, and serial numbers among them.
    is_detail = len(row) > max(map(filled, [later, *profile.body])) and any(map(is_value, row))
    return is_title or is_detail or len(set(row)) < len(set(filter(None, later)))


def _has_numbers_as_names(row: Row, profile: Profile, *, is_first: bool) -> bool:
    """Years, dates, wavelengths or 0, 1, 2 as names, in a row that would pass for data."""
    others = [other for other in profile.rows if other is not row and profile.is_wide(other)]
    if not others or any(profile.recurring(row)):
        return False
    if any(not is_unmeasured(word) for word in profile.clashes(row)):
        return True
    values, below = profile.values(row), [profile.values(other) for other in others[-20:]]
    if values == ["1", "2"] and profile.stands_out(row):
        return values not in below
    tests = (_are_periods, _are_steps) if is_first else (_are_periods,)
    return any(test(values) and not any(map(test, below)) for test in tests)


def _are_periods(values: Sequence[str]) -> bool:
    if not values or len(set(values)) < len(values):
        return False
    if all(map(_YEAR.fullmatch, values)):
        return list(values) in (sorted(values), sorted(values, reverse=True))
    return all(map(looks_like_date, values))


def _are_steps(values: Sequence[str]) -> bool:
    if len(values) < 3 or not all(map(PLAIN["."].fullmatch, values)):
        return False
    steps = {round(float(b) - float(a), 9) for a, b in pairwise(values)}
    return len(steps) == 1 and steps.pop() > 0 and (len(values) > 3 or values[0] == "0")


def _start_without_header(rows: Sequence[Row], profile: Profile) -> int:
    starts = (i for i, row in enumerate(rows) if profile.is_wide(row) or profile.values(row))
    return next((i for i in starts if not _is_comment(rows[i])), 0)


def _is_below_header(rows: Sequence[Row], profile: Profile) -> bool:
    """Whether the last of these rows, which begin with the names, is no case.

    It has no number or category of the table's, and words where those should be.
    """
    names, *between, row = rows
    if is_blank(row):
        return not (list(row) == [""] and len(names) == 1)
    words, aliens = profile.clashes(row), profile.unlike_categories(row, names)
    # The unit of a ratio is 1.
    if aliens is None or set(profile.values(row)) - {"1"} or any(map(is_unmeasured, words)):
        return False
    if profile.values(row):
        return len(set(words)) > 2 * len(profile.values(row))
    if not all(map(is_blank, between)):
        return len(words) + aliens > 0
    if len(set(words)) + aliens > 1:
        return True
    only_over_values = len(words) == filled(row) and profile.width > 1
    return bool(words) and (only_over_values or bool(_BRACKETED.fullmatch(words[0])))

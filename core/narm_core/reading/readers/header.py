"""Finding the column names among the first rows of a text file or a sheet."""

import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest

from narm_core.reading.guessing import is_unmeasured
from narm_core.reading.readers.profile import (
    RULED,
    Header,
    Profile,
    Row,
    cell_at,
    filled,
    is_comment,
    is_value,
)
from narm_core.reading.readers.request import Request
from narm_core.reading.readers.rows import note_skipped
from narm_core.table.dates import looks_like_date
from narm_core.table.numerals import PLAIN
from narm_core.table.questions import UnclearFile
from narm_core.table.words import DASHES

_DEEPEST_HEADER = 100
_BRACKETED = re.compile(r"\(.*\)|\[.*\]")
_YEAR = re.compile(r"(?:1[89]|20)\d\d")


def find_header(request: Request, rows: Sequence[Row], profile: Profile) -> Header:
    """Obeys the user's choice, if any, and notes what was skipped."""
    chosen = request.options.header_row
    if chosen and not any(rows[chosen - 1] if chosen <= len(rows) else ()):
        raise UnclearFile(
            f'Row {chosen} of "{request.name}" is empty, so it cannot hold the column names.',
            "header_row",
            "Choose another with --header-row N.",
        )
    position = _header_position(rows, profile) if chosen is None else chosen - 1 if chosen else None
    request.found.header_row = 0 if position is None else position + 1
    if position is None:
        start = 0 if chosen == 0 else _start_without_header(rows, profile)
        header, above = Header((), start), rows[:start]
    else:
        start = position + 1
        while start < len(rows) - 1 and _is_below_header(rows[position : start + 1], profile):
            start += 1
        names, used = _names(rows, position, start)
        has_two_rows = used or (position and filled(rows[position - 1]) > 1)
        if has_two_rows and start < len(rows) - 1 and _names_index(rows[start], names, profile):
            names = [a or b for a, b in zip_longest(names, rows[start], fillvalue="")]
            used, start = {*used, start}, start + 1
        below = [rows[at] for at in range(position + 1, start) if at not in used]
        is_grouped = position - 1 in used and not _has_repeats(rows[position])
        in_full = _under_groups(rows[position - 1], rows[position]) if is_grouped else ()
        header = Header(names, start, [row for row in below if not _is_blank(row)], in_full)
        above = [rows[at] for at in range(position) if at not in used]
    if chosen is None:
        note_skipped(request, above, "above the table", "--header-row N")
        if position is None:
            request.note(
                "The first row looks like data, so the columns are numbered. "
                "If it holds their names, choose it as the header row.",
                "--header-row N",
            )
    return header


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


def _is_blank(row: Row) -> bool:
    return all(not cell or RULED.fullmatch(cell) or cell in DASHES for cell in row)


def _is_below_header(rows: Sequence[Row], profile: Profile) -> bool:
    """Whether the last of these rows, which begin with the names, is no case.

    It has no number or category of the table's, and words where those should be.
    """
    names, *between, row = rows
    if _is_blank(row):
        return True
    words, aliens = profile.clashes(row), profile.unlike_categories(row, names)
    # The unit of a ratio is 1.
    if aliens is None or set(profile.values(row)) - {"1"} or any(map(is_unmeasured, words)):
        return False
    if profile.values(row):
        return len(set(words)) > 2 * len(profile.values(row))
    if not all(map(_is_blank, between)):
        return len(words) + aliens > 0
    if len(set(words)) + aliens > 1:
        return True
    only_over_values = len(words) == filled(row) and profile.width > 1
    return bool(words) and (only_over_values or bool(_BRACKETED.fullmatch(words[0])))


def _names(rows: Sequence[Row], position: int, start: int) -> tuple[Row, set[int]]:
    """The names, and the other rows that went into them. The data begins at `start`.

    A name that was merged with the cell above it stands in that upper row. Names that repeat, as
    "mean" does under "Before" and "After", are joined with their group's.
    """
    names, used = rows[position], set[int]()
    above = rows[position - 1] if position and filled(rows[position - 1]) > 1 else ()
    below = rows[position + 1] if position + 1 < start else ()
    if _has_repeats(names):
        for other, upper, lower in ((position - 1, above, names), (position + 1, names, below)):
            joined = _under_groups(upper, lower)
            if not _has_repeats(joined):
                return joined, {other}
    if not above and any(cell_at(below, at) for at, name in enumerate(names) if at and not name):
        return _under_questions(names, below), set()
    if any(cell_at(above, column) for column, name in enumerate(names) if not name):
        used.add(position - 1)
    return [name or cell_at(above, column) for column, name in enumerate(names)], used


def _names_index(row: Row, names: Row, profile: Profile) -> bool:
    """Below two rows of names, pandas writes the names of its index in a row of their own."""
    count = filled(row)
    is_corner = (
        count > 0 and all(row[:count]) and not any(names[:count]) and bool(cell_at(names, count))
    )
    return is_corner and not profile.values(row) and not any(profile.recurring(row))


def _has_repeats(names: Row) -> bool:
    return len(set(filter(None, names))) < filled(names)


def _under_questions(questions: Row, options: Row) -> Row:
    """A question with several options stands above the first of them alone."""
    joined, question = [], ""
    for at, (upper, lower) in enumerate(zip_longest(questions, options, fillvalue="")):
        question = upper or question
        is_option = lower and (
            not upper or (not cell_at(questions, at + 1) and cell_at(options, at + 1))
        )
        joined.append(f"{question} {lower}".strip() if is_option else upper)
    return joined


def _under_groups(groups: Row, names: Row) -> Row:
    """A group's name stands above its first column alone, if its cells were merged."""
    joined, group = [], ""
    for upper, lower in zip_longest(groups, names, fillvalue=""):
        joined.append(f"{upper or group} {lower}".strip() if lower else upper)
        group = (upper or group) if lower else ""
    return joined

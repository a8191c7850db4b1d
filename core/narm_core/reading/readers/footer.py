"""The notes below a table, and the rows at its ends that do not look like the others."""

import re
from collections.abc import Sequence
from itertools import pairwise

from narm_core.reading.readers.profile import (
    Profile,
    Row,
    cell_at,
    columns_of,
    filled,
    is_unmeasured,
)
from narm_core.reading.readers.request import Request
from narm_core.reading.readers.rows import note_skipped

_MOST_ODD = 12
_NOTE = re.compile(
    r"[*†©]|# |```|\+?[-=]{3}|\(\d+ rows?|[^\W\d][\w ]{1,24}:(?:\s|$)|(?:sources?|notes?|end of)\b",
    re.IGNORECASE,
)


def count_footer(request: Request, rows: Sequence[Row], profile: Profile) -> int:
    """How many of the table's last `rows` are notes. Notes what was skipped."""
    if not any(map(any, rows[(start := _notes_start(rows, profile)) :])):
        start = len(rows)
    note_skipped(request, rows[start:], "below the table", "--skip-last N")
    request.found.skip_last = sum(map(any, rows[start:]))
    return len(rows) - start


def odd_rows(rows: Sequence[Row], profile: Profile) -> list[int]:
    """The places of the first few rows that do not look like the rest, if those all do.

    Such a row has words in place of values, or lacks half of the cells that others have, the first
    or all values among them. A few rows that the only gaps set apart are odd too.
    """
    written = [at for at, row in enumerate(rows) if any(row)]
    if not profile.value_columns and 1 < len(written) < _MOST_ODD:
        profile = Profile([rows[written[-1]]])
        if len(profile.value_columns) < 2:
            return []
    counts = {at: filled(cells) for at, cells in enumerate(columns_of(profile.body)) if any(cells)}
    usual = [at for at, count in counts.items() if count > 0.8 * len(profile.body)]

    def is_odd(row: Row) -> bool:
        words = [word for word in profile.clashes(row) if not is_unmeasured(word)]
        if not words and filled(row) == len(row) > max(usual[-1:], default=0):
            return False
        values, blanks = profile.values(row), [at for at in usual if not cell_at(row, at)]
        if words and (len(words) > len(values) or cell_at(row, min(counts)) == words[0]):
            return profile.width > 1
        is_bare = len(blanks) > 1 and not values and (filled(row) == 1 or profile.value_columns)
        return 2 * len(blanks) >= len(usual) > 1 and bool(is_bare or blanks[0] == usual[0])

    odd = [at for at in written if is_odd(rows[at])]
    apart = [place for place, (a, b) in enumerate(pairwise(written), 1) if b > a + 1]
    if apart and apart[-1] <= min(_MOST_ODD, len(written) / 5):
        odd = sorted({*odd, *written[: apart[-1]]})
    near = [at for place, at in enumerate(odd[:_MOST_ODD], 1) if written.index(at) < 2 * place]
    return near if len(odd) - len(near) <= len(written) / 10 and near != written else []


def _notes_start(rows: Sequence[Row], profile: Profile) -> int:
    """A short last row is data, unless a gap sets it apart or it reads like a remark."""
    start = end = len(rows)
    while end > 0:
        first = end
        while first > 0 and any(rows[first - 1]):
            first -= 1
        block, is_apart = rows[first:end], any(map(any, rows[:first]))
        if is_apart and all(_is_note(row, profile, rows[:first]) for row in block):
            start = first
        elif block:
            return _adjoining_notes_start(rows[:end], profile)
        end = first - 1
    return start


def _adjoining_notes_start(rows: Sequence[Row], profile: Profile) -> int:
    start = len(rows)
    while start > 1 and any(row := rows[start - 1]) and not profile.values(row):
        above = rows[: start - 1]
        if (profile.is_wide(row) or _is_sparse_case(row, above)) and not _is_marked(row, above):
            break
        start -= 1
    is_remark = (
        _is_marked(row, rows[:start]) or _is_prose(row, rows[:start]) for row in rows[start:]
    )
    return start if any(is_remark) else len(rows)


def _is_sparse_case(row: Row, above: Sequence[Row]) -> bool:
    """A case without numbers has several cells, or a second one that other rows have too."""
    _, *others = (column for column, cell in enumerate(row) if cell)
    return len(others) > 1 or any(cell_at(other, c) == row[c] for c in others for other in above)


def _is_note(row: Row, profile: Profile, above: Sequence[Row]) -> bool:
    if _is_marked(row, above):
        return filled(row) < profile.width or not profile.values(row)
    if profile.values(row):
        return False
    return not profile.is_wide(row) or (bool(profile.clashes(row)) and _is_prose(row, above))


def _is_marked(row: Row, above: Sequence[Row]) -> bool:
    """It starts as notes do, and the table's own cells in that column do not."""
    column = next(column for column, cell in enumerate(row) if cell)
    alike = sum(_NOTE.match(cell_at(other, column)) is not None for other in above)
    return _NOTE.match(row[column]) is not None and 2 * alike < len(above)


def _is_prose(row: Row, above: Sequence[Row]) -> bool:
    """One of its cells has three words or more, and more than any other in its column."""
    return any(
        len(cell.split()) > max([2, *(len(cell_at(other, column).split()) for other in above)])
        for column, cell in enumerate(row)
    )

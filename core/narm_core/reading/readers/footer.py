"""Finding the notes below a table."""

import re
from collections.abc import Sequence

from narm_core.reading.readers.profile import Profile, Row, cell_at, filled
from narm_core.reading.readers.request import Request
from narm_core.reading.readers.rows import note_skipped

_NOTE = re.compile(
    r"[*†©]|# |```|\+?[-=]{3}|\(\d+ rows?|[^\W\d][\w ]{1,24}:(?:\s|$)|(?:sources?|notes?|end of)\b",
    re.IGNORECASE,
)


def count_footer(request: Request, rows: Sequence[Row], profile: Profile) -> int:
    """How many of the table's last `rows` are not data. Notes what was skipped."""
    positions = [position for position, row in enumerate(rows) if any(row)]
    skipped = request.options.skip_last
    if skipped is None:
        start = _notes_start(rows, profile)
        skipped = sum(position >= start for position in positions)
        note_skipped(request, rows[start:], "below the table", "--skip-last N")
    request.found.skip_last = skipped
    kept = positions[: max(0, len(positions) - skipped)]
    return len(rows) - (kept[-1] + 1 if kept else 0)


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

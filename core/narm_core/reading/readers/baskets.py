"""Files in which each row lists the items of one case, read as a tick column for each item."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from narm_core.reading.readers.profile import Row, filled, is_comment, is_value
from narm_core.reading.readers.request import Request
from narm_core.reading.readers.rows import note_skipped
from narm_core.reading.row_choices import OFFERS
from narm_core.table import limits
from narm_core.table.cells import Cells
from narm_core.table.dates import looks_like_date
from narm_core.table.ticks import TICK_LABELS
from narm_core.table.words import counted, natural

_FEWEST_BASKETS = 5
_MOSTLY = 0.9


def wants_baskets(request: Request, top: Sequence[Row]) -> bool:
    """Below column names the same cells can be a first, second and third choice, so it asks."""
    chosen = request.options.baskets
    if chosen is None and request.options.header_row is None and _are_baskets(top):
        if not _has_names(top):
            return True
        request.note(
            f"The rows seem to be lists of items. {OFFERS['baskets']}",
            "--rows-are baskets",
        )
    return bool(chosen)


def read_baskets(request: Request, top: Sequence[Row], rows: Iterable[Row]) -> list[Cells]:
    """`rows` are all of them, of which `top` are the first."""
    request.found.baskets = True
    first = request.options.header_row
    if first is None:
        written = (number for number, row in enumerate(top, 1) if _is_written(row))
        first = next(written, 0) if _has_names(top) else 0
    note_skipped(request, top[:first], "above the baskets", "--header-row N")
    skipped = int(_has_keys(_written(top[first:])))
    holders, count, comments = defaultdict(list), 0, 0
    for number, row in enumerate(rows):
        if number >= first and _is_written(row):
            for item in filter(None, row[skipped:]):
                holders[item].append(count)
            count += 1
        comments += number >= first and is_comment(row)
        if number % 10_000 == 0:
            request.check_stop()
            limits.check_size(count, 1)
    room = min(limits.MAX_COLUMNS, limits.MAX_CELLS // max(1, count))
    items = sorted(holders, key=lambda item: -len(holders[item]))[:room]
    request.note(
        f"Each row is read as a basket, and each of {counted(len(items), 'item')} as yes or no."
        + " Its first cell is taken for its number or name." * skipped
        + f" The {len(holders) - room:,} rarest are left out." * (len(holders) > room)
        + f" Skipped {counted(comments, 'comment line')}." * bool(comments),
        "--rows-are cases",
    )
    return [_ticks(item, holders[item], count) for item in sorted(items, key=natural)]


def _ticks(item: str, holders: Sequence[int], baskets: int) -> Cells:
    codes = np.zeros(baskets, np.int32)
    codes[holders] = 1
    return Cells(item, codes, TICK_LABELS, declared="categorical", is_tick=True)


def _is_written(row: Row) -> bool:
    return any(row) and not is_comment(row)


def _written(rows: Sequence[Row]) -> list[Row]:
    return list(filter(_is_written, rows))


def _are_baskets(top: Sequence[Row]) -> bool:
    """Rows of many lengths, without gaps or repeats, whose items turn up in different places."""
    rows = _written(top)[_has_names(top) :]
    if _has_keys(rows):
        rows = [row[1:] for row in rows]
    lengths = Counter(map(filled, rows))
    if len(rows) < _FEWEST_BASKETS or len(lengths) < 2 or max(lengths.values()) > 0.8 * len(rows):
        return False
    is_list = [len(set(row[: filled(row)]) - {""}) == filled(row) for row in rows]
    if sum(is_list) < _MOSTLY * len(rows):
        return False
    places = defaultdict(list)
    for row in rows:
        for place, item in enumerate(row[: filled(row)]):
            places[item].append(place)
    if any(is_value(item) and not item.isalnum() for item in places):
        return False
    moving = sum(len(found) for found in places.values() if len(set(found)) > 1)
    return 2 * moving > sum(map(len, places.values()))


def _has_names(top: Sequence[Row]) -> bool:
    """The first row is as long as any, or one word, and shares no cell with the others."""
    first, *others = _written(top) or [()]
    is_shaped = filled(first) == 1 or filled(first) >= max(map(filled, others), default=0) - 1
    return is_shaped and {cell for row in others for cell in row if cell}.isdisjoint(first)


def _has_keys(rows: Sequence[Row]) -> bool:
    """Each row starts with a date or a name of its own, which no other place has."""
    keys, items = {row[0] for row in rows}, {cell for row in rows for cell in row[1:] if cell}
    are_keys = len(keys) == len(rows) or all(map(looks_like_date, keys))
    return are_keys and len(rows) >= _FEWEST_BASKETS and keys.isdisjoint(items)

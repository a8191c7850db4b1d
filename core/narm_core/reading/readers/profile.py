"""What the rows of a table look like, so that titles, headers and notes stand out from them."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress, count
from statistics import median_high
from typing import TypeAlias

from narm_core.reading.guessing import is_flagged
from narm_core.table.parsing.dates import looks_like_date
from narm_core.table.parsing.numerals import is_number
from narm_core.table.words import USUALLY_MISSING

Row: TypeAlias = Sequence[str]
"""Tidy cells; empty where blank."""
COMMENT = re.compile(r"(?:#+|%+|//)(?:\s|$)|##")
RULED = re.compile(r"[\s|]*[-=:+]{3}[-=:+|\s]*")


@lru_cache(maxsize=1 << 14)
def is_value(cell: str) -> bool:
    return is_number(cell) or looks_like_date(cell) or is_flagged(cell)


def filled(row: Row) -> int:
    return sum(map(bool, row))


def reach(row: Row) -> int:
    """How many cells there are up to the last that is filled."""
    return max(compress(count(1), row), default=0)


def is_comment(row: Row) -> bool:
    """A cell of nothing but # or % is a column's name, if others follow it."""
    mark = COMMENT.match(row[0]) if row else None
    return mark is not None and (len(row[0]) > mark.end() or filled(row) == 1)


def cell_at(row: Row, column: int) -> str:
    return row[column] if column < len(row) else ""


class Profile:
    def __init__(self, rows: Sequence[Row]) -> None:
        written = [row for row in rows if any(row)]
        self.rows = [row for row in written if not is_comment(row)] or written
        counts = [filled(row) for row in self.rows]
        several = [count for count in counts if count > 1]
        is_list = not several or (counts[0] == 1 and len(several) * 5 < len(counts))
        self.width = 1 if is_list else median_high(several)
        """How many cells a usual row fills."""
        wide = [row for row in self.rows if self.is_wide(row)]
        self.body = wide[len(wide) // 2 :]
        """Rows that are surely below the header."""
        columns = range(max(map(len, self.body), default=0))
        self.value_columns = [column for column in columns if self._holds_values(column)]
        """Those that hold numbers or dates."""
        self._seen = Counter(cell for row in self.rows for cell in enumerate(row))

    def _holds_values(self, column: int) -> bool:
        cells = [cell_at(row, column) for row in self.body]
        known = [cell for cell in cells if cell not in USUALLY_MISSING]
        return 2 * sum(map(is_value, known)) > len(known)

    def is_wide(self, row: Row) -> bool:
        return 2 * filled(row) > self.width

    def values(self, row: Row) -> list[str]:
        """Its numbers and dates that stand where the table has them."""
        return [cell for c in self.value_columns if is_value(cell := cell_at(row, c))]

    def clashes(self, row: Row) -> list[str]:
        """Its words that stand where the table has numbers or dates."""
        cells = (cell_at(row, column) for column in self.value_columns)
        return [cell for cell in cells if cell not in USUALLY_MISSING and not is_value(cell)]

    def recurring(self, row: Row) -> list[bool]:
        """For each of its words, whether another kind of row has it in the same column."""
        copies = self.rows.count(row)
        if copies > 2:
            copies = 1
        return [
            self._seen[column, cell] > copies
            for column, cell in enumerate(row)
            if cell not in USUALLY_MISSING and not is_value(cell)
        ]

    def unlike_categories(self, row: Row, names: Row) -> int | None:
        """How many of its words are alien to a column of categories; None if one belongs there.

        The text of a tick box is also all that its column holds, and counts where it has no name.
        """
        count = 0
        for column, cell in enumerate(row):
            if cell in USUALLY_MISSING or is_value(cell) or cell == cell_at(names, column):
                continue
            below = [word for other in self.body if (word := cell_at(other, column))]
            if set(below) == {cell} and len(below) < len(self.body):
                count += not cell_at(names, column)
                continue
            if self._seen[column, cell] > 1:
                return None
            is_category = len(below) >= 8 and all(self._seen[column, word] > 1 for word in below)
            count += is_category and column not in self.value_columns
        return count

    def stands_out(self, row: Row) -> bool:
        """Its words are all its own, though those of the rows below are repeated categories."""
        own = self.recurring(row)
        below = [recurs for other in self.body[-20:] for recurs in self.recurring(other)]
        return bool(own) and not any(own) and 4 * sum(below) > 3 * len(below)
